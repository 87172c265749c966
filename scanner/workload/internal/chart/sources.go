package chart

import (
	"os"
	"path"
	"path/filepath"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// sources holds the file on disk of each template. Helm's name for a template does not tell it:
// that has the names and aliases of the charts, not those of their directories and archives.
type sources map[*common.File]string

// findSources needs the chart as it was loaded, before aliases rename its subcharts.
func findSources(chart *chartv2.Chart, at string) sources {
	s := sources{}
	s.add(chart, at)
	return s
}

func (s sources) add(chart *chartv2.Chart, at string) {
	if IsArchive(at) {
		for _, member := range family(chart) {
			for _, template := range member.Templates {
				s[template] = at
			}
		}
		return
	}
	for _, template := range chart.Templates {
		s[template] = filepath.Join(at, filepath.FromSlash(template.Name))
	}
	entries, _ := os.ReadDir(filepath.Join(at, chartutil.ChartsDir))
	for _, entry := range entries {
		place := filepath.Join(at, chartutil.ChartsDir, entry.Name())
		stored, err := loader.Load(place)
		for _, sub := range chart.Dependencies() {
			if err == nil && sub.Name() == stored.Name() && sub.Metadata.Version == stored.Metadata.Version {
				s.add(sub, place)
			}
		}
	}
}

// byName returns the files by Helm's names for the templates.
func (s sources) byName(chart *chartv2.Chart) map[string]string {
	files := map[string]string{}
	for _, member := range family(chart) {
		for _, template := range member.Templates {
			files[path.Join(member.ChartFullPath(), template.Name)] = s[template]
		}
	}
	return files
}

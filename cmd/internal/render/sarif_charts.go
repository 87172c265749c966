package render

import (
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/layers/textfile"
)

// localCharts holds, by their names, the directories of the charts near the working directory.
type localCharts map[string][]string

// file finds the template of a "# Source:" comment, which begins with the chart's name and not with its directory.
// It returns "" unless just one file fits.
func (c *localCharts) file(template string) (found string) {
	if template == "" || exists(template) {
		return template
	}
	if *c == nil {
		*c = findCharts()
	}
	name, rest, _ := strings.Cut(template, "/")
	for _, dir := range (*c)[name] {
		if file := filepath.Join(dir, rest); exists(file) {
			if found != "" {
				return ""
			}
			found = file
		}
	}
	return found
}

func findCharts() localCharts {
	charts := localCharts{}
	for depth := range 4 { // as far down as deploy/charts/shop
		files, _ := filepath.Glob(strings.Repeat("*/", depth) + "Chart.yaml")
		for _, file := range files {
			var chart struct{ Name string }
			if text, err := textfile.Read(file); err == nil && yaml.Unmarshal(text, &chart) == nil {
				charts[chart.Name] = append(charts[chart.Name], filepath.Dir(file))
			}
		}
	}
	return charts
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

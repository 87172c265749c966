// Package chart renders a Helm chart with Helm's own code, as "helm template" does. It fetches nothing.
package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/uidready/uidready/scanner/shellquote"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Options are those of Helm.
type Options struct {
	// ReleaseName defaults to Helm's "release-name".
	ReleaseName string
	// ValuesFiles, Set and SetString are laid over the chart's values, in this order.
	ValuesFiles, Set, SetString []string
	// APIVersions are served beside those of OpenShift, as group/version or group/version/Kind.
	APIVersions []string
	// SkipTests leaves out the hooks of "helm test".
	SkipTests bool
}

// Rendered is what a chart makes.
type Rendered struct {
	Manifests []Manifest
	// Warnings name the checks that were left out.
	Warnings []string
}

// Manifest is one object, under its "# Source:" line.
type Manifest struct {
	// File is the template on disk or, if Packed, the archive that holds it.
	File   string
	Packed bool
	Text   []byte
}

// ErrLibrary is for a chart that only lends templates to others.
var ErrLibrary = errors.New("library charts are not installable")

// IsDirectory reports whether dir is a chart.
func IsDirectory(dir string) bool {
	// By the listing, since a file system that ignores case would also find a manifest named chart.yaml.
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == chartutil.ChartfileName })
}

// IsArchive reports whether a file is named like a packed chart.
func IsArchive(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// HasTemplates reports whether a chart's directory has templates of its own.
func HasTemplates(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, chartutil.TemplatesDir))
	return err == nil
}

// Render makes what a first install into the namespace would, on that release of OpenShift. Errors are in Helm's words.
func Render(ctx context.Context, path, namespace string, release scc.Release, options Options) (*Rendered, error) {
	name := cmp.Or(options.ReleaseName, "release-name")
	if err := chartutil.ValidateReleaseName(name); err != nil {
		return nil, fmt.Errorf("release name %q: %w", name, err)
	}
	values, err := options.values()
	if err != nil {
		return nil, err
	}
	chart, err := load(path)
	if err != nil {
		return nil, err
	}
	sources := findSources(chart, path)
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, fmt.Errorf("chart dependencies processing failed: %w", err)
	}
	var out Rendered
	if out.Warnings, err = dropRemoteSchemas(chart); err != nil {
		return nil, err
	}
	cluster, err := capabilities(release, chart, options.APIVersions)
	if err != nil {
		return nil, err
	}
	if wanted := chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, cluster.KubeVersion.String()) {
		return nil, fmt.Errorf("chart requires kubeVersion: %s which is incompatible with Kubernetes %s, that of OpenShift %s", wanted, cluster.KubeVersion.Version, release)
	}
	top, err := util.ToRenderValues(chart, values, common.ReleaseOptions{Name: name, Namespace: namespace, Revision: 1, IsInstall: true}, cluster)
	if err != nil {
		return nil, err
	}
	// The zero Engine has no cluster to look objects up in, and asks no name server.
	files, err := engine.Engine{}.RenderWithContext(ctx, chart, top)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}
	for _, hook := range hooks {
		if !options.SkipTests || !slices.Contains(hook.Events, releasev1.HookTest) {
			manifests = append(manifests, releaseutil.Manifest{Name: hook.Path, Content: hook.Manifest})
		}
	}
	onDisk := sources.byName(chart)
	for _, m := range manifests {
		file := cmp.Or(onDisk[m.Name], path)
		out.Manifests = append(out.Manifests, Manifest{File: file, Packed: IsArchive(file), Text: fmt.Appendf(nil, "---\n# Source: %s\n%s\n", m.Name, m.Content)})
	}
	return &out, nil
}

func load(path string) (*chartv2.Chart, error) {
	chart, err := loader.Load(path)
	if err != nil {
		return nil, err
	}
	if chart.Metadata.Type == "library" {
		return nil, ErrLibrary
	}
	var missing []string
	for _, wanted := range chart.Metadata.Dependencies {
		if !slices.ContainsFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("found in Chart.yaml, but missing in charts/ directory: %s; fetch what is missing with: helm dependency build %s",
			strings.Join(missing, ", "), shellquote.Join(path))
	}
	return chart, nil
}

// family returns a chart and all of its subcharts.
func family(chart *chartv2.Chart) []*chartv2.Chart {
	all := []*chartv2.Chart{chart}
	for _, sub := range chart.Dependencies() {
		all = append(all, family(sub)...)
	}
	return all
}

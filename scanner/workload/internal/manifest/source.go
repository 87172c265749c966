package manifest

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/chart"
	"github.com/uidready/uidready/scanner/workload/internal/overlay"
)

// Input says where the manifests are.
type Input struct {
	// Paths are files, directories, charts and overlays; "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Skip holds files to leave out of directories.
	Skip  []string
	Chart chart.Options
}

// A source is a file, a chart or an overlay.
type source struct {
	name string
	form form
	// named is set for one that the user gave, and did not just lie in a directory.
	named bool
	// within is the overlay that the user gave, if this one lies in its directory.
	within *source
	// failure says why an overlay could not be built.
	failure   error
	documents []*document
}

type form int

const (
	plainFile form = iota
	helmChart
	kustomization
)

// open returns the sources that count, with their documents.
func (inv *Inventory) open(ctx context.Context, input Input) ([]*source, error) {
	sources := inv.listSources(input.Paths, input.Skip)
	if !reflect.ValueOf(input.Chart).IsZero() && !slices.ContainsFunc(sources, func(s *source) bool { return s.form == helmChart }) {
		return nil, errors.New("values and other settings for Helm were given, but the input holds no chart; name a directory with a Chart.yaml, or a .tgz")
	}
	used := map[string]bool{}
	for _, s := range sources {
		if s.form == kustomization && (s.named || s.within == nil) && ctx.Err() == nil {
			s.build(used)
		}
	}
	var kept []*source
	for _, s := range sources {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !s.named && (used[realPath(s.name)] || s.form == kustomization && used[realPath(overlay.File(s.name))]):
			continue // it counts as the overlay leaves it
		case !s.named && s.within != nil:
			if s.within.failure == nil {
				inv.notChecked(report.Warning, &report.Location{File: s.name}, "not checked: the kustomization in %s does not use it; name it to have it read", s.within.name)
			}
			continue
		case s.form == helmChart:
			inv.render(ctx, s, input.Chart)
		case s.form == plainFile:
			inv.readFile(s, input.Stdin)
		case s.failure != nil:
			// Below a directory, its files are still read one by one.
			inv.notRendered(overlay.File(s.name), s.named, "kustomize cannot build "+s.name+": "+s.failure.Error())
		}
		traceLines(s.documents)
		kept = append(kept, s)
	}
	return kept, nil
}

// build adds to used the files that an overlay is made of.
func (s *source) build(used map[string]bool) {
	built, err := overlay.Build(s.name)
	if s.failure = err; err != nil {
		return
	}
	own := realPath(overlay.File(s.name))
	for _, name := range built.Read {
		used[name] = used[name] || name != own
	}
	for _, m := range built.Manifests {
		s.documents = append(s.documents, &document{file: m.File, text: m.Text, patchedAs: &Key{m.Namespace, m.Name}})
	}
}

func (inv *Inventory) render(ctx context.Context, s *source, options chart.Options) {
	file := s.name
	if chart.IsDirectory(s.name) {
		file = filepath.Join(s.name, "Chart.yaml")
	}
	rendered, err := chart.Render(ctx, s.name, inv.Namespace, inv.release, options)
	if errors.Is(err, chart.ErrLibrary) && !s.named {
		return
	} else if err != nil {
		// One without templates only points to others, as Argo CD's repositories have them.
		inv.notRendered(file, s.named || chart.HasTemplates(s.name), "Helm cannot render "+s.name+": "+err.Error())
		return
	}
	for _, warning := range rendered.Warnings {
		inv.Notice(report.Warning, &report.Location{File: file}, "%s", warning)
	}
	for _, m := range rendered.Manifests {
		for _, d := range split(m.File, m.Text) {
			if d.line = 0; !m.Packed {
				d.template = ""
			}
			s.documents = append(s.documents, d)
		}
	}
}

func (inv *Inventory) notRendered(file string, fatal bool, message string) {
	notice := report.Notice{Severity: report.Error, Location: &report.Location{File: file}, Message: withoutValues(message)}
	if !fatal {
		notice.Severity, notice.Kind = report.Warning, report.NotChecked
	}
	inv.cannotRead(notice)
}

func (inv *Inventory) readFile(s *source, stdin io.Reader) {
	name, read := s.name, textfile.Read
	if name == "-" {
		name, read = report.StandardInput, func(string) ([]byte, error) { return textfile.Decode(stdin) }
	}
	if text, err := read(name); err != nil {
		inv.unreadable(name, err)
	} else {
		s.documents = split(name, text)
	}
}

func (inv *Inventory) unreadable(file string, err error) {
	inv.cannotRead(report.Notice{Severity: report.Error, Location: &report.Location{File: file},
		Message: "cannot read " + file + ": " + textfile.Cause(err).Error() + "; give a manifest file, a directory, a chart, or - for standard input"})
}

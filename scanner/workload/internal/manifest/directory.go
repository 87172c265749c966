package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/chart"
	"github.com/uidready/uidready/scanner/workload/internal/overlay"
)

// walk finds sources as a shell's user sees them, through links.
type walk struct {
	inv     *Inventory
	sources []*source
	// seen holds real paths, so that no file is read twice and a cycle of links ends.
	seen map[string]bool
	skip []string
	// named holds the real paths of those that the user gave.
	named map[string]bool
}

// listSources returns the files, charts and overlays among paths and below the directories, each once.
func (inv *Inventory) listSources(paths, skip []string) []*source {
	w := walk{inv: inv, seen: map[string]bool{}, named: map[string]bool{}}
	for _, name := range skip {
		w.skip = append(w.skip, realPath(name))
	}
	for _, path := range paths {
		w.named[realPath(path)] = true
	}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err == nil && !info.IsDir() && chart.IsArchive(path):
			w.file(filepath.Clean(path), helmChart, nil)
		case path == "-" || err != nil || !info.IsDir():
			w.file(filepath.Clean(path), plainFile, nil)
		case !w.directory(filepath.Clean(path), nil):
			inv.cannotRead(report.Notice{Severity: report.Error, Location: &report.Location{File: path}, Message: "the directory holds no .yaml, .yml or .json file"})
		}
	}
	return w.sources
}

func (w *walk) file(name string, form form, within *source) {
	if path := realPath(name); !w.seen[path] {
		w.seen[path] = true
		w.add(name, form, within)
	}
}

func (w *walk) add(name string, form form, within *source) *source {
	s := &source{name: name, form: form, named: w.named[realPath(name)], within: within}
	w.sources = append(w.sources, s)
	return s
}

// directory reports whether dir holds a manifest.
func (w *walk) directory(dir string, within *source) (found bool) {
	path := realPath(dir)
	if found, seen := w.seen[path]; seen {
		return found
	}
	if w.seen[path] = chart.IsDirectory(dir); w.seen[path] {
		w.add(dir, helmChart, within)
		return true
	}
	if found = overlay.File(dir) != ""; found {
		if s := w.add(dir, kustomization, within); s.named {
			within = s
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.inv.unreadable(dir, err)
	}
	for _, entry := range entries {
		name, hidden := filepath.Join(dir, entry.Name()), strings.HasPrefix(entry.Name(), ".")
		switch info, err := os.Stat(name); {
		case err != nil && !hidden: // a broken link may have led to a folder of manifests
			w.inv.unreadable(name, err)
		case err != nil:
		case info.IsDir() && !hidden:
			found = w.directory(name, within) || found
		case info.IsDir():
			if holdsManifests(name) {
				w.inv.Notice(report.Info, &report.Location{File: name}, "skipped: this folder is hidden; name it to have it read")
			}
		case isManifestName(name) && !slices.Contains(w.skip, realPath(name)) && name != overlay.File(dir):
			w.file(name, plainFile, within)
			found = true
		case strings.HasSuffix(name, ".tgz"):
			w.inv.Notice(report.Info, &report.Location{File: name}, "skipped: if this archive is a chart, name it to have it read")
		}
	}
	w.seen[path] = found
	return found
}

func holdsManifests(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if found = err != nil || isManifestName(name); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// realPath is the one name of a file that exists, and else the name as given.
func realPath(name string) string {
	absolute, _ := filepath.Abs(name)
	if path, err := filepath.EvalSymlinks(absolute); err == nil {
		return path
	}
	return name
}

package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// walk finds manifests as a shell's user sees them, through links.
type walk struct {
	inv   *Inventory
	files []file
	// seen holds real paths, so that no file is read twice and a cycle of links ends.
	seen map[string]bool
	skip []string
}

// listFiles returns the files among paths and the manifests below the directories, each once.
func (inv *Inventory) listFiles(paths, skip []string) []file {
	w := walk{inv: inv, seen: map[string]bool{}}
	for _, name := range skip {
		w.skip = append(w.skip, realPath(name))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			w.add(file{name: filepath.Clean(path)})
		} else if !w.directory(path) {
			inv.Unread = true
			inv.Notice(report.Error, &report.Location{File: path}, "the directory holds no .yaml, .yml or .json file")
		}
	}
	return w.files
}

func (w *walk) add(f file) {
	if path := realPath(f.name); !w.seen[path] {
		w.seen[path], w.files = true, append(w.files, f)
	}
}

// directory reports whether dir holds a manifest.
func (w *walk) directory(dir string) (found bool) {
	path := realPath(dir)
	if found, seen := w.seen[path]; seen {
		return found
	}
	w.seen[path] = false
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
			found = w.directory(name) || found
		case info.IsDir():
			if holdsManifests(name) {
				w.inv.Notice(report.Info, &report.Location{File: name}, "skipped: this folder is hidden; name it to have it read")
			}
		case isManifestName(name) && !slices.Contains(w.skip, realPath(name)):
			w.add(file{name: name, found: true})
			found = true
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

package watch

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

// Bounds on the copies of log files and directories, and on the size of each.
const (
	logLimit = 3
	logBytes = 1 << 20
)

// searchLogFiles looks for denials in the logs that the run wrote to files.
func (w *watcher) searchLogFiles(ctx context.Context) {
	var roots []string
	written := map[string]bool{}
	for _, write := range w.record.Writes {
		for _, name := range append([]string{write.Path}, write.Inside...) {
			root := name
			if pathkind.OfDir(path.Dir(name)) == pathkind.Log || pathkind.OfPlace(name) == pathkind.Log {
				root = path.Dir(name)
			} else if pathkind.OfFile(name) != pathkind.Log {
				continue
			}
			written[name] = true
			if !slices.ContainsFunc(roots, func(other string) bool { return rootfs.Within(root, other) }) {
				roots = append(roots, root)
			}
		}
	}
	// When a line was written is not known, so it counts for the phase that weighs least.
	w.log.Enter(logs.Starting)
	cut := len(roots) > logLimit
	for _, root := range roots[:min(len(roots), logLimit)] {
		err := w.container.Read(ctx, root, logBytes, func(name string, _ *tar.Header, content io.Reader) {
			if written[name] {
				text, _ := io.ReadAll(content) // the limit may cut it short
				w.log.Search(name, string(text))
			}
		})
		cut = cut || errors.Is(err, sandbox.ErrTooMuch) // otherwise the file has gone
	}
	if cut {
		w.record.miss("the log files were too many or too long to search in full")
	}
}

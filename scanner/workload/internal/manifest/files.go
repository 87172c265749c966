package manifest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/uidready/uidready/scanner/report"
)

// StdinName stands for standard input in locations.
const StdinName = "(standard input)"

// ReadPaths reads files, directories and, for "-", stdin. What cannot be read becomes a notice, and the rest is still read.
func (inv *Inventory) ReadPaths(ctx context.Context, paths []string, stdin io.Reader) error {
	var documents []document
	seen := map[string]bool{}
	for _, path := range paths {
		for _, file := range inv.filesIn(path) {
			if !seen[file] {
				seen[file] = true
				documents = append(documents, inv.open(file, stdin)...)
			}
		}
	}
	return inv.read(ctx, documents)
}

// ReadList reads one page of a list from an API server, whose items carry no kind of their own.
func (inv *Inventory) ReadList(ctx context.Context, page []byte) error {
	return inv.read(ctx, []document{{text: page, line: 1, json: true}})
}

// read parses documents in parallel, and records their objects in order.
func (inv *Inventory) read(ctx context.Context, documents []document) error {
	results := make([][]addition, len(documents))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(documents) && ctx.Err() == nil; i += workers {
				results[i] = documents[i].parse(inv.Namespace)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, additions := range results {
		for _, add := range additions {
			add(inv)
		}
	}
	return nil
}

// filesIn returns path itself, or the manifests below it if it is a directory.
func (inv *Inventory) filesIn(path string) []string {
	path = filepath.Clean(path)
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}
	}
	var files []string
	// The separator makes WalkDir follow a link that the user named.
	root := path + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			inv.unreadable(name, err)
		case entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, name)
		}
		return nil
	})
	if len(files) == 0 {
		inv.Notice(report.Error, &report.Location{File: path}, "the directory holds no .yaml, .yml or .json file")
	}
	return files
}

func (inv *Inventory) open(file string, stdin io.Reader) []document {
	source := stdin
	if file == "-" {
		file = StdinName
	} else {
		opened, err := os.Open(file)
		if err != nil {
			inv.unreadable(file, err)
			return nil
		}
		defer opened.Close()
		source = opened
	}
	text, err := io.ReadAll(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		inv.unreadable(file, err)
		return nil
	}
	return split(file, text)
}

func (inv *Inventory) unreadable(file string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	inv.Notice(report.Error, &report.Location{File: file}, "cannot read %s: %v; give a manifest file, a directory, or - for standard input", file, err)
}

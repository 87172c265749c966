package manifest

import (
	"context"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner/report"
)

// StdinName stands for standard input in locations.
const StdinName = "(standard input)"

// A file is one input.
type file struct {
	name string
	// found is set for one that lay in a directory, and was not named itself.
	found     bool
	documents []*document
}

// ReadPaths reads files, directories and, for "-", stdin. What cannot be read becomes a notice, and the rest is still read.
// A directory's files do not include those of skip.
func (inv *Inventory) ReadPaths(ctx context.Context, paths, skip []string, stdin io.Reader) error {
	var documents []*document
	for _, f := range inv.listFiles(paths, skip) {
		f.documents = inv.open(f.name, stdin)
		inv.files, documents = append(inv.files, f), append(documents, f.documents...)
	}
	if err := inv.read(ctx, documents); err != nil {
		return err
	}
	switch kinds := strings.Join(slices.Sorted(maps.Keys(inv.unread)), ", "); {
	case kinds == "":
	case len(inv.Workloads) == 0:
		inv.Notice(report.Error, nil, "no workload was audited: any pods come from kinds that are not read (%s); "+
			"audit the manifests that they stand for, or their pods with --cluster", kinds)
	default:
		inv.Notice(report.Info, nil, "any pods that these kinds make were not audited: %s", kinds)
	}
	return nil
}

// ReadList reads one page of a list from an API server, whose items carry no kind of their own.
func (inv *Inventory) ReadList(ctx context.Context, page []byte) error {
	return inv.read(ctx, []*document{{text: page, line: 1, json: true}})
}

// read parses documents in parallel, and records their objects in order.
func (inv *Inventory) read(ctx context.Context, documents []*document) error {
	results := make([][]addition, len(documents))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(documents) && ctx.Err() == nil; i += workers {
				results[i] = documents[i].parse(inv.Namespace, inv.release)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, additions := range results {
		inv.Objects += documents[i].objects
		for _, add := range additions {
			add(inv)
		}
	}
	return nil
}

func (inv *Inventory) open(file string, stdin io.Reader) []*document {
	read := textfile.Read
	if file == "-" {
		file, read = StdinName, func(string) ([]byte, error) { return textfile.Decode(stdin) }
	}
	text, err := read(file)
	if err != nil {
		inv.unreadable(file, err)
		return nil
	}
	return split(file, text)
}

func (inv *Inventory) unreadable(file string, err error) {
	inv.Unread = true
	inv.Notice(report.Error, &report.Location{File: file}, "cannot read %s: %v; give a manifest file, a directory, or - for standard input", file, textfile.Cause(err))
}

package manifest

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/scanner/report"
)

// Read reads the input. What cannot be read becomes a notice, and the rest is still read.
func (inv *Inventory) Read(ctx context.Context, input Input) (err error) {
	if inv.sources, err = inv.open(ctx, input); err != nil {
		return err
	}
	var documents []*document
	for _, s := range inv.sources {
		documents = append(documents, s.documents...)
	}
	if err := inv.read(ctx, documents); err != nil {
		return err
	}
	inv.noteMissingLenders()
	nameApart(inv.Workloads)
	switch kinds := strings.Join(slices.Sorted(maps.Keys(inv.unseen)), ", "); {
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

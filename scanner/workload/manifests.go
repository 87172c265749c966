package workload

import (
	"errors"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
)

// Unread names the input that could not be read or rendered. If there is any, Manifests fails.
func (r *Result) Unread() []report.Notice { return r.cluster.Inventory.Unread }

// Manifests returns the input as one stream, with the cures applied. Call it after Scan, which settles them.
// An object that needs no change is as it was read. The stream holds the input's Secrets.
func (r *Result) Manifests() (Emitted, error) {
	if r.cluster.Live || len(r.Unread()) > 0 {
		return Emitted{}, errors.New("only manifests that were read whole can be patched")
	}
	var changes []manifest.Change
	for _, c := range r.cases {
		if c.Patch != nil {
			changes = append(changes, manifest.Change{Workload: c.Workload, Template: c.Patch.Template})
		}
	}
	text, err := r.cluster.Inventory.Write(changes)
	return Emitted{YAML: text, Workloads: len(changes)}, err
}

// Patched turns the report of Scan into one on the workloads as Manifests writes them. Its places stay those of the input.
func (r *Result) Patched(audited *report.Report) {
	cases := make([]*rules.Case, len(r.cases))
	for i, c := range r.cases {
		cases[i] = c.Patched()
	}
	rules.Check(cases)
	audited.Workloads = describe(cases)
	audited.SetVerdicts()
}

// noteHooks warns of the cures that Helm 3 would not let through.
func (r *Result) noteHooks() {
	for _, c := range r.cases {
		if c.Hook && c.Patch != nil {
			r.cluster.Inventory.Notice(report.Info, c.Location, "%s is a Helm hook. Helm 4 hands hooks to a post-renderer and Helm 3 does not, "+
				"so under Helm 3 cure it with the chart's values, and keep it out of a post-renderer's kustomize patch", c.Workload)
		}
	}
}

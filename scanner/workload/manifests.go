package workload

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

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
	var out Emitted
	var changes []manifest.Change
	for _, c := range r.cases {
		if c.Patch == nil || equality.Semantic.DeepEqual(c.Patch.Template, &c.Template) {
			if !c.Decision.Admitted() {
				out.warn(c, "%s is unchanged, and still rejected", c.Workload)
			}
			continue
		}
		if lacksAnnotations(c) {
			out.warn(c, "%s is unchanged: %s", c.Workload, noAnnotations)
			continue
		}
		changes = append(changes, manifest.Change{Workload: c.Workload, Template: c.Patch.Template})
		out.Notices = append(out.Notices, report.Notice{
			Severity: report.Info, Location: c.Location, Message: fmt.Sprintf("changed %s: %s", c.Workload, strings.Join(c.Patch.Steps, "; ")),
		})
	}
	var err error
	out.Workloads = len(changes)
	out.YAML, err = r.cluster.Inventory.Write(changes)
	return out, err
}

const noAnnotations = "its cure needs an annotation on the pod, and the object holds only the pod's spec; have its operator set that"

func lacksAnnotations(c *rules.Case) bool { return c.SpecOnly && len(c.Patch.Template.Annotations) > 0 }

// noteHooks warns of the cures that Helm 3 would not let through.
func (r *Result) noteHooks() {
	for _, c := range r.cases {
		if c.Hook && c.Patch != nil {
			r.cluster.Inventory.Notice(report.Info, c.Location, "%s is a Helm hook. Helm 4 hands hooks to a post-renderer and Helm 3 does not, "+
				"so under Helm 3 cure it with the chart's values, and keep it out of a post-renderer's kustomize patch", c.Workload)
		}
	}
}

package workload

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
)

// Readable reports whether all of the input could be read, so that Manifests can return it. If not, Notices say why.
func (r *Result) Readable() bool { return !r.cluster.Live && !r.cluster.Inventory.Unread }

// Manifests returns the input as one stream, with the cures applied. Call it after Scan, which settles them.
// An object that needs no change is as it was read. The stream holds the input's Secrets.
func (r *Result) Manifests() (Emitted, error) {
	if !r.Readable() {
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

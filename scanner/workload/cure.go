package workload

import (
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

func (r *Result) readRepairs(fixed *report.Report) (patch.Repairs, error) {
	if fixed == nil {
		return nil, nil
	}
	repairs, warnings, err := patch.ReadRepairs(fixed)
	for _, warning := range warnings {
		r.cluster.Inventory.Notice(report.Warning, nil, "%s", warning)
	}
	return repairs, err
}

// cure finds the change for a workload, as far as its manifest can show that it is safe. guardImages has the last word.
func (r *Result) cure(c *rules.Case, repairs patch.Repairs, changeUID bool) {
	switch {
	case !c.Decision.Admitted():
		c.Patch = patch.For(r.cluster, c.Workload)
	case repairs != nil:
		c.Patch = patch.None(c.Workload, c.Decision)
	}
	if c.Patch == nil {
		return
	}
	if repairs != nil && len(c.Patch.Risks) == 0 && !c.Patch.Use(r.cluster, repairs) {
		r.cluster.Inventory.Notice(report.Warning, c.Location, "%s keeps its images: with the settings that the repaired ones need, it would be refused", c.Workload)
		c.Patch = nil
		r.cure(c, nil, changeUID)
		return
	}
	if len(c.Patch.Steps) == 0 {
		c.Patch = nil
		return
	}
	if !c.Decision.Admitted() {
		guardUnread(c)
	}
	// A pod that keeps its privileges is judged with them. One that waits for a word on its data is judged as it may come to run.
	if len(c.Patch.Risks) == 0 {
		c.Judged, c.JudgedUnder = c.Patch.Pod, c.Patch.SCC
	}
	if !changeUID && !c.Decision.Admitted() {
		c.Patch.GuardClaims()
	}
	c.WithholdIfUnsafe()
}

// guardUnread looks at the containers whose images no scan is going to read.
func guardUnread(c *rules.Case) {
	for _, container := range scc.Containers(&c.Patch.Pod.Spec) {
		if c.ImagesSkipped {
			c.Patch.GuardCommand(container)
		} else if imageOf(container) == "" {
			c.Patch.GuardImage(container.Name, report.Image{Verdict: report.Failed})
		}
	}
}

// guardImages withholds the patch of a rejected workload if it would leave a container that must fail.
func guardImages(c *rules.Case) {
	change := c.Patch
	if change == nil && c.Judged != c.Pod {
		change = c.Withheld
	}
	if change == nil || c.Decision.Admitted() {
		return
	}
	for _, result := range c.Images {
		change.GuardImage(result.User.Container, *result.Image)
		change.AwaitRepair(result.User.Container, *result.Image)
	}
	c.WithholdIfUnsafe()
}

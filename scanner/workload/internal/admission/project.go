package admission

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// exempt are the namespaces, beside default, to which SCCs are not applied.
var exempt = []string{"kube-system", "kube-public", "openshift", "openshift-infra", "openshift-node"}

// Project is a namespace as admission sees it.
type Project struct {
	metav1.ObjectMeta
	Allocation scc.Allocation
	// Assumed is set when the allocation is not the namespace's own.
	Assumed bool
	// Exempt is set when SCCs are not applied.
	Exempt bool
	// Broken says why the annotations block every pod.
	Broken error
}

// Project returns the named namespace, as the input has it or as the cluster would make it.
func (c *Cluster) Project(name string) *Project {
	if p, ok := c.projects[name]; ok {
		return p
	}
	p := &Project{}
	if meta := c.Inventory.Namespaces[name]; meta != nil {
		p.ObjectMeta = *meta
	}
	p.Name = name
	runLevel := p.Labels["openshift.io/run-level"]
	p.Exempt = slices.Contains(exempt, name) || name == "default" && c.Live || runLevel == "0" || runLevel == "1"

	// The allocator skips a namespace that has a UID range, whatever else it lacks.
	_, preset := p.Annotations[scc.UIDRangeAnnotation]
	if preset {
		p.Allocation, p.Broken = scc.ParseAllocation(p.Annotations)
	}
	if !preset || p.Broken != nil {
		p.Assumed = !preset
		// Like the real allocator, give each namespace a level of its own.
		n := len(c.projects)
		level := cmp.Or(p.Annotations[scc.MCSAnnotation], fmt.Sprintf("s0:c%d,c%d", 26+n/25, n%25))
		p.Allocation = scc.Allocation{UIDs: c.UIDs, Groups: []platform.Range{c.UIDs}, Level: level}
	}
	c.projects[name] = p
	return p
}

// Package patch changes a workload until the default SCC admits it, and says whether that change is safe.
package patch

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Patch is a change that gets a workload admitted, or that points it at repaired images.
type Patch struct {
	Workload *manifest.Workload
	Steps    []string
	// Risks are why the change is not safe. A patch with any is never applied.
	Risks []Risk
	// Template is the changed template, Pod what admission makes of it, and SCC the one that accepts it.
	Template, Pod *corev1.PodTemplateSpec
	SCC           string

	// takesRights is set when a container loses root, or what goes with it. Only its image shows whether it can spare that.
	takesRights bool
}

// Risk says how a change may break the program or lose its data, and who can settle that.
type Risk struct {
	Text string
	Cure report.Cure
}

// maxRounds is enough for a field that a container, the pod and an annotation each set.
const maxRounds = 5

// None returns a change that has no step yet, for a workload that is admitted as it is.
func None(w *manifest.Workload, decision admission.Decision) *Patch {
	return &Patch{Workload: w, Template: w.Template.DeepCopy(), Pod: decision.Pod, SCC: decision.SCC}
}

// For returns the change that gets a rejected workload admitted, or nil if none does.
func For(cluster *admission.Cluster, w *manifest.Workload) *Patch {
	// An SCC that was granted for this pod may refuse it only for an empty map.
	bare := scc.WithoutEmptyLabels(&w.Template)
	p := &Patch{Workload: w, Template: bare.DeepCopy()}
	if bare != &w.Template {
		if p.step(safe, "remove the empty seLinuxOptions"); p.admit(cluster).Admitted() {
			return p
		}
	}

	name := cluster.Release.Default()
	target := admission.Named(cluster.SCCs, name)
	if target == nil || target.Check() != nil {
		return nil
	}
	p.dropChownContainers()
	if pinned := cluster.Pinned(p.Template); pinned != "" && pinned != name {
		p.pin(name)
		p.takesRights = true
	}
	project := cluster.Project(w.Namespace)
	for range maxRounds {
		_, violations := cluster.Apply(target, project, cluster.Inventory.Pod(w, p.Template))
		if len(violations) == 0 {
			break
		}
		for _, violation := range violations {
			p.cure(violation)
		}
	}
	p.dropUserNamespace()

	decision := p.admit(cluster)
	if decision.SCC != "" && decision.SCC != name && cluster.Release.AtLeast(4, 14) {
		// An SCC that is tried earlier, such as anyuid, would take the pod and give it no UID.
		p.pin(name)
		decision = p.admit(cluster)
	}
	if decision.PodSecurity != "" {
		p.satisfyPodSecurity()
		decision = p.admit(cluster)
	}
	if !decision.Admitted() {
		return nil
	}
	for _, container := range scc.Containers(&p.Pod.Spec) {
		p.guardHooks(container)
	}
	return p
}

func (p *Patch) admit(cluster *admission.Cluster) admission.Decision {
	decision := cluster.Admit(p.Workload, p.Template)
	p.Pod, p.SCC = decision.Pod, decision.SCC
	return decision
}

// step records a change. Its risk, if it has one, says what the change would do.
func (p *Patch) step(risk Risk, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if slices.Contains(p.Steps, text) {
		return
	}
	if p.Steps = append(p.Steps, text); risk != safe {
		p.risk(risk.Cure, "%s: %s", text, risk.Text)
	}
}

func (p *Patch) risk(cure report.Cure, format string, args ...any) {
	if risk := (Risk{fmt.Sprintf(format, args...), cure}); !slices.Contains(p.Risks, risk) {
		p.Risks = append(p.Risks, risk)
	}
}

var safe Risk

// forAdmin is the risk of taking away what only a grant gives back.
func forAdmin(text string) Risk { return Risk{text, report.CureAdmin} }

// forOwner is a risk that the workload's owner can settle.
func forOwner(text string) Risk { return Risk{text, report.CurePerson} }

package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// RequiredSCC is the pod annotation that narrows the list of SCCs to one.
const RequiredSCC = "openshift.io/required-scc"

// NoSCC begins the refusal of a pod that no usable SCC accepts.
const NoSCC = "unable to validate against any security context constraint"

// maxListed is the number of SCCs beyond which a decision omits the custom ones that the account may not use.
// With an SCC for each account, the report would otherwise grow with the square of the input.
const maxListed = 100

// Decision is the cluster's answer to one pod.
type Decision struct {
	// SCC is the one that accepts the pod; empty if none does or none is applied.
	SCC      string
	Attempts []Attempt
	// Pod has the accepting SCC's defaults. It is nil when SCC admission refuses it.
	Pod *corev1.PodTemplateSpec
	// Refusal is SCC admission's, and PodSecurity that of Pod Security Admission, each in the cluster's words.
	Refusal, PodSecurity string
	// Blocked is set when the refusal is of no field of the pod, and says what to do.
	Blocked string
}

// Admitted reports whether the pod passes both checks.
func (d Decision) Admitted() bool { return d.Refusal == "" && d.PodSecurity == "" }

// Attempt is the trial of one SCC.
type Attempt struct {
	SCC        string
	Usable     bool
	Violations []scc.Violation
}

// Unusable is how the cluster passes over an SCC.
func (a Attempt) Unusable() string {
	return `provider "` + a.SCC + `": Forbidden: not usable by user or serviceaccount`
}

// Pinned names the only SCC that a pod may get, if any.
func (c *Cluster) Pinned(template *corev1.PodTemplateSpec) string {
	if !c.Release.AtLeast(4, 14) {
		return ""
	}
	return template.Annotations[RequiredSCC]
}

// Admit decides on the pods that w would make from template.
func (c *Cluster) Admit(w *manifest.Workload, template *corev1.PodTemplateSpec) Decision {
	project, pod := c.Project(w.Namespace), c.Inventory.Pod(w, template)
	d := Decision{Pod: pod}
	if !project.Exempt && !IsWindows(pod) {
		d = c.constrain(c.AccessOf(w), project, pod)
	}
	if d.Pod != nil {
		d.PodSecurity = c.PodSecurity(project, d.Pod, api.LevelPrivileged)
	}
	return d
}

// IsWindows reports whether a pod is one that SCC admission skips.
func IsWindows(pod *corev1.PodTemplateSpec) bool {
	return pod.Spec.OS != nil && pod.Spec.OS.Name == corev1.Windows
}

func (c *Cluster) constrain(access Access, project *Project, pod *corev1.PodTemplateSpec) Decision {
	candidates := c.SCCs
	if name := c.Pinned(pod); name != "" {
		if candidates = []*scc.Constraints{Named(c.SCCs, name)}; candidates[0] == nil {
			return Decision{
				Refusal: fmt.Sprintf("failed to retrieve the required SCC %q: securitycontextconstraints.security.openshift.io %[1]q not found", name),
				Blocked: "The annotation " + RequiredSCC + " names an SCC that is neither stock nor in the input. Add that SCC, or change the annotation.",
			}
		}
	}
	if d, blocked := earlyRefusal(project, candidates); blocked {
		return d
	}
	var d Decision
	for _, candidate := range candidates {
		attempt := Attempt{SCC: candidate.Name, Usable: len(access.To(candidate)) > 0}
		if attempt.Usable {
			d.Pod, attempt.Violations = c.Apply(candidate, project, pod)
		}
		if attempt.Usable || len(candidates) <= maxListed || Named(c.Stock, candidate.Name) != nil {
			d.Attempts = append(d.Attempts, attempt)
		}
		if attempt.Usable && len(attempt.Violations) == 0 {
			d.SCC = candidate.Name
			return d
		}
	}
	return Decision{Attempts: d.Attempts, Refusal: c.refusal(d.Attempts, project, pod)}
}

// earlyRefusal finds what fails a request before any SCC is tried.
func earlyRefusal(project *Project, candidates []*scc.Constraints) (d Decision, blocked bool) {
	if project.Broken != nil {
		return Decision{
			Refusal: fmt.Sprintf("error fetching namespace %q: %v", project.Name, project.Broken),
			Blocked: fmt.Sprintf("The cluster allocates nothing to a namespace that presets %s. Give it a valid range and %s, or neither.",
				scc.UIDRangeAnnotation, scc.MCSAnnotation),
		}, true
	}
	for _, candidate := range candidates {
		if err := candidate.Check(); err != nil {
			return Decision{
				Refusal: fmt.Sprintf("error creating provider for SCC %s in namespace %s: %v", candidate.Name, project.Name, err),
				Blocked: fmt.Sprintf("One incomplete SCC blocks every pod, whoever may use it. Correct %s.", candidate.Name),
			}, true
		}
	}
	return Decision{}, false
}

// Apply tries one SCC on a pod, whoever may use it.
func (c *Cluster) Apply(constraints *scc.Constraints, project *Project, pod *corev1.PodTemplateSpec) (*corev1.PodTemplateSpec, []scc.Violation) {
	return constraints.In(project.Allocation, c.Release).Apply(pod)
}

func (c *Cluster) refusal(attempts []Attempt, project *Project, pod *corev1.PodTemplateSpec) string {
	var messages []string
	seen := map[string]bool{}
	hint := false
	for _, attempt := range attempts {
		if !attempt.Usable {
			messages = append(messages, attempt.Unusable())
		}
		for _, violation := range attempt.Violations {
			if text := violation.Quote(attempt.SCC); !seen[text] {
				messages, seen[text] = append(messages, text), true
			}
		}
		if attempt.SCC == "restricted" && !attempt.Usable && len(attempts) > 1 && Named(c.SCCs, "restricted-v2") != nil {
			_, violations := c.Apply(Named(c.SCCs, "restricted"), project, pod)
			hint = len(violations) == 0
		}
	}
	if hint {
		messages = append(messages, "no access to scc/restricted: Forbidden: the pod fails to validate against the `restricted-v2` "+
			"security context constraint, but would validate successfully against the `restricted` security context constraint")
	}
	if len(messages) == 1 {
		return NoSCC + ": " + messages[0]
	}
	return NoSCC + ": [" + strings.Join(messages, ", ") + "]"
}

// Least returns the narrowest stock SCC that accepts the pods of a template, and the pod with its defaults.
func (c *Cluster) Least(w *manifest.Workload, template *corev1.PodTemplateSpec) (*scc.Constraints, *corev1.PodTemplateSpec) {
	project, pod := c.Project(w.Namespace), c.Inventory.Pod(w, template)
	last := len(c.Stock) - 1
	for _, stock := range c.Stock[:last] {
		if defaulted, violations := c.Apply(stock, project, pod); len(violations) == 0 {
			return stock, defaulted
		}
	}
	defaulted, _ := c.Apply(c.Stock[last], project, pod) // privileged refuses nothing
	return c.Stock[last], defaulted
}

// PodSecurity returns the refusal of Pod Security Admission, if any. fallback is the level of a namespace without a label.
func (c *Cluster) PodSecurity(project *Project, pod *corev1.PodTemplateSpec, fallback api.Level) string {
	// A label that does not parse counts as restricted, here as in the cluster.
	levels, _ := api.PolicyToEvaluate(project.Labels, api.Policy{Enforce: api.LevelVersion{Level: fallback, Version: api.LatestVersion()}})
	result := policy.AggregateCheckResults(c.podSecurity.EvaluatePod(levels.Enforce, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return ""
	}
	return fmt.Sprintf("violates PodSecurity %q: %s", levels.Enforce.String(), result.ForbiddenDetail())
}

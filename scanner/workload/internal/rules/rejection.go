package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/pod-security-admission/api"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	podSecurityRejected = report.Rule{Name: "pod-security-rejected", Severity: report.Error, Summary: "Pod Security Admission refuses the pod"}
	sccRejected         = report.Rule{Name: "scc-rejected", Severity: report.Error, Summary: "No SCC that the service account may use admits the pod"}
)

// causeWords say of each cause what the pod does.
var causeWords = map[scc.Cause]string{
	scc.CauseUser:         "picks a UID outside the range that it may use",
	scc.CauseNonRoot:      "sets runAsNonRoot to false",
	scc.CauseFSGroup:      "picks an fsGroup other than the assigned one",
	scc.CauseGroups:       "picks supplemental groups outside the allowed ranges",
	scc.CauseSELinux:      "picks an SELinux label other than the assigned one",
	scc.CauseSeccomp:      "picks a seccomp profile that is not listed",
	scc.CauseSysctl:       "sets a sysctl that is not allowed",
	scc.CauseCapability:   "adds a capability that is not allowed",
	scc.CausePrivileged:   "has a privileged container",
	scc.CauseEscalation:   "allows privilege escalation",
	scc.CauseWritableRoot: "asks for a writable root file system",
	scc.CauseHostNetwork:  "uses the node's network",
	scc.CauseHostPID:      "shares the node's processes",
	scc.CauseHostIPC:      "shares the node's IPC",
	scc.CauseHostUsers:    "does not set hostUsers: false",
	scc.CauseHostPort:     "takes a port of the node",
	scc.CauseVolume:       "has a kind of volume that is not allowed",
}

// rejection adds the error for a workload that is not admitted: the cluster's words, then a plain reason, then the cures.
func (c *Case) rejection() {
	d := c.Decision
	if d.Admitted() {
		c.laterEnforcement()
		return
	}
	finding := report.Finding{Rule: sccRejected.Name, Severity: report.Error, Message: d.Refusal, Advice: d.Blocked, Cure: c.cureOfRejection()}
	switch {
	case d.PodSecurity != "":
		finding.Rule, finding.Message = podSecurityRejected.Name, d.PodSecurity
		why := fmt.Sprintf("Pod Security Admission holds the pods of namespace %s to a level that this one does not meet", c.Namespace)
		if d.SCC != "" {
			why += ", even with the defaults of SCC " + d.SCC + ", which accepts it"
		}
		finding.Advice = strings.Join(slices.Concat([]string{why + "."}, risks(c), numbered(patchAdvice(c), c.LevelAdvice())), "\n")
	case d.Blocked == "":
		closest := closestAttempt(d.Attempts, c.Cluster.Release.Default())
		finding.Message, finding.Evidence = admission.NoSCC, evidenceOf(c, closest)
		cures := numbered(patchAdvice(c), sysctlAdvice(c), grantAdvice(c), "Have --emit-scc write an SCC with only what this account needs.")
		finding.Advice = strings.Join(slices.Concat(explain(c, closest), risks(c), cures), "\n")
	}
	c.add(finding)
}

// cureOfRejection is the hardest that stands in the way of the patch.
func (c *Case) cureOfRejection() report.Cure {
	if c.Patch != nil {
		return report.CurePod
	}
	for _, cure := range []report.Cure{report.CureAdmin, report.CurePerson} {
		if c.Withheld == nil || slices.ContainsFunc(c.Withheld.Risks, func(risk patch.Risk) bool { return risk.Cure == cure }) {
			return cure
		}
	}
	return report.CurePod // it only waits for a repaired image
}

// closestAttempt is the usable SCC with the fewest objections, the default one among equals.
func closestAttempt(attempts []admission.Attempt, preferred string) admission.Attempt {
	rank := func(a admission.Attempt) int {
		rank := 2 * len(a.Violations)
		switch {
		case !a.Usable:
			return 1 << 30
		case a.SCC == preferred:
			rank--
		case slices.ContainsFunc(a.Violations, func(v scc.Violation) bool { return v.Cause == scc.CauseHostUsers }):
			rank += 1 << 20 // a user namespace is a bigger step than any one field
		}
		return rank
	}
	if len(attempts) == 0 {
		return admission.Attempt{}
	}
	return slices.MinFunc(attempts, func(a, b admission.Attempt) int { return cmp.Compare(rank(a), rank(b)) })
}

func evidenceOf(c *Case, attempt admission.Attempt) (evidence []report.Evidence) {
	if !attempt.Usable {
		return quote(c.Location, "%s", attempt.Unusable())
	}
	for _, v := range attempt.Violations {
		name := string(v.Cause)
		fields := []string{v.Container + ".securityContext." + name, "securityContext." + name, name, v.Container}
		switch v.Cause {
		case scc.CauseVolume:
			fields = []string{c.VolumeField(v.Subject)}
		case scc.CauseHostPort:
			fields = []string{v.Subject + ".ports"}
		}
		evidence = append(evidence, quote(c.Locate(fields...), "%s", v.Quote(attempt.SCC))...)
	}
	return evidence
}

func explain(c *Case, attempt admission.Attempt) []string {
	var reasons []string
	for _, v := range attempt.Violations {
		if !slices.Contains(reasons, causeWords[v.Cause]) {
			reasons = append(reasons, causeWords[v.Cause])
		}
	}
	lines := []string{fmt.Sprintf("%s refuses the pod because it %s.", attempt.SCC, strings.Join(reasons, ", and "))}
	pinned := c.Cluster.Pinned(&c.Template)
	switch {
	case !attempt.Usable && pinned != "":
		lines[0] = fmt.Sprintf("%s pins the pod to %s but grants nothing, and service account %s may not use it.", admission.RequiredSCC, pinned, c.ServiceAccount())
	case !attempt.Usable:
		lines[0] = fmt.Sprintf("Service account %s may use no SCC at all.", c.ServiceAccount())
	case pinned != "":
		lines = append(lines, "No other is tried, because of the annotation "+admission.RequiredSCC+".")
	}
	if c.Patch != nil && slices.ContainsFunc(attempt.Violations, func(v scc.Violation) bool { return v.Cause == scc.CauseFSGroup }) {
		lines = append(lines, "fsGroup changes volumes only, and the assigned one does that as well as any.")
	}
	for _, grant := range c.Cluster.AccessOf(c.Workload).Grants {
		if grant.Role == nil && !grant.Subject.Group {
			lines = append(lines, fmt.Sprintf("The account's %s %s is not in the input, so any SCC that it grants does not count.", grant.Binding.RoleRef.Kind, grant.Binding.RoleRef.Name))
			break
		}
	}
	// Charts often write the release's namespace into a binding's subjects, and none into the workload.
	if other := c.Cluster.Authorizer.NamesakeOf(c.ServiceAccount()); other.Binding != nil && other.Namespace != c.Namespace && !c.NamespaceGiven {
		lines = append(lines, fmt.Sprintf("%s %s grants an SCC to account %s of namespace %s; if that is this one, audit with -n %s.",
			other.Binding.Kind, other.Binding.Name, c.ServiceAccount(), other.Namespace, shellquote.Join(other.Namespace)))
	}
	if c.Kind == "Pod" {
		lines = append(lines, "The SCCs of whoever creates a bare Pod count too, so it may work for an administrator and for nobody else.")
	}
	return lines
}

// numbered lists the cures that apply, from the least privilege.
func numbered(cures ...string) []string {
	cures = slices.DeleteFunc(cures, func(cure string) bool { return cure == "" })
	for i := range cures {
		cures[i] = fmt.Sprintf("%d. %s", i+1, cures[i])
	}
	if len(cures) > 1 {
		return slices.Insert(cures, 0, "Do one of these:")
	}
	return cures
}

func patchAdvice(c *Case) string {
	if c.Patch == nil {
		return ""
	}
	return "Have uidready patch change the manifest, so that " + cmp.Or(c.Patch.SCC, "the cluster") + " admits it:\n   - " + strings.Join(c.Patch.Steps, "\n   - ")
}

// sysctlAdvice comes before any grant, since a container that sets a sysctl needs the widest one.
func sysctlAdvice(c *Case) string {
	for _, container := range scc.Containers(&c.Template.Spec) {
		if names := manifest.Sysctls(container); len(names) > 0 {
			return fmt.Sprintf("Do without the sysctl call of container %s: %s.", container.Name, platform.SysctlAdvice(names[0]))
		}
	}
	return ""
}

func risks(c *Case) (lines []string) {
	if c.Withheld == nil {
		return nil
	}
	for _, risk := range c.Withheld.Risks {
		lines = append(lines, "   - "+risk.Text)
	}
	return append([]string{"uidready patch leaves it as it is, because it would have to:"}, lines...)
}

// dropEmptyLabel is the step that a narrow SCC takes first, if any.
func (c *Case) dropEmptyLabel() string {
	if !c.HasEmptyLabel() {
		return ""
	}
	return "Drop the empty map seLinuxOptions: {}, which keeps an SCC from filling in the label. "
}

func (c *Case) grantCommand(name string) string {
	namespace := c.Namespace
	if namespace == "default" {
		namespace = "PROJECT"
	}
	return shellquote.Join("oc", "adm", "policy", "add-scc-to-user", name, "-z", c.ServiceAccount(), "-n", namespace)
}

func grantAdvice(c *Case) string {
	pinned := c.Cluster.Pinned(&c.Template)
	advice := "Grant the narrowest stock SCC that admits it: " + c.grantCommand(c.Least)
	if least := admission.Named(c.Cluster.SCCs, c.Least); least != nil && len(c.Cluster.AccessOf(c.Workload).To(least)) > 0 {
		if advice = "Use the narrowest stock SCC that admits it, " + c.Least; !c.HasEmptyLabel() && (pinned == "" || pinned == c.Least) {
			return "Restore the stock SCC " + c.Least + ", which admits it as shipped."
		}
	}
	advice = c.dropEmptyLabel() + advice
	if pinned != "" && pinned != c.Least {
		advice += "\n   and name that in " + admission.RequiredSCC
	}
	if c.Cluster.PodSecurity(c.Project, c.Pod, api.LevelPrivileged) != "" {
		advice += "\n   Pod Security would then refuse it. " + c.LevelAdvice()
	}
	return advice
}

// LevelAdvice names the strictest level that the pod meets.
func (c *Case) LevelAdvice() string {
	level := api.LevelBaseline
	if c.Cluster.PodSecurity(&admission.Project{}, c.Pod, level) != "" {
		level = api.LevelPrivileged
	}
	return fmt.Sprintf("Label the namespace %s=%s.", api.EnforceLevelLabel, level)
}

// laterEnforcement covers OpenShift 5, whose development branch enforces restricted where a namespace has no label.
func (c *Case) laterEnforcement() {
	if !c.Cluster.Release.AtLeast(5, 0) || c.Project.Exempt {
		return
	}
	if refusal := c.Cluster.PodSecurity(c.Project, c.Pod, api.LevelRestricted); refusal != "" {
		c.add(report.Finding{
			Rule: podSecurityRejected.Name, Severity: report.Warning, Message: refusal,
			Advice: "OpenShift 5 may enforce restricted in a namespace that has no level. " + c.LevelAdvice(),
		})
	}
}

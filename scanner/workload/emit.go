package workload

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/rbac"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Emitted is a YAML stream that gets rejected workloads admitted.
// The command knows an earlier one by the comments that head its documents.
type Emitted struct {
	// YAML is nil when there is nothing to write.
	YAML []byte
	// Workloads counts those that it gets admitted.
	Workloads int
	// Notices name the rejected workloads that it leaves out.
	Notices []report.Notice
}

func (e *Emitted) warn(c *rules.Case, format string, args ...any) {
	e.Notices = append(e.Notices, report.Notice{Severity: report.Warning, Location: c.Location, Message: fmt.Sprintf(format, args...)})
}

// Patch returns a strategic merge patch for kustomize that makes restricted-v2 admit the rejected workloads.
func (r *Result) Patch() (Emitted, error) {
	var out Emitted
	written := map[string]bool{}
	for _, c := range r.cases {
		change := c.Patch
		if c.AwaitsRepair() { // Unlike the output of Manifests, this file is made before the images are repaired, and deployed after.
			change = c.Withheld
			out.warn(c, "the patch takes the rights of root from %s, whose image then fails: deploy it only with the image that uidready fix writes", c.Workload)
		}
		if !c.Decision.Admitted() && change == nil {
			out.warn(c, "the patch leaves out %s: no safe change to its pod gets it admitted; its finding names the choices", c.Workload)
		}
		if change == nil {
			continue
		}
		if why := whyNotMerged(c); why != "" {
			out.warn(c, "the patch leaves out %s: %s", c.Workload, why)
			continue
		}
		document, err := change.YAML()
		if err != nil {
			return Emitted{}, fmt.Errorf("write the patch for %s: %w", c.Workload, err)
		}
		if written[string(document)] {
			continue
		}
		written[string(document)] = true
		out.YAML, out.Workloads = append(out.YAML, document...), out.Workloads+1
	}
	return out, nil
}

// whyNotMerged says what keeps kustomize from applying a cure, if anything.
func whyNotMerged(c *rules.Case) string {
	switch {
	case c.Target == nil:
		return "kustomize cannot merge into a pod that lies in a list of another object; uidready patch cures it"
	case slices.ContainsFunc(c.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == "" }):
		return "kustomize finds a container by its name, and one has none; uidready patch cures it"
	}
	return ""
}

// SCCs returns, for each service account with rejected workloads, a minimal SCC with a Role and RoleBinding for that account alone.
func (r *Result) SCCs() (Emitted, error) {
	var accounts []manifest.Key
	cases := map[manifest.Key][]*rules.Case{}
	for _, c := range r.cases {
		account := manifest.Key{Namespace: c.Namespace, Name: c.ServiceAccount()}
		if cases[account] == nil {
			accounts = append(accounts, account)
		}
		cases[account] = append(cases[account], c)
	}
	var out Emitted
	for _, account := range accounts {
		constraints, served := r.minimalSCC(account, cases[account], &out)
		if len(served) == 0 {
			continue
		}
		documents, err := r.grant(account, constraints, served)
		if err != nil {
			return Emitted{}, fmt.Errorf("write the SCC for %s: %w", account.Name, err)
		}
		out.YAML, out.Workloads = append(out.YAML, documents...), out.Workloads+len(served)
		for _, c := range served {
			if c.HasEmptyLabel() {
				out.warn(c, "the SCC admits %s once its empty seLinuxOptions is dropped; uidready patch does that if the SCC is in its input", c.Workload)
			}
		}
	}
	return out, nil
}

// minimalSCC returns the SCC for one account's rejected workloads, and those that it gets admitted.
func (r *Result) minimalSCC(account manifest.Key, cases []*rules.Case, out *Emitted) (*scc.Constraints, []*rules.Case) {
	if !slices.ContainsFunc(cases, func(c *rules.Case) bool { return !c.Decision.Admitted() }) {
		return nil, nil
	}
	// A namespace has no dot, so the name is the account's alone. It sorts after restricted-v2.
	name := "uidready-" + account.Namespace + "." + account.Name
	// The new SCC replaces an earlier one of its name, so it has to serve that one's workloads too.
	served := slices.DeleteFunc(slices.Clone(cases), func(c *rules.Case) bool { return c.Decision.Admitted() && c.Decision.SCC != name })
	for len(served) > 0 {
		var pods []*corev1.PodTemplateSpec
		for _, c := range served {
			pods = append(pods, r.cluster.Inventory.Pod(c.Workload, c.Bare))
		}
		constraints := scc.Minimal(name, pods, served[0].Project.Allocation, r.cluster.Release, len(served) < len(cases))
		trial, before := r.cluster.Granting(constraints, account), len(served)
		served = slices.DeleteFunc(served, func(c *rules.Case) bool {
			d := trial.Admit(c.Workload, c.Bare)
			switch {
			case d.PodSecurity != "":
				out.warn(c, "no SCC is written for %s, which Pod Security would refuse all the same. %s Then audit again", c.Workload, c.LevelAdvice())
			case !d.Admitted() && r.cluster.Pinned(&c.Template) != "":
				out.warn(c, "no SCC is written for %s: remove its annotation %s, or set it to %s, and audit again", c.Workload, admission.RequiredSCC, name)
			case !d.Admitted():
				out.warn(c, "no SCC is written for %s: it would be refused all the same", c.Workload)
			}
			return !d.Admitted()
		})
		// Without the workloads that were left out, the SCC may be narrower.
		if len(served) == before {
			return constraints, served
		}
	}
	return nil, nil
}

// sccObject is an SCC as it is written.
type sccObject struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	*scc.Constraints
}

func (r *Result) grant(account manifest.Key, constraints *scc.Constraints, served []*rules.Case) ([]byte, error) {
	names := map[string]bool{}
	for _, c := range served {
		names[c.Kind+" "+c.Name] = true
	}
	comments := []string{fmt.Sprintf("For service account %s/%s: %s", account.Namespace, account.Name, strings.Join(slices.Sorted(maps.Keys(names)), ", "))}
	if account.Name == "default" {
		comments = append(comments, "Every pod without an account of its own gets this one. Better give the workload its own, and emit again.")
	}
	meta := metav1.ObjectMeta{Name: "uidready-scc-" + account.Name, Namespace: account.Namespace}
	if account.Namespace == "default" && r.cluster.Inventory.Namespace == "default" && !r.cluster.Live {
		meta.Namespace = "" // it stood for whichever project the manifests go to
	}
	rbacKind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	object, err := patch.Document(comments, sccObject{
		TypeMeta: metav1.TypeMeta{APIVersion: "security.openshift.io/v1", Kind: "SecurityContextConstraints"},
		Metadata: metav1.ObjectMeta{Name: constraints.Name}, Constraints: constraints,
	})
	if err != nil {
		return nil, err
	}
	role, err := patch.Document(nil, rbacv1.Role{TypeMeta: rbacKind("Role"), ObjectMeta: meta, Rules: []rbacv1.PolicyRule{rbac.UseOf(constraints.Name)}})
	if err != nil {
		return nil, err
	}
	binding, err := patch.Document(nil, rbacv1.RoleBinding{
		TypeMeta: rbacKind("RoleBinding"), ObjectMeta: meta,
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name, Namespace: meta.Namespace}},
	})
	return bytes.Join([][]byte{object, role, binding}, nil), err
}

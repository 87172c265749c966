package rules

import (
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	ignoredSecurityField = report.Rule{Name: "ignored-security-field", Severity: report.Warning, Summary: "A security field stands where the API server ignores it"}
	userNamespaceUID     = report.Rule{Name: "user-namespace-uid", Severity: report.Warning, Summary: "The admitted UID lies outside the pod's user namespace"}
)

func (c *Case) ignoredFields() {
	for _, field := range c.Ignored {
		advice := "Only securityContext, in the pod's spec or in a container, holds these settings."
		if strings.Contains(field.Path, ".securityContext.") {
			advice = "There is no such field: check its spelling and indentation."
		}
		if field.Place != "" {
			advice = fmt.Sprintf("It is spelled %s, and belongs in %s.", field.Spelling, field.Place)
		}
		c.add(report.Finding{
			Rule: ignoredSecurityField.Name, Severity: report.Warning, Location: c.At(field.Line),
			Message: fmt.Sprintf("%s was not checked: the API server ignores it in that place", field.Path),
			Advice:  advice + " Helm drops an unknown field with a warning, and kubectl refuses it.",
		})
	}
}

// mappedIDs is the size of a pod's user namespace.
const mappedIDs = 65536

func (c *Case) userNamespace() {
	spec := &c.Pod.Spec
	if ptr.Deref(spec.HostUsers, true) || !c.Decision.Admitted() {
		return
	}
	for _, container := range scc.Containers(spec) {
		if uid := ptr.Deref(scc.Effective(spec, container).RunAsUser, 0); uid >= mappedIDs {
			c.add(report.Finding{
				Rule: userNamespaceUID.Name, Severity: report.Warning, Location: c.Locate("hostUsers"),
				Message: fmt.Sprintf("the pod is admitted with UID %d, which its user namespace of %d IDs does not hold, so it is unlikely to start", uid, mappedIDs),
				Advice:  "Annotate the pod with openshift.io/required-scc: restricted-v3 and set runAsGroup: 0, or remove hostUsers: false.",
			})
			return
		}
	}
}

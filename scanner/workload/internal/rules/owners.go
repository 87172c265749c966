package rules

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/rbac"
)

var ownerReferenceRBAC = report.Rule{Name: "owner-reference-rbac", Severity: report.Info, Summary: "A controller's role may be too narrow to set owner references"}

// ownable are what controllers commonly make on behalf of another object.
var ownable = []string{"*", "pods", "services", "configmaps", "secrets", "persistentvolumeclaims", "serviceaccounts", "endpointslices",
	"deployments", "statefulsets", "daemonsets", "replicasets", "jobs", "cronjobs", "ingresses"}

// rights are all that a service account holds.
type rights []rbac.Grant

func (r rights) may(verb, group, resource string, names []string) bool {
	request := rbacv1.PolicyRule{Verbs: []string{verb}, APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names}
	return slices.ContainsFunc(r, func(grant rbac.Grant) bool { return grant.Allows(request) })
}

// ownerReferences guesses from an account's roles which calls OwnerReferencesPermissionEnforcement will refuse.
func (c *Case) ownerReferences() {
	held := rights(c.Cluster.Authorizer.Grants(c.Namespace, rbac.Account(c.Namespace, c.ServiceAccount())))
	own := slices.DeleteFunc(slices.Clone(held), func(grant rbac.Grant) bool { return grant.Role == nil || grant.Subject.Group })
	creates := slices.ContainsFunc(own, func(grant rbac.Grant) bool { return slices.ContainsFunc(grant.Role.Rules, createsOwnable) })
	for _, grant := range own {
		role := grant.Role
		add := func(problem, advice string) {
			c.add(report.Finding{
				Rule: ownerReferenceRBAC.Name, Severity: report.Info, Location: role.Location, Advice: advice,
				Message:  fmt.Sprintf("%s %s %s", role.Kind, role.Name, problem),
				Evidence: quote(grant.Binding.Location, "%s %s gives it to %s", grant.Binding.Kind, grant.Binding.Name, c.ServiceAccount()),
			})
		}
		var owners []string
		for _, rule := range role.Rules {
			const leaseGroup = "coordination.k8s.io"
			if changes(rule) && has(rule.APIGroups, leaseGroup) && has(rule.Resources, "leases") && !held.may("delete", leaseGroup, "leases", rule.ResourceNames) {
				add("may change leases but not delete them, so setting an owner on an existing lease would be refused",
					`If the log says "cannot set an ownerRef on a resource you can't delete", add the verb delete on leases.`)
			}
			if creates && changes(rule) {
				owners = append(owners, held.lackingFinalizers(rule)...)
			}
		}
		if len(owners) > 0 {
			slices.Sort(owners)
			add("lacks update on "+strings.Join(slices.Compact(owners), ", ")+", so making objects that these own may be refused",
				`If the log says "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on", add that right.`)
		}
	}
}

// lackingFinalizers names the missing subresource of each kind that a rule lets a controller reconcile:
// one whose status it writes, or a custom resource that it watches and changes.
func (r rights) lackingFinalizers(rule rbacv1.PolicyRule) (missing []string) {
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			owner, status := strings.CutSuffix(resource, "/status")
			reconciled := status || manifest.IsCustomGroup(group) && !strings.Contains(owner, "/") && has(rule.Verbs, "watch")
			if reconciled && !r.may("update", group, owner+"/finalizers", rule.ResourceNames) {
				missing = append(missing, owner+"/finalizers")
			}
		}
	}
	return missing
}

func has(list []string, item string) bool {
	return slices.Contains(list, item) || slices.Contains(list, "*")
}

func changes(rule rbacv1.PolicyRule) bool {
	return has(rule.Verbs, "update") || has(rule.Verbs, "patch")
}

func createsOwnable(rule rbacv1.PolicyRule) bool {
	return has(rule.Verbs, "create") && slices.ContainsFunc(rule.Resources, func(resource string) bool { return slices.Contains(ownable, resource) })
}

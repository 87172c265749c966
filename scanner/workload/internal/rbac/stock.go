package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// SCCRolePrefix begins the name of the stock ClusterRole that grants an SCC.
const SCCRolePrefix = "system:openshift:scc:"

// Stock returns the roles and bindings of a fresh cluster, as far as they bear on SCCs.
func Stock(release scc.Release) (map[manifest.Key]*manifest.Role, map[manifest.Key]*manifest.Binding) {
	roles := map[manifest.Key]*manifest.Role{}
	add := func(name string, rules ...rbacv1.PolicyRule) *manifest.Role {
		role := &manifest.Role{}
		role.Kind, role.Name, role.Rules = "ClusterRole", name, rules
		roles[manifest.Key{Name: name}] = role
		return role
	}
	all := []string{"*"}
	add("cluster-admin", rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: all})
	for _, c := range scc.Stock(release) {
		add(SCCRolePrefix+c.Name, UseOf(c.Name))
	}
	// These grant no SCC themselves, but a chart can add one to them by a label.
	var wider map[string]string
	for _, name := range []string{"admin", "edit", "view"} {
		role, label := add(name), map[string]string{"rbac.authorization.k8s.io/aggregate-to-" + name: "true"}
		role.AggregationRule = &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: label}}}
		role.Labels, wider = wider, label
	}

	bindings := map[manifest.Key]*manifest.Binding{}
	for _, name := range scc.GrantedToAll(release) {
		binding := &manifest.Binding{}
		binding.Kind, binding.Name = "ClusterRoleBinding", SCCRolePrefix+name
		binding.RoleRef = rbacv1.RoleRef{Kind: "ClusterRole", Name: binding.Name}
		binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: Authenticated}}
		bindings[manifest.Key{Name: binding.Name}] = binding
	}
	return roles, bindings
}

// Package rbac answers what roles and bindings allow an account to do.
package rbac

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/uidready/uidready/scanner/workload/internal/manifest"
)

// Subject is a user or a group.
type Subject struct {
	Group bool
	Name  string
}

// The groups that every service account is in.
const (
	Authenticated   = "system:authenticated"
	ServiceAccounts = "system:serviceaccounts"
)

// Account returns the user that a service account is, followed by its groups.
func Account(namespace, name string) []Subject {
	return []Subject{
		{Name: accountUser(namespace, name)},
		{Group: true, Name: ServiceAccounts + ":" + namespace},
		{Group: true, Name: ServiceAccounts},
		{Group: true, Name: Authenticated},
	}
}

func accountUser(namespace, name string) string {
	return "system:serviceaccount:" + namespace + ":" + name
}

// Grant is a role that a binding gives to a subject.
type Grant struct {
	Subject Subject
	Binding *manifest.Binding
	// Role is nil when it is not known.
	Role *manifest.Role

	uses *sccRights // shared by all grants of the role
}

// Authorizer holds the grants by the namespace in which they count, "" being all.
type Authorizer struct {
	grants map[scope][]Grant
	// namesakes has, by the bare name of a service account, a binding that gives an SCC to one of that name.
	namesakes map[string]Namesake
}

// Namesake is a service account, of whichever namespace, that a binding lets use an SCC.
type Namesake struct {
	Namespace string
	Binding   *manifest.Binding
}

// NamesakeOf returns the zero value if no binding names such an account with its namespace.
func (a *Authorizer) NamesakeOf(account string) Namesake { return a.namesakes[account] }

type scope struct {
	namespace string
	subject   Subject
}

// New indexes roles and bindings.
func New(roles map[manifest.Key]*manifest.Role, bindings map[manifest.Key]*manifest.Binding) *Authorizer {
	a := &Authorizer{grants: map[scope][]Grant{}, namesakes: map[string]Namesake{}}
	roles = aggregate(roles)
	uses := map[*manifest.Role]*sccRights{}
	for _, key := range slices.SortedFunc(maps.Keys(bindings), byKey) {
		binding := bindings[key]
		role := roles[manifest.Key{Name: binding.RoleRef.Name}]
		if binding.RoleRef.Kind != "ClusterRole" {
			if role = nil; key.Namespace != "" {
				role = roles[manifest.Key{Namespace: key.Namespace, Name: binding.RoleRef.Name}]
			}
		}
		if uses[role] == nil {
			uses[role] = sccRightsOf(role)
		}
		for _, listed := range binding.Subjects {
			subject := Subject{Group: listed.Kind == rbacv1.GroupKind, Name: listed.Name}
			if listed.Kind == rbacv1.ServiceAccountKind {
				subject.Name = accountUser(cmp.Or(listed.Namespace, key.Namespace), listed.Name)
				if listed.Namespace != "" && (uses[role].all || len(uses[role].names) > 0) {
					a.namesakes[listed.Name] = Namesake{listed.Namespace, binding}
				}
			}
			where := scope{key.Namespace, subject}
			a.grants[where] = append(a.grants[where], Grant{Subject: subject, Binding: binding, Role: role, uses: uses[role]})
		}
	}
	return a
}

func byKey(a, b manifest.Key) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

// Grants lists what the subjects hold in a namespace, in the order of the subjects.
func (a *Authorizer) Grants(namespace string, subjects []Subject) []Grant {
	var grants []Grant
	for _, subject := range subjects {
		grants = append(grants, a.grants[scope{namespace, subject}]...)
		grants = append(grants, a.grants[scope{"", subject}]...)
	}
	return grants
}

// Allows reports whether the role permits everything that request does.
func (g Grant) Allows(request rbacv1.PolicyRule) bool {
	if g.Role == nil {
		return false
	}
	covered, _ := validation.Covers(g.Role.Rules, []rbacv1.PolicyRule{request})
	return covered
}

// sccRights are the SCCs that a role lets its holder use. They are asked for once per pod and SCC.
type sccRights struct {
	all   bool
	names []string
}

func sccRightsOf(role *manifest.Role) *sccRights {
	rights, grant := &sccRights{}, Grant{Role: role}
	if role == nil {
		return rights
	}
	everyOne := UseOf("")
	everyOne.ResourceNames = nil
	rights.all = grant.Allows(everyOne)
	for _, rule := range role.Rules {
		for _, name := range rule.ResourceNames {
			if grant.Allows(UseOf(name)) {
				rights.names = append(rights.names, name)
			}
		}
	}
	return rights
}

// MayUse reports whether the role permits the use of an SCC.
func (g Grant) MayUse(scc string) bool { return g.uses.all || slices.Contains(g.uses.names, scc) }

// GivesMore reports whether the role holds other rights than the use of SCCs, which would go with it.
func (g Grant) GivesMore() bool {
	return g.Role != nil && slices.ContainsFunc(g.Role.Rules, func(rule rbacv1.PolicyRule) bool {
		return !slices.Equal(rule.Resources, UseOf("").Resources)
	})
}

// UseOf is the right to use the named SCC.
func UseOf(scc string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups: []string{"security.openshift.io"}, Resources: []string{"securitycontextconstraints"},
		ResourceNames: []string{scc}, Verbs: []string{"use"},
	}
}

// aggregate gives each aggregating ClusterRole the rules of those that it selects, directly or through others.
func aggregate(roles map[manifest.Key]*manifest.Role) map[manifest.Key]*manifest.Role {
	var clusterRoles []*manifest.Role
	for _, key := range slices.SortedFunc(maps.Keys(roles), byKey) {
		if key.Namespace == "" {
			clusterRoles = append(clusterRoles, roles[key])
		}
	}
	out := maps.Clone(roles)
	for _, role := range clusterRoles {
		if role.AggregationRule == nil {
			continue
		}
		whole := *role
		whole.Rules = nil
		members := []*manifest.Role{role}
		for i := 0; i < len(members); i++ {
			whole.Rules = append(whole.Rules, members[i].Rules...)
			for _, other := range clusterRoles {
				if selects(members[i], other) && !slices.Contains(members, other) {
					members = append(members, other)
				}
			}
		}
		out[manifest.Key{Name: role.Name}] = &whole
	}
	return out
}

func selects(role, other *manifest.Role) bool {
	return role.AggregationRule != nil && slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
		selector, err := metav1.LabelSelectorAsSelector(&s)
		return err == nil && selector.Matches(labels.Set(other.Labels))
	})
}

// Package admission decides, as OpenShift does, whether a workload's pods are created:
// first an SCC that their account may use, then Pod Security.
package admission

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/rbac"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Settings say what the inventory does not.
type Settings struct {
	Release scc.Release
	// UIDs is the range of a namespace that has none.
	UIDs platform.Range
	// Live is set when the inventory is a cluster's, whose namespaces are what they seem.
	Live bool
}

// Cluster is a fresh cluster with the inventory applied. It is not safe for concurrent use.
type Cluster struct {
	Settings
	Inventory *manifest.Inventory
	// SCCs are in the order of trial, and Stock holds the untouched stock ones from the narrowest.
	SCCs, Stock []*scc.Constraints
	Authorizer  *rbac.Authorizer

	podSecurity policy.Evaluator
	projects    map[string]*Project
}

// New applies an inventory to a fresh cluster.
func New(inv *manifest.Inventory, settings Settings) (*Cluster, error) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), new(api.MajorMinorVersion(1, settings.Release.Kubernetes())))
	if err != nil {
		return nil, fmt.Errorf("set up Pod Security: %w", err)
	}
	c := &Cluster{Settings: settings, Inventory: inv, Stock: scc.Stock(settings.Release), podSecurity: evaluator, projects: map[string]*Project{}}

	// A live OpenShift shows its own stock, and what it lacks was taken away on purpose.
	ownSCCs := settings.Live && inv.SCCs["privileged"] != nil && inv.SCCs["restricted"] != nil
	for _, stock := range c.Stock {
		if inv.SCCs[stock.Name] == nil && !ownSCCs {
			c.SCCs = append(c.SCCs, stock)
		}
	}
	for _, given := range inv.SCCs {
		c.SCCs = append(c.SCCs, &given.Constraints)
	}
	slices.SortFunc(c.SCCs, scc.ByPriority)

	roles, bindings := rbac.Stock(settings.Release)
	listedAll := inv.Bindings[manifest.Key{Name: "cluster-admin"}] != nil
	if ownSCCs && listedAll && inv.Roles[manifest.Key{Name: rbac.SCCRolePrefix + "privileged"}] != nil {
		clear(bindings)
	}
	maps.Copy(roles, inv.Roles)
	maps.Copy(bindings, inv.Bindings)
	c.Authorizer = rbac.New(roles, bindings)
	return c, nil
}

// Granting returns the cluster as it would be if one account could use one more SCC.
func (c *Cluster) Granting(constraints *scc.Constraints, account manifest.Key) *Cluster {
	granted := *constraints
	granted.Users = []string{rbac.Account(account.Namespace, account.Name)[0].Name}
	granted.SetDefaults()
	trial := *c
	trial.SCCs = append(slices.DeleteFunc(slices.Clone(c.SCCs), func(old *scc.Constraints) bool { return old.Name == granted.Name }), &granted)
	slices.SortFunc(trial.SCCs, scc.ByPriority)
	return &trial
}

// Named returns the SCC of that name in a list, or nil.
func Named(list []*scc.Constraints, name string) *scc.Constraints {
	if i := slices.IndexFunc(list, func(c *scc.Constraints) bool { return c.Name == name }); i >= 0 {
		return list[i]
	}
	return nil
}

// controllers are the accounts in kube-system that create each kind's pods. Their rights count beside the pod's own.
var controllers = map[string]string{
	"Deployment": "replicaset-controller", "ReplicaSet": "replicaset-controller",
	"StatefulSet": "statefulset-controller", "DaemonSet": "daemon-set-controller",
	"Job": "job-controller", "CronJob": "job-controller",
	"ReplicationController": "replication-controller", "DeploymentConfig": "replication-controller",
}

// Access is what a workload's pods are entitled to.
type Access struct {
	subjects []rbac.Subject
	// Grants are the roles that count for the pods.
	Grants []rbac.Grant
}

// AccessOf gathers the rights of a workload's service account and of its controller. Who creates a bare Pod is not known.
func (c *Cluster) AccessOf(w *manifest.Workload) Access {
	subjects := rbac.Account(w.Namespace, w.ServiceAccount())
	if controller, ok := controllers[w.Kind]; ok {
		subjects = append(subjects, rbac.Account("kube-system", controller)[:2]...)
	}
	return Access{subjects: subjects, Grants: c.Authorizer.Grants(w.Namespace, subjects)}
}

// To lists the ways in which an SCC may be used. One without a Binding is an entry in the SCC's own users or groups.
func (a Access) To(constraints *scc.Constraints) []rbac.Grant {
	var ways []rbac.Grant
	for _, subject := range a.subjects {
		listed := constraints.Users
		if subject.Group {
			listed = constraints.Groups
		}
		if slices.Contains(listed, subject.Name) {
			ways = append(ways, rbac.Grant{Subject: subject})
		}
	}
	for _, grant := range a.Grants {
		if grant.MayUse(constraints.Name) {
			ways = append(ways, grant)
		}
	}
	return ways
}

package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/rbac"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	broadGrant      = report.Rule{Name: "broad-scc-grant", Severity: report.Warning, Summary: "An SCC is granted where less would do, or to many accounts at once"}
	changedStockSCC = report.Rule{Name: "changed-stock-scc", Severity: report.Warning, Summary: "A stock SCC differs from the one that OpenShift ships"}
)

// powerful are the stock SCCs that allow root or the node's files, the widest first.
var powerful = []string{"privileged", "hostaccess", "hostmount-anyuid-v2", "hostmount-anyuid", "anyuid"}

func (c *Case) grants() {
	if c.Project.Exempt {
		return
	}
	access := c.Cluster.AccessOf(c.Workload)
	c.moreThanNeeded()
	seen := map[rbac.Subject]bool{}
	for _, constraints := range slices.Backward(c.Cluster.SCCs) {
		if strings.HasPrefix(constraints.Name, "restricted") && admission.Named(c.Cluster.Stock, constraints.Name) != nil {
			continue
		}
		for _, way := range access.To(constraints) {
			if whom := c.manyAccounts(way.Subject); whom != "" && !seen[way.Subject] {
				seen[way.Subject] = true
				c.addGrant(constraints, way, report.Warning, fmt.Sprintf("SCC %s is granted to %s", constraints.Name, whom),
					"Give the workload a service account of its own, and grant the SCC to that account alone.")
			}
		}
	}
}

// widestGrant returns the widest SCC that the account may use and does not need for admission, and how it comes by it.
func (c *Case) widestGrant() (*scc.Constraints, rbac.Grant) {
	least, access := admission.Named(c.Cluster.Stock, c.Least), c.Cluster.AccessOf(c.Workload)
	for _, name := range powerful {
		stock, actual := admission.Named(c.Cluster.Stock, name), admission.Named(c.Cluster.SCCs, name)
		if c.Project.Exempt || stock == nil || actual == nil || stock.Score() <= least.Score() {
			continue
		}
		if ways := access.To(actual); len(ways) > 0 {
			return actual, ways[0]
		}
	}
	return nil, rbac.Grant{}
}

// RunsByGrant reports whether the pod is admitted by an SCC that it may not need. Only its images can tell.
func (c *Case) RunsByGrant() bool {
	granted, _ := c.widestGrant()
	return granted != nil && c.admittedAboveLeast()
}

func (c *Case) admittedAboveLeast() bool { return c.Decision.Admitted() && c.Decision.SCC != c.Least }

func (c *Case) moreThanNeeded() {
	granted, way := c.widestGrant()
	if granted == nil {
		return
	}
	mayUse := fmt.Sprintf("service account %s may use SCC %s, where %s ", c.ServiceAccount(), granted.Name, c.Least)
	advice := "take the grant away"
	if way.GivesMore() {
		advice = fmt.Sprintf("narrow %s %s, so that it no longer allows the verb use on this SCC", way.Binding.RoleRef.Kind, way.Binding.RoleRef.Name)
	}
	if slices.Contains(scc.GrantedToAll(c.Cluster.Release), c.Least) || c.Least == c.Cluster.Release.Default() {
		advice += ": every account may use " + c.Least + "."
	} else {
		advice += ", and grant " + c.Least + " in its place."
	}
	advice += " " + c.dropEmptyLabel() + "If another workload of this account needs more, give each an account of its own."

	without := c.Images // the grant changes nothing for a pod that it does not admit
	if c.admittedAboveLeast() {
		without = c.Without
	}
	failing := slices.IndexFunc(without, func(r ImageResult) bool { return r.Verdict == report.NotReady })
	unsure := len(without) == 0 || slices.ContainsFunc(without, func(r ImageResult) bool { return r.Verdict != report.Ready })
	switch claims := patch.ClaimsChangingHands(c.Workload, c.LeastPod); {
	case failing >= 0:
		c.addGrant(granted, way, report.Info, mayUse+"admits the pod, but the image of container "+without[failing].User.Container+" fails there",
			"Keep the grant until the image is repaired. To see why it fails, audit without the grant.")
	case unsure && c.admittedAboveLeast():
		c.addGrant(granted, way, report.Warning, mayUse+"admits the pod; whether its images run there is not known",
			"Verify the images without the grant. Only if they pass, "+advice)
	case len(claims) > 0 && c.admittedAboveLeast():
		c.addGrant(granted, way, report.Warning, mayUse+"would do once claim "+claims[0].Claim+" belongs to the assigned UID",
			"First "+c.reownAdvice(claims[0])+". Then "+advice)
	default:
		c.addGrant(granted, way, report.Warning, mayUse+"would do", strings.ToUpper(advice[:1])+advice[1:])
	}
}

// manyAccounts describes a subject that stands for more than one workload.
func (c *Case) manyAccounts(subject rbac.Subject) string {
	switch subject.Name {
	case rbac.Authenticated:
		return "every user and service account"
	case rbac.ServiceAccounts:
		return "all service accounts"
	case rbac.ServiceAccounts + ":" + c.Namespace:
		return "all service accounts of " + c.Namespace
	case rbac.Account(c.Namespace, "default")[0].Name:
		return "the default service account, which every pod without its own gets"
	}
	return ""
}

func (c *Case) addGrant(constraints *scc.Constraints, way rbac.Grant, severity report.Severity, message, advice string) {
	finding := report.Finding{Rule: broadGrant.Name, Severity: severity, Message: message, Advice: advice}
	if b := way.Binding; b != nil {
		finding.Location = b.Location
		finding.Evidence = quote(b.Location, "%s %s gives %s %s to %s", b.Kind, b.Name, b.RoleRef.Kind, b.RoleRef.Name, way.Subject.Name)
	} else {
		if given := c.Cluster.Inventory.SCCs[constraints.Name]; given != nil {
			finding.Location = given.Location
		}
		finding.Evidence = quote(finding.Location, "SCC %s lists %s", constraints.Name, way.Subject.Name)
	}
	c.add(finding)
}

// StockChange describes how the input's SCC of that name departs from the stock one; nil if it does not.
func StockChange(cluster *admission.Cluster, name string) *report.Finding {
	given, stock := cluster.Inventory.SCCs[name], admission.Named(cluster.Stock, name)
	if given == nil || stock == nil {
		return nil
	}
	fields := scc.Differences(&given.Constraints, stock)
	if len(fields) == 0 {
		return nil
	}
	return &report.Finding{
		Rule: changedStockSCC.Name, Severity: report.Warning, Location: given.Location,
		Message: fmt.Sprintf("the stock SCC %s is changed in %s", name, strings.Join(fields, ", ")),
		Advice:  "The change reaches every pod of the cluster that uses it. Leave it as shipped, and grant an SCC of your own through a Role.",
	}
}

func (c *Case) changedStock() {
	for _, attempt := range c.Decision.Attempts {
		if !attempt.Usable {
			continue
		}
		if finding := StockChange(c.Cluster, attempt.SCC); finding != nil {
			c.add(*finding)
		}
	}
}

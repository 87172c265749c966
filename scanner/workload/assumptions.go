package workload

import (
	"fmt"
	"maps"
	"slices"

	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
)

// noteAssumptions says what the answers rest on that the input did not show.
func (r *Result) noteAssumptions(options Options) {
	inv := r.cluster.Inventory
	for _, name := range slices.Sorted(maps.Keys(inv.SCCs)) {
		if change := rules.StockChange(r.cluster, name); change != nil {
			inv.Notice(report.Warning, change.Location, "%s", change.Message)
		}
	}
	if len(r.cases) == 0 {
		if !inv.Incomplete() {
			inv.Notice(report.Warning, nil, "no workload was found, so nothing was audited")
		}
		return
	}
	if options.OpenShift == "" {
		inv.Notice(report.Info, nil, "judged with the stock SCCs of OpenShift %s; name your release with --openshift", r.cluster.Release)
	}

	assumed, exempt := map[string]bool{}, map[string]bool{}
	for _, c := range r.cases {
		switch {
		case c.Project.Exempt:
			exempt[c.Namespace] = true
		case admission.IsWindows(c.Pod):
			inv.Notice(report.Info, c.Location, "%s runs on Windows, so no SCC applies and its images are not scanned", c.Workload)
		case c.Project.Assumed:
			assumed[c.Namespace] = true
		}
	}
	if !r.cluster.Live && slices.ContainsFunc(r.cases, func(c *rules.Case) bool { return c.Namespace == "default" && !c.Project.Exempt }) {
		inv.Notice(report.Info, nil, "workloads with no namespace, or in default, are judged as in an ordinary project, "+
			"although SCCs do not apply in default itself; name the project with -n, and to Helm too")
	}
	if len(exempt) > 0 {
		inv.Notice(report.Info, nil, "SCCs are not applied in %s, so pods there run as their manifest and image say", someOf(exempt))
	}
	if len(assumed) > 0 {
		uids := fmt.Sprintf("the UID range %d-%d", r.cluster.UIDs.Min, r.cluster.UIDs.Max)
		if options.UIDRange == "" {
			uids += " and the MCS level are made up; give the real range with --uid-range"
		} else {
			uids += " is assumed and the MCS level is made up"
		}
		inv.Notice(report.Info, nil, "no SCC annotations are known for %s, so %s", someOf(assumed), uids)
	}
}

func someOf(namespaces map[string]bool) string {
	const most = 5
	names := slices.Sorted(maps.Keys(namespaces))
	if len(names) == 1 {
		return "namespace " + names[0]
	}
	return "namespaces " + shorten.List(names, most)
}

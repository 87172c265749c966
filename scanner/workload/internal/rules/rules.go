// Package rules turns a workload's admission into findings: why it is rejected, and what is admitted and still goes wrong.
// A rule is declared beside its check, listed in this file, and has a page in docs.
package rules

import (
	"embed"

	"github.com/uidready/uidready/scanner/report"
)

//go:embed docs/*.md
var docs embed.FS

// List describes the rules, sorted by name.
func List() []report.Rule {
	rules := []report.Rule{
		broadGrant, changedStockSCC, cniHostPath, emptyDirHidesFiles, fsGroupVolumesOnly, ignoredSecurityField,
		meshInitCapabilities, meshProxyUID, ownerReferenceRBAC, podSecurityRejected, rootInitChown, sccRejected,
		labelConflict, policyConflict, sidecarInjection, userNamespaceUID, xtablesLock,
	}
	for i, rule := range rules {
		doc, _ := docs.ReadFile("docs/" + rule.Name + ".md") // a test holds every rule to having one
		rules[i].Doc = string(doc)
	}
	return rules
}

// Check adds the findings that concern one workload alone.
func (c *Case) Check() {
	c.rejection()
	c.ignoredFields()
	c.grants()
	c.changedStock()
	c.userNamespace()
	c.mesh()
	c.rootInit()
	c.fsGroup()
	c.ownerReferences()
}

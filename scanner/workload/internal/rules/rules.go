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
		broadGrant, changedStockSCC, claimUIDChange, cniHostPath, emptyDirHidesFiles, fsGroupVolumesOnly, hostPathSELinux, ignoredSecurityField,
		meshInitCapabilities, meshProxyUID, otherRuntimePath, ownerReferenceRBAC, podSecurityRejected, rootInitChown, sccRejected,
		labelConflict, policyConflict, sidecarInjection, sysctlCommand, userNamespaceUID, xtablesLock,
	}
	for i, rule := range rules {
		doc, _ := docs.ReadFile("docs/" + rule.Name + ".md") // a test holds every rule to having one
		rules[i].Doc = string(doc)
	}
	return rules
}

// Check gives each case its findings, from what is known of it now.
func Check(cases []*Case) {
	for _, c := range cases {
		c.Findings = nil
		c.check()
	}
	seLinuxConflicts(cases)
}

func (c *Case) check() {
	c.rejection()
	c.sysctlCommands()
	c.claimOwners()
	c.ignoredFields()
	c.grants()
	c.changedStock()
	c.userNamespace()
	c.mesh()
	c.hostPaths()
	c.rootInit()
	c.fsGroup()
	c.ownerReferences()
	c.fromImages()
}

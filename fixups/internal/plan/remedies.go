package plan

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/fixups/internal/policy"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// phases orders the remedies. Those of one phase change what the later ones would ask for.
var phases = [][]report.RemedyKind{
	{report.SetHome, report.RestoreTemp, report.CloseAccounts, report.CreatePasswd},
	{report.Grant, report.DropCapability},
	{report.CreateDir, report.CreateFile},
	{report.SetUser},
}

// Advance applies the remedies of the first phase that changes something, those of errors before those of warnings.
// It reports whether there was one; the findings are then out of date.
func (p *Plan) Advance(findings []report.Finding) bool {
	before := p.steps
	for _, severity := range []report.Severity{report.Error, report.Warning} {
		for _, phase := range phases {
			for _, finding := range findings {
				for _, remedy := range finding.Remedies {
					if finding.Severity == severity && slices.Contains(phase, remedy.Kind) {
						p.apply(finding, remedy)
					}
				}
			}
			if p.steps > before {
				return true
			}
		}
	}
	return false
}

func (p *Plan) apply(finding report.Finding, remedy report.Remedy) {
	c := cause{policy.Guessed, finding.Rule}
	if finding.Severity == report.Error {
		c.intent = policy.Known
	}
	want := parseAccess(remedy.Access)
	// A remedy's path is resolved again: a rule's word for it is not enough to open something.
	r := p.Tree.Resolve(remedy.Path)
	switch remedy.Kind {
	case report.Grant:
		if !remedy.Declared || !remedy.Recursive && !want.Has(rootfs.Write) { // Writable has done the rest
			p.sweep(r.Path, want, remedy.Recursive, c)
		}
	case report.CreateDir, report.CreateFile:
		kind := rootfs.Dir
		if remedy.Kind == report.CreateFile {
			kind = rootfs.File
		}
		if r.Node == nil && !remedy.Declared {
			p.provide(r, kind, p.startTestsFor(r.Path, finding.Evidence), c)
		}
	case report.RestoreTemp:
		p.restoreTemp(remedy.Path, c)
	case report.CloseAccounts:
		p.closeAccounts(r.Path, c)
	case report.CreatePasswd:
		p.createPasswd(c)
	case report.DropCapability:
		if c.intent == policy.Known {
			p.dropCapability(r.Path, c)
		}
	case report.SetUser:
		p.numericUser(c)
	case report.SetHome:
		p.setHome(c)
	}
}

func parseAccess(letters string) rootfs.Access {
	var access rootfs.Access
	for letter, bit := range map[rune]rootfs.Access{'r': rootfs.Read, 'w': rootfs.Write, 'x': rootfs.Execute} {
		if strings.ContainsRune(letters, letter) {
			access |= bit
		}
	}
	return access
}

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
	r := p.resolve(remedy.Path)
	switch remedy.Kind {
	case report.Grant:
		if !remedy.Declared || !remedy.Recursive && !want.Has(rootfs.Write) { // Writable has done the rest
			p.open(r, want, remedy, finding, c)
		}
	case report.CreateDir, report.CreateFile:
		kind := rootfs.Dir
		if remedy.Kind == report.CreateFile {
			kind = rootfs.File
		}
		if r.Node == nil && !remedy.Declared {
			p.provide(r, kind, c)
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

func (p *Plan) open(r rootfs.Resolution, want rootfs.Access, remedy report.Remedy, finding report.Finding, c cause) {
	writes := want.Has(rootfs.Write)
	switch {
	case r.Broken:
		p.note(r.Path, brokenWay)
	case writes && !remedy.Recursive && p.isHome(r.Path) && (c.intent == policy.Guessed || p.policy.Write(r.Path, r.Node, c.intent) != nil):
		p.setHome(c)
	case r.Node == nil && writes && want.Has(rootfs.Execute):
		// The runtime would make the directory, as it does a missing WORKDIR, but for root.
		p.provide(r, rootfs.Dir, c)
	case writes && remedy.Name != "" && p.policy.Write(r.Path, r.Node, c.intent) != nil:
		// The directory stays closed, but the one thing that is to be made in it may be there already.
		kind := report.CreateFile
		if strings.HasSuffix(remedy.Name, "/") {
			kind = report.CreateDir
		}
		p.apply(finding, report.Remedy{Kind: kind, Path: join(r.Path, remedy.Name)})
	default:
		p.sweep(r.Path, want, remedy.Recursive, c)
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

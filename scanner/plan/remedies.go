package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
	"github.com/uidready/uidready/scanner/report"
)

// phases orders the remedies. Those of one phase change what the later ones would ask for.
var phases = [][]report.RemedyKind{
	{report.SetHome, report.RestoreTemp, report.CloseAccounts, report.CreatePasswd},
	{report.Grant, report.DropCapability, report.RemovePath},
	{report.CreateDir, report.CreateFile},
	{report.SetUser},
}

// Advance applies the remedies of the first phase that changes something, those of errors before those of warnings.
// It reports whether there was one; the findings are then out of date.
func (p *Plan) Advance(findings []report.Finding) bool {
	before := p.steps
	for _, severity := range []report.Severity{report.Error, report.Warning} {
		if severity == report.Warning && p.beforeGuesses == nil {
			p.beforeGuesses = append([]report.Finding{}, findings...)
		}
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

// For returns the plan that a repair makes for one finding by itself, and why it leaves something of it undone.
func (p *Plan) For(finding report.Finding) (alone *Plan, refusal string) {
	alone = p.anew()
	for _, remedy := range finding.Remedies {
		if remedy.Declared {
			alone.Writable(remedy.Path)
		}
	}
	for range phases {
		if !alone.Advance([]report.Finding{finding}) {
			break
		}
	}
	return alone, alone.refusal
}

func (p *Plan) apply(finding report.Finding, remedy report.Remedy) {
	c := cause{intent: policy.Guessed, reason: finding.Rule, namesDirOnly: finding.Basis != report.Recipe && finding.Basis != report.Observed}
	if finding.Severity == report.Error || finding.Basis == report.Observed {
		c.intent = policy.Known
	}
	if c.intent == policy.Guessed && p.history.NoGuesses && remedy.Kind != report.SetUser {
		p.note(cmp.Or(finding.Path, "/"), "left alone: acting on the warnings would make the start fail")
		return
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
		p.closeAccounts(r.Path, want, c)
	case report.CreatePasswd:
		p.createPasswd(c)
	case report.DropCapability:
		if c.intent == policy.Known {
			p.dropCapability(r.Path, c)
		}
	case report.SetUser:
		p.numericUser(c)
	case report.SetHome:
		if !p.setHome(c) && remedy.Name != "" && c.intent == policy.Known {
			p.makeAhead("/", remedy.Name, finding)
		}
	case report.RemovePath:
		if finding.Basis == report.Literal {
			c.intent = policy.Known // the start may go on without the new file, but it spells the step out
		}
		p.allowReplacing(path.Dir(remedy.Path), c)
	}
}

func (p *Plan) open(r rootfs.Resolution, want rootfs.Access, remedy report.Remedy, finding report.Finding, c cause) {
	writes := want.Has(rootfs.Write)
	switch {
	case r.Broken:
		p.leave(r.Path, brokenWay)
	case writes && !remedy.Recursive && p.policy.IsHome(r.Path):
		p.openHome(r, c)
		if remedy.Name != "" && !p.isWritable(r.Path) {
			p.refusal = ""
			p.makeAhead(r.Path, remedy.Name, finding)
		}
	case writes && !remedy.Recursive && r.Path == p.resolve(p.ownHome()).Path && p.policy.IsSystem(r.Path) && p.homeIsSet():
		p.setHome(c)
	case r.Node == nil && writes && want.Has(rootfs.Execute):
		// The runtime would make the directory, as it does a missing WORKDIR, but for root.
		p.provide(r, rootfs.Dir, c)
	case writes && remedy.Name != "" && p.policy.Write(r.Path, r.Node, c.intent) != nil:
		p.makeAhead(r.Path, remedy.Name, finding)
	default:
		c.addOnly = writes && remedy.Name != "" && !p.policy.IsState(r.Path) && r.Node != nil && holds(policy.Config, r.Path, r.Node)
		p.sweep(r.Path, want, remedy.Recursive, c)
		if writes && remedy.Recursive && p.policy.IsHome(p.policy.HomeOf(r.Path)) {
			p.openCaches(p.policy.HomeOf(r.Path), c.reason)
		}
	}
}

// makeAhead serves a directory that stays closed: the one entry that is to be made in it may be there already.
func (p *Plan) makeAhead(dir, entry string, finding report.Finding) {
	kind := report.CreateFile
	if strings.HasSuffix(entry, "/") {
		kind = report.CreateDir
	}
	p.apply(finding, report.Remedy{Kind: kind, Path: join(dir, entry)})
}

func (p *Plan) isWritable(name string) bool {
	n := p.Tree.Lookup(name)
	return n != nil && policy.RootGroupAccess(n.Entry).Has(rootfs.Write)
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

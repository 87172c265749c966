package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/protect"
	"github.com/uidready/uidready/scanner/report"
)

// isRepairable reports whether a finding has remedies for a repair, and none that it would refuse.
func (p *pass) isRepairable(f *report.Finding) bool {
	isRefused := func(remedy report.Remedy) bool { return p.refusal(remedy) != nil }
	return slices.ContainsFunc(f.Remedies, isAutomatic) && !slices.ContainsFunc(f.Remedies, isRefused)
}

// heedGuards replaces advice that would open a protected place. The remedy stays, for a repair to report its refusal.
func (p *pass) heedGuards(f *report.Finding) {
	for _, remedy := range f.Remedies {
		// A warning on a tree may well be about what lies below a top that stays closed.
		if refusal := p.refusal(remedy); refusal != nil && (refusal.Below || !remedy.Recursive || f.Severity == report.Error) {
			f.Advice = "use a path of the application's own; " + remedy.Path + " must stay closed: " + refusal.Reason
		}
	}
}

// refusal says why a repair would neither apply a remedy nor find a way around it.
func (p *pass) refusal(remedy report.Remedy) *protect.Refusal {
	write := func(name string) *protect.Refusal { return p.Guards().NeededWrite(name, p.Tree.Lookup(name)) }
	switch {
	case remedy.Kind == report.CreateDir || remedy.Kind == report.CreateFile:
		if !remedy.Declared && write(path.Dir(remedy.Path)) == nil {
			return nil // the program can be left to make it
		}
	case remedy.Kind == report.CloseAccounts && remedy.Access != "":
		return &protect.Refusal{Reason: "the start depends on it"}
	case remedy.Kind != report.Grant:
		return nil
	case !strings.Contains(remedy.Access, "w"):
		return p.Guards().Change(remedy.Path, p.Tree.Lookup(remedy.Path))
	case remedy.Name != "" && write(path.Join(remedy.Path, remedy.Name)) == nil:
		return nil // it can be made ahead
	case !remedy.Recursive && remedy.Path == p.Tree.Resolve(p.Env["HOME"]).Path && p.HomeIsSet && p.Guards().IsSystem(remedy.Path):
		return nil // that is no home, so the image gets one
	}
	return write(remedy.Path)
}

// staysReadOnly reports whether write is all that a path withholds, and must go on withholding.
func (p *pass) staysReadOnly(name string, node *rootfs.Node, lost rootfs.Access) bool {
	return lost == rootfs.Write && p.Guards().Write(name, node) != nil
}

package rules

import (
	"cmp"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
)

var passwdEntry = rule{
	name: "passwd-entry", severity: report.Error,
	summary: "The UID gets no entry in /etc/passwd.",
	check:   checkPasswdEntry,
}

func checkPasswdEntry(p *pass) []report.Finding {
	if p.Login != "" {
		return nil
	}
	file := p.Tree.Resolve(platform.PasswdFile)
	base := p.about(file.Path, file.Node)
	// An own user with no name shows that the program does without one.
	base.Basis, base.Advisory = report.Convention, p.Own.Name == "" || p.understood
	base.Severity, base.Message = report.Warning, "the UID has no passwd entry, because "+string(p.NoLoginBecause)
	switch p.NoLoginBecause {
	case platform.PasswdMissing, platform.PasswdEmpty:
		base.Remedies = []report.Remedy{{Kind: report.CreatePasswd, Path: file.Path}}
	case platform.PasswdWritable:
		base.Remedies = []report.Remedy{{Kind: report.CloseAccounts, Path: file.Path}}
	case platform.PasswdUnterminated:
		base.Advice = "RUN echo >> " + shellquote.Join(file.Path)
	default:
		base.Advice = "load nss_wrapper at the start, or run as a UID that the image knows"
	}
	lookups := p.denied(startup.Passwd, func(f *report.Finding, need startup.Record) {
		weighed := *f
		*f = base
		f.Severity, f.Basis, f.Advisory, f.Evidence = weighed.Severity, weighed.Basis, weighed.Advisory, weighed.Evidence
		f.Message = "the process " + cmp.Or(need.Why, "looks up its user") + ", but " + base.Message
	})
	if p.TestsAccount {
		// With an entry the start would take another branch. Only an error justifies that.
		base.Remedies, base.Advice = nil, cmp.Or(base.Advice, "make the start work with the entry that CRI-O adds to a closed "+file.Path)
		for i := range lookups {
			if lookups[i].Severity != report.Error {
				lookups[i].Remedies, lookups[i].Advice = nil, base.Advice
			}
		}
	}
	if p.AddsPasswdEntry {
		base.Severity, base.Message = report.Info, "the start script provides the UID's passwd entry, as "+string(p.NoLoginBecause)
	}
	return append(lookups, base)
}

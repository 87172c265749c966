package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

var unwritablePath = rule{
	name: "unwritable-path", severity: report.Error,
	summary: "A path that the process writes, creates or replaces is closed to it.",
	check: func(p *pass) []report.Finding {
		return append(p.obstructed(p.unwritable,
			startup.Unwritable, startup.UnwritableInside, startup.ParentUnwritable, startup.StickyParent, startup.ReadOnlyFilesystem),
			p.claimsWithoutFSGroup()...)
	},
}

// claimsWithoutFSGroup only warns, since the storage decides: mkfs leaves a root that is closed, and a file server often does not.
func (p *pass) claimsWithoutFSGroup() (findings []report.Finding) {
	if p.HasFSGroup() || p.Identity.UID == 0 || p.Pod.UnderDocker {
		return nil
	}
	for _, mount := range p.Pod.Mounts {
		if mount.Kind == report.MountClaim {
			findings = append(findings, report.Finding{
				Severity: report.Warning, Basis: report.Convention, Path: mount.Path, State: "root:root drwxr-xr-x",
				Message:  fmt.Sprintf("a new claim at %s is not writable for UID %d: the pod has no fsGroup", mount.Path, p.Identity.UID),
				Evidence: []report.Evidence{{Source: "volumeMounts", Text: mount.Path}},
				Advice:   "set securityContext.fsGroup in the pod, since its SCC assigns none",
			})
		}
	}
	return findings
}

func (p *pass) unwritable(f *report.Finding, need startup.Record, obstacle startup.Obstacle) {
	f.Message = f.Path + " is not writable"
	switch temp := pathkind.Temp.Enclosing(need.Path); {
	case obstacle.Kind == startup.ReadOnlyFilesystem:
		p.needsVolume(f, need, obstacle)
	case need.InHome && obstacle.Path == "/" && need.Basis != startup.Declared: // no other HOME serves --writable
		p.needsHome(f, need)
	case obstacle.Kind != startup.StickyParent && temp != "" && (obstacle.Path == temp || p.Tree.Lookup(temp) == nil):
		p.retarget(f, temp)
		f.Message = temp + " is not writable"
		f.Remedies = []report.Remedy{{Kind: report.RestoreTemp, Path: temp}}
	case obstacle.Kind == startup.StickyParent:
		p.retarget(f, need.Path)
		f.Message = fmt.Sprintf("%s cannot be replaced: %s is sticky, and another account owns it", need.Path, obstacle.Path)
		f.Advice = "leave the file out of the image, so that the process makes and owns it"
		f.Remedies = []report.Remedy{{Kind: report.RemovePath, Path: need.Path}}
	case obstacle.Kind == startup.ParentUnwritable:
		p.needsParent(f, need, obstacle)
	case obstacle.Kind == startup.UnwritableInside:
		state := f.State
		p.retarget(f, need.Path)
		f.Message = fmt.Sprintf("%s holds paths that are not writable, such as %s (%s)", need.Path, obstacle.Path, state)
		p.grant(f, "rwx", true)
	case platform.IsAccountFile(p.Tree, obstacle.Path):
		f.Advice = "write there only when the UID has no entry (getent passwd \"$(id -u)\"); CRI-O adds one"
	case obstacle.Node.Type == rootfs.Dir:
		p.grant(f, "rwx", need.Tree)
	default:
		p.grant(f, "rw", false)
	}
	for i := range f.Remedies {
		f.Remedies[i].Declared = need.Basis == startup.Declared
	}
}

// retarget moves a finding to another path.
func (p *pass) retarget(f *report.Finding, name string) {
	moved := p.about(name, p.Tree.Lookup(name))
	f.Path, f.State, f.SetBy = moved.Path, moved.State, moved.SetBy
}

// needsParent handles a path that cannot be made or removed. Making it in advance opens the least,
// but an empty directory of the application's is plainly meant to be filled.
func (p *pass) needsParent(f *report.Finding, need startup.Record, parent startup.Obstacle) {
	direct := path.Dir(need.Path) == parent.Path
	mount := p.MountAt(parent.Path)
	inParent := need.Fresh || need.Op == startup.Replace ||
		need.Basis != startup.Declared && !pathkind.IsShared(parent.Path) && (!holdsFiles(parent.Node) || !need.Dir && !pathkind.IsPidOrLog(need.Path))
	if direct && inParent || mount != nil && !mount.FromImage {
		f.Message = parent.Path + " is not writable"
		p.grant(f, "rwx", false)
		if len(f.Remedies) == 1 && !need.Fresh && need.Op != startup.Replace {
			if f.Remedies[0].Name = path.Base(need.Path); need.Dir {
				f.Remedies[0].Name += "/"
			}
		}
		if pathkind.IsShared(parent.Path) {
			f.Path, f.Message = need.Path, fmt.Sprintf("%s cannot be made or replaced in %s", need.Path, parent.Path)
		}
		return
	}
	target, kind := need.Path, report.CreateDir
	switch {
	case !direct && (!need.Dir || need.Fresh):
		target = path.Dir(need.Path)
	case !need.Dir:
		kind = report.CreateFile
	}
	f.Message = fmt.Sprintf("%s is missing and cannot be made in %s", target, parent.Path)
	f.Path, f.State = target, fmt.Sprintf("missing; %s is %s", parent.Path, f.State)
	f.Remedies = []report.Remedy{{Kind: kind, Path: target}}
}

func (p *pass) needsHome(f *report.Finding, need startup.Record) {
	f.Message = "HOME is /, which is not writable"
	top, _, _ := strings.Cut(need.Path[1:], "/")
	if f.Path = "/" + top; top != "" {
		f.Message = f.Path + " cannot be made: " + f.Message
	}
	f.Remedies = []report.Remedy{p.homeRemedy()}
	if !need.Fresh || f.Path != need.Path {
		if f.Remedies[0].Name = f.Path[1:]; f.Path != "/" && (need.Dir || f.Path != need.Path) {
			f.Remedies[0].Name += "/"
		}
	}
}

func (p *pass) homeRemedy() report.Remedy {
	remedy := report.Remedy{Kind: report.SetHome}
	if home := p.Tree.Resolve(p.Own.Home); home.Path != "/" && home.Node.IsDir() {
		remedy.Path = home.Path
	}
	return remedy
}

func (p *pass) needsVolume(f *report.Finding, need startup.Record, obstacle startup.Obstacle) {
	if mount := p.MountAt(need.Path); mount != nil {
		f.Message = fmt.Sprintf("%s is not writable: %s is mounted read-only", need.Path, mount.Path)
		f.Advice = "write a copy elsewhere, or mount a writable volume at " + mount.Path
		return
	}
	dir := need.Path
	if isDir := need.Dir || obstacle.Node.IsDir(); !isDir || need.Op == startup.Replace {
		dir = path.Dir(dir)
	}
	if temp := pathkind.Temp.Enclosing(dir); temp != "" {
		dir = temp
	}
	p.retarget(f, dir)
	f.Message = dir + " is not writable: the root file system is read-only"
	if f.Advice = "write to a directory that a volume covers"; dir != "/" {
		f.Advice = "mount a volume at " + dir
		f.Remedies = []report.Remedy{{Kind: report.PodVolume, Path: dir}}
	}
}

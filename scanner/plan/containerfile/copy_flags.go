package containerfile

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/provenance"
)

// setCopyFlags makes with --chown and --chmod the edits for which those do exactly, and returns the others.
func (p *Patch) setCopyFlags(edits []plan.Edit) []plan.Edit {
	for i, step := range p.build.Steps {
		if step.Keyword != "COPY" || step.Stage != p.build.Target() || step.Line < step.Stage.From.Line || step.Layer == rootfs.NoLayer || step.Ambiguous {
			continue
		}
		copied := p.copiedBy(step)
		isCopied := func(edit plan.Edit) bool { return copied[edit.Path] }
		if !slices.ContainsFunc(edits, isCopied) || slices.ContainsFunc(p.build.Steps[i+1:], func(later *provenance.Step) bool { return p.mayUndo(later, step, copied) }) {
			continue
		}
		changesContent := func(edit plan.Edit) bool {
			return isCopied(edit) && (replaces(edit) || edit.File != nil || edit.Text != "")
		}
		if flags := p.flagsFor(step, copied); !slices.ContainsFunc(edits, changesContent) && p.setFlags(step, flags) {
			edits = slices.DeleteFunc(edits, isCopied)
		}
	}
	return edits
}

// copiedBy returns the paths that the flags of a COPY act on, or nothing if the image does not tell them all.
func (p *Patch) copiedBy(step *provenance.Step) map[string]bool {
	copied := map[string]bool{}
	if p.build.SharesLayer(step) {
		files, all := p.build.CopiedFiles(step)
		for _, name := range files {
			copied[name] = true
		}
		if !all {
			return nil
		}
		return copied
	}
	destination := p.build.Destination(step)
	for name, entry := range p.build.Headers(step.Layer) {
		switch inside := rootfs.Within(name, destination); {
		case entry.Type != rootfs.Dir && !inside:
			return nil // the build had an argument that we do not know
		case entry.Type != rootfs.Dir || inside && name != destination:
			copied[name] = true
		case rootfs.Within(destination, name) && p.build.OriginOf(name).Step == step:
			copied[name] = true // the flags reach a directory on the way only if the COPY made it
		}
	}
	return copied
}

// movesOrSets matches the commands that change an owner or a mode, or carry one to another place.
var movesOrSets = regexp.MustCompile(`\b(ch(own|grp|mod)|cp|mv|ln|tar|rsync|fix-permissions)\b`)

// mayUndo reports whether a later step may undo the flags of a COPY, or spread what they open.
func (p *Patch) mayUndo(later, step *provenance.Step, copied map[string]bool) bool {
	switch {
	case !later.WritesFiles():
		return false
	case later.Keyword == "RUN":
		tops, all := p.build.CopiedFiles(step)
		if !all {
			tops = []string{p.build.Destination(step)}
		}
		return slices.ContainsFunc(tops, func(name string) bool {
			return later.Layer == step.Layer && p.build.MayTouch(later, name) || movesOrSets.MatchString(later.Script()) && p.build.Names(later, name)
		})
	case later.Layer != step.Layer:
		return false // flagsFor sees what a later layer holds
	}
	files, all := p.build.CopiedFiles(later)
	return !all || slices.ContainsFunc(files, func(name string) bool { return copied[name] })
}

// flagsFor returns the --chown and the --chmod that give all the copied paths what the plan gives them, if there are any.
func (p *Patch) flagsFor(step *provenance.Step, copied map[string]bool) (flags []string) {
	var owner *rootfs.Node
	var regroups, remodes, mixedOwners bool
	for name := range copied {
		old, now := p.build.Image.Tree.Lookup(name), p.plan.Tree.Lookup(name)
		if old == nil || now == nil || old.Layer != step.Layer || old.UID != now.UID || len(old.Xattrs) > 0 || old.Type == rootfs.File && now.Mode > 0o777 {
			return nil
		}
		if now.Type == rootfs.Symlink {
			continue
		}
		owner = cmp.Or(owner, now)
		// A path that the plan leaves alone may change its group, if that is worth no more than being anybody.
		mixedOwners = mixedOwners || now.UID != owner.UID || now.GID != 0 && now.Mode>>3&7 != now.Mode&7
		regroups, remodes = regroups || old.GID != now.GID, remodes || old.Mode != now.Mode
	}
	written, hasOwner := step.Flag("chown")
	_, links := step.Flag("link")
	// A new --chown would also take the directories that the COPY makes, which only a layer of its own shows.
	if regroups && (mixedOwners || !hasOwner && (links || p.build.SharesLayer(step))) {
		return nil
	}
	mode, suits := p.modeFor(step, copied)
	if remodes && !suits {
		return nil
	}
	if regroups {
		user, _, _ := strings.Cut(written, ":")
		if strings.Contains(user, "${") && !strings.Contains(user, "}") { // the colon of ${NAME:-default}
			user = ""
		}
		flags = append(flags, "--chown="+cmp.Or(user, fmt.Sprint(owner.UID))+":0")
	}
	if remodes {
		flags = append(flags, fmt.Sprintf("--chmod=%o", mode))
	}
	return flags
}

// modeFor returns the one mode that the plan gives the files of a COPY, if --chmod can set it and nothing else.
// That flag makes no difference between a file and a directory, so it suits only files that the COPY names.
func (p *Patch) modeFor(step *provenance.Step, copied map[string]bool) (mode uint32, suits bool) {
	files, allNamed := p.build.CopiedFiles(step)
	if !allNamed || p.build.Builder == provenance.Classic || slices.ContainsFunc(files, func(name string) bool { return !copied[name] }) {
		return 0, false
	}
	for name := range copied {
		if now := p.plan.Tree.Lookup(name); !slices.Contains(files, name) && (now.Type != rootfs.Dir || now.Mode != p.build.Image.Tree.Lookup(name).Mode) {
			return 0, false
		}
	}
	// Some releases of BuildKit also apply it to a directory that the COPY makes. Only a --chmod that is there shows that this builder does not.
	_, hasMode := step.Flag("chmod")
	if dir := path.Dir(files[0]); p.build.OriginOf(dir).Step == step && (!hasMode || p.build.Image.Tree.Lookup(dir).Mode == p.build.Image.Tree.Lookup(files[0]).Mode) {
		return 0, false
	}
	mode = p.plan.Tree.Lookup(files[0]).Mode
	return mode, !slices.ContainsFunc(files, func(name string) bool { return p.plan.Tree.Lookup(name).Mode != mode })
}

var copyKeyword = regexp.MustCompile(`(?i)^(\s*copy\b(?:[ \t]+--[\w-]+(?:=[^\s"'\\` + "`" + `]+)?)*)([ \t])`)

// setFlags writes flags into a COPY, over those of the same name. It changes nothing unless it can set them all.
func (p *Patch) setFlags(step *provenance.Step, flags []string) bool {
	before := slices.Clone(p.lines)
	for _, flag := range flags {
		name, _, _ := strings.Cut(flag[2:], "=")
		change := func(line string) string {
			if at := copyKeyword.FindStringSubmatchIndex(line); at != nil {
				return line[:at[3]] + " " + flag + line[at[3]:]
			}
			return line
		}
		if value, set := step.Flag(name); set {
			change = func(line string) string { return strings.Replace(line, "--"+name+"="+value, flag, 1) }
		}
		if !p.rewrite(step.Instruction, change) {
			p.lines = before
			return false
		}
	}
	return len(flags) > 0
}

package containerfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/provenance"
)

const runComment = "# OpenShift runs the image as an arbitrary UID in group 0."

// placedRun is the RUN of a patch and its place.
type placedRun struct {
	edits []plan.Edit
	// at is the index of the step that it goes before.
	at int
	// moved are the VOLUME steps that have to go after it.
	moved []*provenance.Step
}

// place chooses where the RUN goes. It returns the edits that no RUN can make: in an image without a shell,
// or after a VOLUME that cannot come later.
func (p *Patch) place(edits []plan.Edit) (run placedRun, copied []plan.Edit) {
	if !newScript(p.plan.Tree, edits, p.escape).runsIn(p.build.Image.Tree, p.searchPath()) || p.hasOtherShell() {
		return run, edits
	}
	run.edits, copied = p.splitAt(p.build.BaseVolumes(), edits)
	steps := p.build.Steps
	run.at = p.afterLast(func(step *provenance.Step) bool { return step.WritesFiles() || p.makesDirFor(step, run.edits) })
	isInTheWay := func(step *provenance.Step) bool {
		return step.Keyword == "VOLUME" && slices.ContainsFunc(run.edits, func(edit plan.Edit) bool { return p.hinder(step.Paths, edit) })
	}
	switch first := slices.IndexFunc(steps[:run.at], isInTheWay); {
	case first < 0:
		// Just before a USER, the RUN needs no way back to the user that the stage had.
		next := slices.IndexFunc(steps[run.at:], func(step *provenance.Step) bool { return step.Keyword == "USER" || step.Keyword == "VOLUME" })
		if next > 0 && steps[run.at+next].Keyword == "USER" && !p.isRootAt(run.at) {
			run.at += next
		}
	case p.canRunAt(first, run.edits):
		run.at = first
	default:
		for i, step := range steps[:run.at] {
			if !isInTheWay(step) {
				continue
			}
			if p.canMove(i, run.at) {
				run.moved = append(run.moved, step)
				continue
			}
			var below []plan.Edit
			run.edits, below = p.splitAt(step.Paths, run.edits)
			copied = append(copied, below...)
		}
	}
	slices.SortFunc(copied, func(a, b plan.Edit) int { return strings.Compare(a.Path, b.Path) })
	return run, copied
}

var posixShell = regexp.MustCompile(`(^|[/ ])(a|ba|da|k|z)?sh( |$)`)

// hasOtherShell reports whether the last SHELL hands a RUN to a program of another language.
func (p *Patch) hasOtherShell() bool {
	shell := p.build.Last("SHELL")
	return shell != nil && !posixShell.MatchString(strings.Join(shell.Args, " "))
}

func (p *Patch) searchPath() []string {
	value := platform.DefaultPath
	for _, pair := range p.build.Image.Config.Env {
		if set, found := strings.CutPrefix(pair, "PATH="); found {
			value = set
		}
	}
	return strings.Split(value, ":")
}

// hinder reports whether no RUN after these volumes can make an edit. buildah and Docker's classic builder discard what a RUN
// does in a volume. For any RUN they also make a missing one, for root, where the platform would make it for the UID.
func (p *Patch) hinder(volumes []string, edit plan.Edit) bool {
	isMissing := func(volume string) bool { return p.plan.Tree.Resolve(volume).Node == nil }
	return len(volumesAbove(p.plan.Tree, volumes, edit)) > 0 || p.build.Builder != provenance.BuildKit && slices.ContainsFunc(volumes, isMissing)
}

func (p *Patch) splitAt(volumes []string, edits []plan.Edit) (free, hindered []plan.Edit) {
	for _, edit := range edits {
		if p.hinder(volumes, edit) {
			hindered = append(hindered, edit)
		} else {
			free = append(free, edit)
		}
	}
	return free, hindered
}

// afterLast returns the index after the last step of a kind, but none before the target's own lines.
func (p *Patch) afterLast(is func(*provenance.Step) bool) int {
	for i, step := range slices.Backward(p.build.Steps) {
		if is(step) || step.Line < p.build.Target().From.Line {
			return i + 1
		}
	}
	return 0
}

// makesDirFor reports whether a step is a WORKDIR that makes a path which the edits count on.
func (p *Patch) makesDirFor(step *provenance.Step, edits []plan.Edit) bool {
	return step.Keyword == "WORKDIR" && slices.ContainsFunc(edits, func(edit plan.Edit) bool {
		name := p.build.NearestExisting(edit.Path)
		return rootfs.Within(p.plan.Tree.Resolve(step.Paths[0]).Path, name) && p.build.OriginOf(name).Step == step
	})
}

// canRunAt reports whether the edits can be made before a VOLUME: no later step touches their paths, and the user to go back to is known.
func (p *Patch) canRunAt(at int, edits []plan.Edit) bool {
	if _, known := p.userAt(at); !known || p.build.Steps[at].Line < p.build.Steps[at].Stage.From.Line {
		return false
	}
	names := []string{p.build.Image.Tree.Resolve("/bin/sh").Path}
	for _, edit := range edits {
		names = append(names, p.build.NearestExisting(edit.Path))
	}
	return !slices.ContainsFunc(p.build.Steps[at:], func(later *provenance.Step) bool {
		return later.Layer != rootfs.NoLayer && slices.ContainsFunc(names, func(name string) bool {
			inVolume := len(volumesAbove(p.plan.Tree, p.build.Steps[at].Paths, plan.Edit{Path: name})) > 0
			isDiscarded := later.Keyword == "RUN" && inVolume && p.build.DiscardsInVolumes()
			return !isDiscarded && p.touches(later, name)
		})
	})
}

// touches reports whether a step may have made a path or set its owner or mode.
func (p *Patch) touches(step *provenance.Step, name string) bool {
	if name == "/" || p.build.Headers(step.Layer)[name] == nil {
		return false
	}
	switch files, allNamed := p.build.CopiedFiles(step); {
	case allNamed || step.Keyword == "WORKDIR":
		origin := p.build.OriginOf(name)
		return slices.Contains(files, name) || !origin.Base && (origin.Step == nil || origin.Step == step)
	case step.Keyword == "RUN" && p.build.SharesLayer(step):
		return p.build.MayTouch(step, name)
	}
	return true
}

// canMove reports whether a VOLUME can go before a later step with no change to the image.
func (p *Patch) canMove(from, to int) bool {
	volume := p.build.Steps[from]
	variables := variableName.FindAllStringSubmatch(strings.Join(volume.Args, " "), -1)
	return volume.Line > p.build.Target().From.Line && !slices.ContainsFunc(p.build.Steps[from:to], func(step *provenance.Step) bool {
		if step.Keyword == "RUN" { // what the builder has discarded of it would stay
			return p.build.Builder != provenance.BuildKit && slices.ContainsFunc(volume.Paths, func(name string) bool {
				return p.build.MayTouch(step, p.plan.Tree.Resolve(name).Path)
			})
		}
		return slices.ContainsFunc(variables, func(name []string) bool {
			return step.Sets(name[1]) || step.Keyword == "ARG" && strings.Contains(strings.Join(step.Args, " "), name[1])
		})
	})
}

var variableName = regexp.MustCompile(`\$\{?(\w+)`)

// stageAt returns the stage in which a line before a step stands.
func (p *Patch) stageAt(at int) *provenance.Stage {
	if at < len(p.build.Steps) {
		return p.build.Steps[at].Stage
	}
	return p.build.Target()
}

// lineBefore returns the line after which something goes to stand before a step, above that step's comments.
func (p *Patch) lineBefore(at int) int {
	stage := p.stageAt(at)
	if at == 0 {
		return stage.From.EndLine
	}
	return max(stage.From.EndLine, p.build.Steps[at-1].EndLine)
}

// addRunAndSettings writes the RUN, as root, and then ENV and USER.
func (p *Patch) addRunAndSettings(run placedRun) {
	user := ""
	var variables []string
	for _, setting := range p.plan.Settings() {
		if setting.Name != "" {
			variables = append(variables, p.escape.instruction("ENV", setting.Name+"=", setting.After))
		} else if user = setting.After; p.spellInNumbers(setting) {
			user = ""
		}
	}
	// The settings come after every step that they could change.
	end := max(run.at, p.afterLast(func(step *provenance.Step) bool {
		return step.WritesFiles() || step.Keyword == "WORKDIR" || step.Keyword == "USER" && user != "" ||
			slices.ContainsFunc(p.plan.Settings(), func(s plan.Setting) bool {
				return s.Name != "" && (step.Sets(s.Name) || step.Keyword != "CMD" && step.Keyword != "ENTRYPOINT" && strings.Contains(strings.Join(step.Args, " "), s.Name))
			})
	}))
	if len(run.edits) > 0 {
		lines := slices.Concat(capabilityWarnings(run.edits), newScript(p.plan.Tree, run.edits, p.escape).lines())
		if !p.isRootAt(run.at) {
			lines = slices.Insert(lines, 0, "USER 0")
			if run.at < end || user == "" {
				lines = append(lines, p.wayBack(run.at, user == "")...)
			}
		}
		for _, volume := range run.moved {
			for i := volume.Line - 1; i < volume.EndLine; i++ {
				lines, p.lines[i] = append(lines, strings.TrimRight(p.lines[i], "\r\n")), ""
			}
		}
		p.insert(p.lineBefore(run.at), slices.Insert(lines, 0, runComment)...)
	}
	if user != "" {
		variables = append(variables, p.userLine(end))
	}
	p.insert(p.lineBefore(end), variables...)
}

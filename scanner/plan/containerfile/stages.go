package containerfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/provenance"
)

const (
	helperComment = "# Prepares the paths that OpenShift's arbitrary UID, which is in group 0, needs in the next stage."
	// lastResort lends its shell to a build that has none.
	lastResort = "docker.io/library/busybox:stable"
	// mostCopies bounds the layers that a patch adds, at one for each path.
	mostCopies = 12
)

// staging holds the instructions that make edits without a RUN in the image: a helper stage, and COPYs from it.
type staging struct {
	*Patch
	// helperName is that of the helper stage. originalName is that of the image as it was, where a COPY takes files from it.
	helperName, originalName string
	helper, copies           []string
	takesOriginal            bool
}

// addCopies makes edits with COPY, which needs no shell and works below a VOLUME.
func (p *Patch) addCopies(edits []plan.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	if at := slices.IndexFunc(edits, replaces); at >= 0 {
		return fmt.Errorf("no instruction can remove %s, without a shell or below a VOLUME; repair the image with a layer", edits[at].Path)
	}
	s := &staging{Patch: p, helperName: p.freeName("uidready"), originalName: p.freeName("uidready-original")}
	// The stages that the image copies from are sure to be built. Any other may need an image that is out of reach.
	shell := p.shellLender(p.build.Stages)
	if withFlags := *s; shell == "" && withFlags.prepareWithFlags(edits) {
		return withFlags.write()
	}
	if shell = cmp.Or(shell, p.shellLender(p.build.File.Stages)); shell == "" {
		shell = lastResort
		p.Notes = append(p.Notes, "no stage of the build is known to have a shell, so the diff adds one from "+lastResort+"; any image with a shell will do")
	}
	s.prepareWithShell(shell, edits)
	return s.write()
}

func (p *Patch) freeName(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(p.build.File.Stages, func(stage *provenance.Stage) bool { return strings.EqualFold(stage.Name, free) }); n++ {
		free = name + strconv.Itoa(n)
	}
	return free
}

var hasShellByName = regexp.MustCompile(`(^|[/-])(busybox|alpine|debian|ubuntu|golang|rust|ubi\d*(-minimal)?)(:|@|$)`)

// shellLender returns the rest of a FROM line for an image with a shell: the base image, or one that the stages copy from.
func (p *Patch) shellLender(stages []*provenance.Stage) string {
	tree := p.build.Image.Tree
	if shell := tree.Resolve("/bin/sh"); shell.Node != nil && p.build.OriginOf(shell.Path).Base && tree.Resolve("/bin/chmod").Node != nil {
		return imageOf(p.build.Stages[0])
	}
	for _, stage := range slices.Backward(stages) {
		for _, in := range stage.Instructions {
			from, _ := in.Flag("from")
			if lender := p.shellOf(from, stage); lender != "" {
				return lender
			}
		}
	}
	return ""
}

// shellOf returns the image that a --from in a stage goes back to, if that has a shell.
func (p *Patch) shellOf(from string, user *provenance.Stage) string {
	file, image, ranShell := p.build.File, from, false
	for stage := file.StageNamed(from, user); stage != nil; stage = file.StageNamed(from, stage) {
		from, image = file.DefaultBase(stage), imageOf(stage)
		ranShell = ranShell || slices.ContainsFunc(stage.Instructions, provenance.Instruction.NeedsShell)
	}
	if from == "scratch" || strings.Contains(from, "distroless") || !ranShell && !hasShellByName.MatchString(from) {
		return ""
	}
	return image
}

func imageOf(stage *provenance.Stage) string {
	return strings.Join(append(slices.Clone(stage.From.Flags), stage.Base), " ")
}

// prepareWithShell lays the changed paths out in the helper stage, for one COPY. That COPY also
// sets each directory on the way to them, so those get the owner and the mode that they have.
func (s *staging) prepareWithShell(from string, edits []plan.Edit) {
	tree, script := s.plan.Tree, &script{escape: s.escape, root: "/" + s.helperName}
	s.helper = []string{"FROM " + from + " AS " + s.helperName, "USER 0"}
	trees := wholeTrees(tree, edits)
	dirs := map[string]bool{}
	for _, edit := range edits {
		if isBelow(edit.Path, trees) {
			continue
		}
		for dir := path.Dir(edit.Path); dir != "/"; dir = path.Dir(dir) {
			dirs[dir] = true
		}
		if edit.After.Type == rootfs.Dir {
			dirs[edit.Path] = true
		} else {
			script.add(edit, tree)
		}
		if trees[edit.Path] != "" {
			script.addTree(edit.Path, trees[edit.Path])
		}
		if trees[edit.Path] != "" || takesContent(edit) {
			s.helper, s.takesOriginal = append(s.helper, s.escape.copy("--from="+s.originalName, edit.Path, script.root+edit.Path)), true
		}
	}
	made := &rootfs.Node{Entry: &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755}}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		if !slices.ContainsFunc(tree.Lookup(dir).Names(), func(name string) bool { return dirs[path.Join(dir, name)] }) {
			script.dirs.add(script.root+dir, "mkdir", "-p")
		}
		script.setMetadata(script.root+dir, made, tree.Lookup(dir))
	}
	if len(dirs) == 0 {
		script.dirs.add(script.root, "mkdir", "-p")
	}
	s.helper = slices.Concat(s.helper, capabilityWarnings(edits), script.lines())
	s.copies = []string{"COPY --from=" + s.helperName + " " + script.root + "/ /"}
}

// takesContent reports whether an edit keeps the content of a file.
func takesContent(edit plan.Edit) bool {
	return edit.Before != nil && edit.After.Type != rootfs.Dir && edit.File == nil && edit.Text == ""
}

// prepareWithFlags gives each path a COPY with --chown and --chmod. It reports whether that can make the edits.
func (s *staging) prepareWithFlags(edits []plan.Edit) bool {
	if len(edits) > mostCopies || s.build.Builder == provenance.Classic {
		return false
	}
	files := map[string]string{}
	for _, edit := range edits {
		flags, now := ownerAndMode(edit.After), edit.After
		source, destination := edit.Path, edit.Path
		switch {
		case now.Type == rootfs.Dir:
			// The flags reach what a directory holds, and not the directory itself.
			source, destination = fmt.Sprintf("/%d/", len(s.helper)+1), strings.TrimSuffix(path.Dir(edit.Path), "/")+"/"
			s.helper = append(s.helper, s.escape.copy("--from=scratch", "/", source+path.Base(edit.Path)+"/"))
			flags = "--from=" + s.helperName + " " + flags
		case edit.File != nil:
			source = filepath.ToSlash(edit.File.Host)
		case now.Type != rootfs.File || edit.Before != nil && len(edit.Before.Xattrs) > 0:
			return false
		case takesContent(edit):
			flags, s.takesOriginal = "--from="+s.originalName+" "+flags, true
		case !s.liesInContext():
			return false
		default:
			source = s.helperName + "." + path.Base(edit.Path)
			if _, err := os.Lstat(filepath.Join(filepath.Dir(s.build.File.Name), source)); err == nil || edit.Text == "" {
				return false
			}
			files[source] = edit.Text
		}
		s.copies = append(s.copies, s.escape.copy(flags, source, destination))
	}
	if len(s.helper) > 0 {
		s.helper = slices.Insert(s.helper, 0, "FROM scratch AS "+s.helperName)
	}
	s.copies = slices.Insert(s.copies, 0, runComment)
	maps.Copy(s.files, files)
	return true
}

// liesInContext reports whether the build would find a new file beside the Containerfile, as it does the files that it copies now.
func (p *Patch) liesInContext() (found bool) {
	has := func(source string) bool { return len(p.build.File.InContext(source)) > 0 }
	for _, step := range p.build.Steps {
		if _, fromStage := step.Flag("from"); step.Keyword == "COPY" && !fromStage {
			found = found || slices.ContainsFunc(step.Sources(), has)
		}
	}
	return found && !p.build.File.HasIgnoreFile()
}

// write puts the helper stage before the target and the COPYs into it. To copy files of the image itself,
// the target gets another name, and a new stage on top of it takes its place.
func (s *staging) write() error {
	file, target := s.build.File, s.build.Target()
	at := slices.Index(file.Stages, target)
	for _, later := range file.Stages[at+1:] {
		for _, in := range later.Instructions {
			if from, _ := in.Flag("from"); number.MatchString(from) {
				return fmt.Errorf("the repair takes a new stage, which would change what --from=%s in line %d means; name the stages with AS", from, in.Line)
			}
		}
	}
	if len(s.helper) > 0 {
		s.helper = append(slices.Insert(s.helper, 0, helperComment), "")
	}
	if !s.takesOriginal {
		before := s.lineBeforeStage(at)
		s.after[before] = append(s.after[before], s.helper...)
		s.insert(s.lineBefore(s.afterLast(func(step *provenance.Step) bool { return step.WritesFiles() || step.Keyword == "WORKDIR" })), s.copies...)
		return nil
	}
	if slices.ContainsFunc(target.Instructions, func(in provenance.Instruction) bool { return in.Keyword == "ONBUILD" }) {
		return errors.New("the repair takes a stage on top of the last, which would set off its ONBUILD lines; repair the image with a layer")
	}
	from := "FROM " + s.originalName
	var renamed bool
	if target.Name == "" {
		renamed = s.replaceLast(target.From, target.Base, target.Base+" AS "+s.originalName)
	} else {
		from, renamed = from+" AS "+target.Name, s.replaceLast(target.From, target.Name, s.originalName)
	}
	if !renamed {
		return fmt.Errorf("the repair has to name the stage of line %d; write that FROM on one line", target.From.Line)
	}
	end := s.lineBefore(len(s.build.Steps))
	s.after[end] = slices.Concat(s.after[end], []string{""}, s.helper, []string{from}, s.copies)
	return nil
}

var (
	number    = regexp.MustCompile(`^\d+$`)
	directive = regexp.MustCompile(`(?i)^\W*#\s*(syntax|escape|check)\s*=`)
)

// lineBeforeStage returns the line above a FROM and the comments that belong to it. Parser directives have to stay first.
func (p *Patch) lineBeforeStage(index int) int {
	line := p.build.File.Stages[index].From.Line - 1
	for line > 0 && strings.HasPrefix(strings.TrimSpace(p.lines[line-1]), "#") && !directive.MatchString(p.lines[line-1]) {
		line--
	}
	if line == 0 { // they are the heading of the file
		return p.build.File.Stages[index].From.Line - 1
	}
	return line
}

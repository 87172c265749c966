package containerfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/provenance"
)

// Patch is a change to a Containerfile, after which it builds the image that a plan describes.
type Patch struct {
	// Notes say what the changed build relies on.
	Notes []string

	build  *provenance.Build
	plan   *plan.Plan
	escape escape
	// lines are those of the file, with their endings. after holds the new ones, by the number of the line that they follow.
	lines []string
	after map[int][]string
	// files are new, and lie beside the Containerfile.
	files map[string]string
}

// NewPatch spells a plan in the file that built its image. It fails if the file cannot make one of the changes.
func NewPatch(build *provenance.Build, p *plan.Plan) (*Patch, error) {
	patch := &Patch{
		build: build, plan: p, escape: escape(build.File.Escape),
		lines: slices.Collect(strings.Lines(build.File.Text)), after: map[int][]string{}, files: map[string]string{},
	}
	edits, err := patch.inContext(p.Edits())
	if err != nil {
		return nil, err
	}
	run, copied := patch.place(patch.setCopyFlags(edits))
	patch.addRunAndSettings(run)
	if err := patch.addCopies(copied); err != nil {
		return nil, err
	}
	for _, line := range slices.Concat(slices.Collect(maps.Values(patch.after))...) {
		if what, found := strings.CutPrefix(line, cannotSpell); found {
			return nil, errors.New("a Containerfile cannot spell " + what + "; repair the image with a layer")
		}
	}
	return patch, nil
}

// inContext names the files of the host as a COPY does, and takes the Containerfile's directory for the build context.
func (p *Patch) inContext(edits []plan.Edit) ([]plan.Edit, error) {
	context, err := filepath.Abs(filepath.Dir(p.build.File.Name))
	for i, edit := range edits {
		if edit.File == nil || err != nil {
			continue
		}
		file := *edit.File
		host, _ := filepath.Abs(file.Host) // it fails only where the call above did
		if file.Host, err = filepath.Rel(context, host); err != nil || !filepath.IsLocal(file.Host) {
			return nil, fmt.Errorf("a build cannot copy %s; move it into the directory of %s", edit.File.Host, p.build.File.Name)
		}
		edits[i].File = &file
	}
	return edits, err
}

// Diff returns the patch as a unified diff, which is empty if nothing changes. name is the path by which it calls the Containerfile.
func (p *Patch) Diff(name string) string {
	// It fails only for edits that overlap, and each of ours lies in a line of its own.
	diff, _ := udiff.ToUnified(label("a", name), label("b", name), p.build.File.Text, p.edits(), udiff.DefaultContextLines)
	for _, file := range slices.Sorted(maps.Keys(p.files)) {
		diff += udiff.Unified("/dev/null", label("b", path.Join(path.Dir(name), file)), "", p.files[file])
	}
	return diff
}

// label ends a name that has a space with a tab, as git does.
func label(side, name string) string {
	if strings.Contains(name, " ") {
		name += "\t"
	}
	return side + "/" + name
}

// edits returns the changes line by line, so that the diff shows what we moved and not what is shortest.
func (p *Patch) edits() (edits []udiff.Edit) {
	ending, offset := "\n", 0
	for i, old := range slices.Collect(strings.Lines(p.build.File.Text)) {
		body := strings.TrimRight(p.lines[i], "\r\n")
		own := p.lines[i][len(body):]
		ending = cmp.Or(own, ending)
		// A last line without an ending hands that lack on to what follows it.
		text := strings.Join(append([]string{body}, p.after[i+1]...), ending) + own
		if i == 0 && len(p.after[0]) > 0 {
			rest := strings.TrimPrefix(text, "\uFEFF") // a byte order mark counts only at the very start
			text = strings.TrimSuffix(text, rest) + strings.Join(p.after[0], ending) + ending + rest
		}
		for _, edit := range udiff.Lines(old, text) {
			edits = append(edits, udiff.Edit{Start: offset + edit.Start, End: offset + edit.End, New: edit.New})
		}
		offset += len(old)
	}
	return edits
}

// insert adds lines after a line of the file, as a paragraph if the file has a blank line there.
func (p *Patch) insert(after int, lines ...string) {
	if len(lines) > 0 && len(p.after[after]) == 0 && after > 0 && after < len(p.lines) && strings.TrimSpace(p.lines[after]) == "" {
		lines = slices.Insert(lines, 0, "")
	}
	p.after[after] = append(p.after[after], lines...)
}

// rewrite changes the first line of an instruction for which change returns something else. It reports whether there was one.
func (p *Patch) rewrite(in provenance.Instruction, change func(line string) string) bool {
	for i := in.Line - 1; i < in.EndLine; i++ {
		if changed := change(p.lines[i]); changed != p.lines[i] && !strings.HasPrefix(strings.TrimSpace(p.lines[i]), "#") {
			p.lines[i] = changed
			return true
		}
	}
	return false
}

// replaceLast changes the last mention of a word in an instruction.
func (p *Patch) replaceLast(in provenance.Instruction, word, replacement string) bool {
	line := &p.lines[in.EndLine-1]
	at := strings.LastIndex(*line, word)
	if at >= 0 {
		*line = (*line)[:at] + replacement + (*line)[at+len(word):]
	}
	return at >= 0
}

package provenance

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// checkCopies says which COPY the image contradicts, if any. It also marks those that could have changed places.
func (b *Build) checkCopies() (reason string) {
	copies := slices.DeleteFunc(slices.Clone(b.Steps), func(step *Step) bool { return !step.copies() })
	for i, step := range copies {
		ownLayer := b.hasOwnLayer(step)
		if reason := b.contradicts(step, ownLayer); reason != "" {
			return reason
		}
		for _, other := range copies[:i] {
			if ownLayer && b.hasOwnLayer(other) && b.maySwap(step, other) {
				step.Ambiguous, other.Ambiguous = true, true
			}
		}
	}
	for _, step := range copies {
		step.Ambiguous = step.Ambiguous && !b.accountsForLayer(step)
	}
	return ""
}

// maySwap reports whether the image would fit a file in which two COPYs to one place had changed places.
func (b *Build) maySwap(one, other *Step) bool {
	fitsAt := func(step, place *Step) bool {
		moved := *step
		moved.record, moved.Layer = place.record, place.Layer
		return place.record.shows(step.Instruction) && b.contradicts(&moved, b.hasOwnLayer(place)) == ""
	}
	return one.copies() && other.copies() && one.Paths[0] == other.Paths[0] && one.raw() != other.raw() && fitsAt(one, other) && fitsAt(other, one)
}

// dependsOnOrder reports whether a path in the layer of an ambiguous COPY may be another's.
// Whichever comes first makes the destination, so there only its --chown matters.
func (b *Build) dependsOnOrder(step *Step, name string) bool {
	owner, _ := step.Flag("chown")
	return b.isInside(name, step) || slices.ContainsFunc(b.Steps, func(other *Step) bool {
		otherOwner, _ := other.Flag("chown")
		return otherOwner != owner && b.maySwap(step, other)
	})
}

func (b *Build) hasOwnLayer(step *Step) bool {
	return step.Layer != rootfs.NoLayer && !b.SharesLayer(step)
}

// contradicts says what in the record or the layer of a COPY cannot have come from its text.
func (b *Build) contradicts(step *Step, ownLayer bool) (reason string) {
	switch {
	case step.Keyword != "COPY":
	case !step.hasKind() || ownLayer && !b.hasSource(step):
		return fmt.Sprintf("the image did not get what line %d copies", step.Line)
	case ownLayer && !b.hasFlags(step):
		return fmt.Sprintf("the files that line %d copies have another owner or mode in the image", step.Line)
	}
	return ""
}

// kind returns what a history without names says that a COPY took: "file", "dir", "multi" for several sources, or nothing.
func (s *Step) kind() string {
	if parts := copied.FindStringSubmatch(s.record.text); parts != nil {
		return parts[1]
	}
	return ""
}

// onlySource returns the source of a COPY that spells out just one.
func (s *Step) onlySource() (source string, found bool) {
	return s.Args[0], len(s.Args) == 2 && !strings.ContainsAny(s.Args[0], "$*?[<")
}

func (s *Step) hasKind() bool {
	source, found := s.onlySource()
	_, keepsParents := s.Flag("parents")
	// Builders allow a slash after the name of a file, so only a dot is sure to be a directory.
	return !found || keepsParents || s.kind() != "multi" && (s.kind() != "file" || path.Base(source) != ".")
}

// hasSource checks what a history without names leaves to check of a COPY of one file: that a file of its name arrived.
func (b *Build) hasSource(step *Step) bool {
	source, found := step.onlySource()
	if !found || step.kind() != "file" || strings.Contains(step.Args[1], "$") {
		return true
	}
	names := []string{path.Base(step.Expand(source)), path.Base(step.Paths[0])}
	holdsFiles := false
	for name, entry := range b.Headers(step.Layer) {
		if entry.Type != rootfs.Dir && slices.Contains(names, path.Base(name)) {
			return true
		}
		holdsFiles = holdsFiles || entry.Type == rootfs.File
	}
	// A file that changes nothing may be left out of the layer, and a link at the destination gives it another name.
	destination := b.Image.Tree.Resolve(step.Paths[0]).Node
	return !holdsFiles || destination != nil && destination.Type != rootfs.Dir
}

// hasFlags checks the numbers of a --chown and a --chmod, which few histories hold, against the layer of the COPY.
func (b *Build) hasFlags(step *Step) bool {
	owner, _ := step.Flag("chown")
	user, group, _ := strings.Cut(owner, ":")
	mode, _ := step.Flag("chmod")
	agrees := func(written string, base int, has uint64) bool {
		wanted, err := strconv.ParseUint(written, base, 32)
		return err != nil || wanted == has || base == 8 && wanted&0o777 == has&0o777
	}
	holdsFiles := false
	for _, entry := range b.Headers(step.Layer) {
		if entry.Type != rootfs.File {
			continue
		}
		if agrees(user, 10, uint64(entry.UID)) && agrees(group, 10, uint64(entry.GID)) && agrees(mode, 8, uint64(entry.Mode)) {
			return true
		}
		holdsFiles = true
	}
	return !holdsFiles
}

// accountsForLayer reports whether a COPY names each file in its layer, or has it among its sources on the disk.
func (b *Build) accountsForLayer(step *Step) bool {
	files, _ := b.CopiedFiles(step)
	for name := range b.Headers(step.Layer) {
		if b.isInside(name, step) && !strings.HasPrefix(path.Base(name), ".wh.") && !slices.Contains(files, name) && !b.contextHolds(step, name) {
			return false
		}
	}
	return true
}

// isInside reports whether a path lies below the destination of a COPY.
func (b *Build) isInside(name string, step *Step) bool {
	return name != "/" && rootfs.Within(path.Dir(name), b.Destination(step))
}

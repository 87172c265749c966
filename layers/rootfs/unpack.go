package rootfs

import (
	"maps"
	"path"
	"strings"
)

const (
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..wh..opq"
	opaqueXattr    = "trusted.overlay.opaque"
	// maxProblems keeps a hostile layer from filling the report.
	maxProblems = 10
)

// whiteoutEntry is the device that overlayfs takes for a removed name.
var whiteoutEntry = &Entry{Type: CharDevice}

func isWhiteout(e *Entry) bool {
	return e.Type == CharDevice && e.DevMajor == 0 && e.DevMinor == 0
}

// unpacked is one layer as an extractor leaves it in an empty directory, working through the entries in order.
type unpacked struct {
	root      *Node
	layer     int
	extractor Extractor
	opaque    map[*Node]bool
	// private holds our copies of the entries that later headers change.
	private  map[*Entry]bool
	problems []Problem

	// collided is set once two entries have landed in one place.
	collided bool
	// linkSteps is how many more names may be followed in the targets of links.
	linkSteps int
	// Entries of one directory mostly stand together.
	lastDirName string
	lastDir     spot
}

func unpack(entries []Entry, layer int, extractor Extractor) *unpacked {
	u := &unpacked{
		root: &Node{Entry: rootEntry, Layer: NoLayer}, layer: layer, extractor: extractor,
		opaque: map[*Node]bool{}, private: map[*Entry]bool{},
		linkSteps: spareLinkSteps + linkStepsPerEntry*len(entries),
	}
	for i := range entries {
		if failure := u.add(&entries[i]); failure != "" {
			u.complain(&entries[i], true, failure)
		}
	}
	if u.collided {
		if extractor == ContainersStorage {
			u.refuseRepeats(entries)
		}
		u.refuseLostDirectories(entries)
	}
	return u
}

func (u *unpacked) complain(e *Entry, fatal bool, message string) {
	if len(u.problems) < maxProblems || fatal && !u.problems[len(u.problems)-1].Fatal {
		u.problems = append(u.problems, Problem{Layer: u.layer, Path: path.Join("/", e.Name), Message: message, Fatal: fatal})
	}
}

// refuseRepeats compares names as tar-split does, for which "/a" and "a" differ.
func (u *unpacked) refuseRepeats(entries []Entry) {
	seen := make(map[string]struct{}, len(entries))
	for i := range entries {
		name := path.Clean(entries[i].Name)
		if _, repeated := seen[name]; repeated {
			u.complain(&entries[i], true, "is listed twice (duplicates of file paths not supported)")
		}
		seen[name] = struct{}{}
	}
}

// refuseLostDirectories fails where the extractor does when it comes back to set the times of the directories.
func (u *unpacked) refuseLostDirectories(entries []Entry) {
	for i := range entries {
		name := relative(entries[i].Name)
		if entries[i].Type != Dir || strings.HasPrefix(path.Base(name), whiteoutPrefix) {
			continue
		}
		if d := u.descend(); d.follow(name, false) != "" {
			u.complain(&entries[i], true, "is a directory that a later entry of its own layer removes")
		}
	}
}

// add returns why the extractor would fail on the entry, or "".
func (u *unpacked) add(e *Entry) (failure string) {
	dirName, base := path.Split(relative(e.Name))
	if base == "" {
		u.collided = u.collided || e.Index > 0
		if path.Clean(e.Name) != "." && e.Type == Dir && u.extractor == ContainersStorage {
			u.root.Entry, u.root.Layer = e, u.layer
		}
		return ""
	}
	dir, failure := u.directory(dirName)
	hidden, hides := strings.CutPrefix(base, whiteoutPrefix)
	switch {
	case hides && base != opaqueMarker && failure == notDirectory && u.extractor == ContainersStorage:
		u.collided = true
		return "" // Some builders list what a removed directory held.
	case failure != "":
		return failure
	case len(base) > MaxName || dir.length+len(base) >= MaxPath:
		return tooLong
	case base == opaqueMarker:
		u.collided = u.collided || u.opaque[dir.node]
		u.opaque[dir.node] = true
		return ""
	case hides:
		return u.hide(dir.node, hidden)
	}
	return u.place(dir.node, base, e)
}

// relative cleans a name, without allocating for the usual spellings. A ".." stops at the root, as in the extractor's chroot.
func relative(name string) string {
	clean := path.Clean(strings.Trim(strings.TrimPrefix(name, "./"), "/"))
	if clean == "." || strings.HasPrefix(clean, "..") {
		return path.Clean("/" + clean)[1:]
	}
	return clean
}

func (u *unpacked) hide(dir *Node, name string) (failure string) {
	if name == "" || name == "." || name == ".." {
		return "is a whiteout of nothing"
	}
	if dir.Child(name) != nil {
		u.collided = true
		return "removes a name that its own layer has added or removed before"
	}
	dir.gather(&Node{Entry: whiteoutEntry, Layer: u.layer, name: name})
	return ""
}

func (u *unpacked) place(dir *Node, base string, e *Entry) (failure string) {
	node := dir.Child(base)
	if node != nil {
		u.collided, u.lastDir = true, spot{}
		if node.Entry == whiteoutEntry {
			u.complain(e, false, "is both removed and added, which extractors treat differently")
		}
	}
	switch {
	case e.Type == Dir && node.IsDir():
		u.restamp(node, e)
	case e.Type == HardLink:
		target := u.find(relative(e.Link))
		if target == nil || target == node || target.Type == Dir {
			return "is a hard link to " + path.Join("/", e.Link) + ", which is no file of the same layer"
		}
		u.restamp(target, e)
		node = &Node{Entry: target.Entry, Layer: u.layer, name: base}
	case e.Type == Symlink && e.Link == "":
		return "is a link to nothing"
	default:
		node = &Node{Entry: e, Layer: u.layer, name: base}
		if e.Type == Symlink && e.Mode != 0o777 {
			u.own(node).Mode = 0o777 // Linux has no other mode for a link.
		}
	}
	dir.gather(node)
	if e.Type == Dir && e.Xattrs[opaqueXattr] == "y" {
		u.opaque[node] = true
	}
	return ""
}

// restamp applies a header to an inode that exists already, and so to all its names.
func (u *unpacked) restamp(node *Node, e *Entry) {
	inode := u.own(node)
	// A chown strips file capabilities. containers/storage skips one that would change nothing.
	if inode.UID != e.UID || inode.GID != e.GID || u.extractor != ContainersStorage {
		delete(inode.Xattrs, CapabilityXattr)
	}
	inode.UID, inode.GID, inode.ModTime = e.UID, e.GID, e.ModTime
	if inode.Type != Symlink {
		inode.Mode = e.Mode
	}
	if inode.Type == Dir {
		inode.Name, inode.Index = e.Name, e.Index
	}
	if inode.Xattrs == nil && len(e.Xattrs) > 0 {
		inode.Xattrs = map[string]string{}
	}
	maps.Copy(inode.Xattrs, e.Xattrs)
}

// own gives the node an entry that may be changed.
func (u *unpacked) own(node *Node) *Entry {
	if !u.private[node.Entry] {
		inode := *node.Entry
		inode.Xattrs = maps.Clone(inode.Xattrs)
		node.Entry = &inode
		u.private[node.Entry] = true
	}
	return node.Entry
}

package rootfs

import (
	"path"
	"strings"
)

// MaxName and MaxPath are the kernel's NAME_MAX and PATH_MAX. Unpacking holds a path to the latter
// with its links resolved too, or a few entries could build a tree of any depth.
const (
	MaxName = 255
	MaxPath = 4096
)

const (
	// A real entry lies behind a link or two. A hostile one can lie behind 40 links of 2,000 names each.
	spareLinkSteps    = 1 << 20
	linkStepsPerEntry = 64
)

// Why an extractor cannot reach the place of an entry.
const (
	notDirectory = "lies below something that is not a directory in its layer"
	brokenLink   = "lies below a link that leads nowhere in its layer"
	tooLong      = "has a name longer than 255 bytes or a path longer than 4096"
	tooManyLinks = "lies behind more links than the limit allows (see docs/limits.md)"
)

// setgidImpliedEntry is an implied parent that has inherited the bit from the directory above it.
var setgidImpliedEntry = &Entry{Type: Dir, Mode: Setgid | impliedEntry.Mode}

// spot is a node of the layer being unpacked, and the length of its path with links resolved.
type spot struct {
	node   *Node
	length int
}

// descent follows names from the root. Unlike Resolve it builds no paths, as it runs for each directory of a layer.
type descent struct {
	*unpacked
	trail []spot
	hops  int
}

func (u *unpacked) descend() descent {
	return descent{unpacked: u, trail: append(make([]spot, 0, 16), spot{node: u.root})}
}

func (d *descent) here() spot { return d.trail[len(d.trail)-1] }

// directory returns the parent of an entry, following links made earlier in the layer and making what is missing.
func (u *unpacked) directory(name string) (dir spot, failure string) {
	if u.lastDir.node != nil && name == u.lastDirName {
		return u.lastDir, ""
	}
	d := u.descend()
	if failure := d.follow(name, true); failure != "" {
		return spot{}, failure
	}
	u.lastDirName, u.lastDir = name, d.here()
	return u.lastDir, ""
}

// find returns what a hard link names, or nil.
func (u *unpacked) find(name string) *Node {
	dirName, base := path.Split(name)
	d := u.descend()
	if d.follow(dirName, false) != "" {
		return nil
	}
	return d.here().node.Child(base)
}

// follow moves to what name leads to, which must be a directory if name ends in a slash.
func (d *descent) follow(name string, makeMissing bool) (failure string) {
	for part := range strings.SplitSeq(name, "/") {
		if d.here().node.Type != Dir {
			return notDirectory
		}
		switch part {
		case "", ".":
		case "..":
			d.trail = d.trail[:max(1, len(d.trail)-1)]
		default:
			if failure := d.enter(part, makeMissing); failure != "" {
				return failure
			}
		}
	}
	return ""
}

func (d *descent) enter(name string, makeMissing bool) (failure string) {
	here := d.here()
	next := spot{here.node.Child(name), here.length + 1 + len(name)}
	switch {
	case next.node == nil && !makeMissing:
		return brokenLink
	case len(name) > MaxName || next.length >= MaxPath:
		return tooLong
	case next.node == nil:
		next.node = &Node{Entry: impliedEntry, Layer: d.layer, name: name}
		if here.node.Mode&Setgid != 0 && d.extractor == ContainersStorage {
			next.node.Entry = setgidImpliedEntry
		}
		here.node.gather(next.node)
	case next.node.Type == Symlink:
		return d.hop(next.node.Link)
	}
	d.trail = append(d.trail, next)
	return ""
}

func (d *descent) hop(target string) (failure string) {
	if d.hops++; d.hops > maxLinkHops {
		return brokenLink
	}
	if d.linkSteps -= 1 + strings.Count(target, "/"); d.linkSteps < 0 {
		return tooManyLinks
	}
	if strings.HasPrefix(target, "/") {
		d.trail = d.trail[:1]
	}
	return d.follow(target, false)
}

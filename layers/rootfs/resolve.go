package rootfs

import (
	"path"
	"strings"
)

// maxLinkHops is the kernel's MAXSYMLINKS.
const maxLinkHops = 40

// Step is a directory met on the way to a path.
type Step struct {
	Path string
	Node *Node
}

// Resolution is the outcome of following a path.
type Resolution struct {
	// Path has its links resolved. For a missing path it is the place where it would be made.
	Path string
	// Node is nil when nothing is there.
	Node *Node
	// Parent is the directory that holds Path or, where that is missing too, the nearest one that exists.
	Parent Step
	// Searched lists each directory in which a name was looked up, link hops included.
	Searched []Step
	// Broken is set when the path can never exist: it runs through a file or a loop of links.
	Broken bool
}

// Resolve follows a path as the kernel does, its last link too.
func (t *Tree) Resolve(name string) Resolution {
	return t.resolve(name, true)
}

// ResolveParent follows a path but not its last link, as unlink and lstat do.
func (t *Tree) ResolveParent(name string) Resolution {
	return t.resolve(name, false)
}

func (t *Tree) resolve(name string, followLast bool) Resolution {
	var result Resolution
	stack := []Step{{"/", t.root}}
	todo, hops := names(name), 0
	for len(todo) > 0 {
		here, part := stack[len(stack)-1], todo[0]
		if here.Node.Type != Dir {
			result.Broken = true
			return result.missing(stack[len(stack)-2], here.Path, todo)
		}
		result.Searched = append(result.Searched, here)
		child := here.Node.Child(part)
		switch {
		case part == "..":
			stack = stack[:max(1, len(stack)-1)]
		case child == nil:
			return result.missing(here, here.Path, todo)
		case child.Type == Symlink && (followLast || len(todo) > 1):
			if hops++; hops > maxLinkHops || child.Link == "" {
				result.Broken = true
				return result.missing(here, here.Path, todo[:1])
			}
			if strings.HasPrefix(child.Link, "/") {
				stack = stack[:1]
			}
			todo = append(names(child.Link), todo[1:]...)
			continue
		default:
			stack = append(stack, Step{strings.TrimSuffix(here.Path, "/") + "/" + part, child})
		}
		todo = todo[1:]
	}
	last := stack[len(stack)-1]
	result.Path, result.Node, result.Parent = last.Path, last.Node, stack[max(0, len(stack)-2)]
	return result
}

func (r Resolution) missing(parent Step, reached string, rest []string) Resolution {
	r.Parent, r.Path = parent, path.Join(reached, strings.Join(rest, "/"))
	return r
}

// names splits a path without cleaning it: what ".." means depends on the links before it.
func names(name string) []string {
	parts := make([]string, 0, strings.Count(name, "/")+1)
	for part := range strings.SplitSeq(name, "/") {
		if part != "" && part != "." {
			parts = append(parts, part)
		}
	}
	return parts
}

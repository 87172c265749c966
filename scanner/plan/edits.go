package plan

import (
	"errors"
	"fmt"
	"maps"
	"path"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/protect"
)

// File is a file, directory or link of the host that --copy adds.
type File struct {
	// Host is where it lies, and Path where it goes, with no link resolved yet.
	Host, Path string
	// Entry has its type, mode, size, link target and kept content.
	Entry rootfs.Entry
	// SameAs holds the files of the image that are known to have the same content.
	SameAs map[rootfs.Location]bool
}

// Remove takes a path out of the image. A link is removed, not followed.
func (p *Plan) Remove(name string) error {
	r := p.Tree.ResolveParent(name)
	if err := p.steered(name, r.Path); err != nil {
		return err
	}
	if r.Node == nil {
		p.note(name, "not removed: the image has no such path")
		return nil
	}
	p.drop(r.Path, "--remove")
	return nil
}

// drop records each path of a removed tree, since a later change may bring its directories back.
func (p *Plan) drop(top, reason string) {
	p.Tree.Walk(top, func(name string, _ *rootfs.Node) bool {
		p.touched[name] = &touch{reason: reason}
		return true
	})
	p.Tree.Remove(top)
	p.steps++
}

// Copy adds a file. One that replaces a regular file takes its owner and mode; a link in its place is replaced, not followed.
func (p *Plan) Copy(file *File) error {
	const reason = "--copy"
	r := p.Tree.ResolveParent(file.Path)
	if existing := p.Tree.Resolve(file.Path).Node; existing.IsDir() {
		if file.Entry.Type != rootfs.Dir {
			return errors.New("the image has a directory there")
		}
		return nil
	}
	if again := p.Tree.ResolveParent(r.Path); r.Broken || again.Path != r.Path || again.Node != r.Node || again.Parent.Path != r.Parent.Path {
		return errors.New("the way to it runs through a file or a broken link")
	}
	if err := p.steered(file.Path, r.Path); err != nil {
		return err
	}
	entry := file.Entry
	entry.ModTime = r.Parent.Node.ModTime
	if old := r.Node; old != nil && old.Type == rootfs.File && entry.Type == rootfs.File {
		if file.SameAs[old.Location()] {
			return nil
		}
		p.inherit(r.Path, &entry, old)
	}
	p.makeParents(r, reason)
	p.put(r.Path, &entry, rootfs.NoLayer, reason)
	p.touched[r.Path] = &touch{reason: reason}
	if entry.Type == rootfs.File {
		p.touched[r.Path].file = file
	}
	return nil
}

// inherit gives new content the place of an old file, without the privileges that were meant for the old content.
func (p *Plan) inherit(name string, entry *rootfs.Entry, old *rootfs.Node) {
	entry.UID, entry.GID, entry.Mode = old.UID, old.GID, old.Mode&0o777
	entry.ModTime = old.ModTime + 1 // so that a cache keyed by time and size, such as a .pyc, is stale
	entry.Xattrs = maps.Clone(old.Xattrs)
	delete(entry.Xattrs, rootfs.CapabilityXattr)
	delete(entry.Xattrs, "security.ima")
	if entry.Mode != old.Mode || old.Xattrs[rootfs.CapabilityXattr] != "" {
		p.note(name, "the new content has neither the setuid and setgid bits nor the file capability of the old")
	}
}

// steered fails where the image's links would turn a user's edit against an account, login or cron file.
func (p *Plan) steered(given, resolved string) error {
	if refusal := protect.Storable(resolved); refusal != nil {
		return errors.New(refusal.Reason)
	}
	if resolved != path.Clean(given) && p.policy.IsCritical(resolved) {
		return fmt.Errorf("the image's links lead it to %q; name that path if you mean it", resolved)
	}
	return nil
}

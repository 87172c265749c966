// Package tarlayer writes changes to a tree as an image layer. The same changes give the same bytes.
package tarlayer

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/layers/rootfs"
)

// Change is the new state of one path.
type Change struct {
	// Entry is nil for a path that is removed. The names of a hard link share one.
	Entry *rootfs.Entry
	// Open gives a file's content. Without it, that is Entry.Kept.
	Open func() (io.ReadCloser, error)
	// Opaque hides all that lower layers have in a directory.
	Opaque bool
}

// Write writes the changes, by path, as a plain tar. tree is the result, and gives the directories above them:
// an extractor would make one that is merely implied root's, with mode 0755.
func Write(ctx context.Context, out io.Writer, tree *rootfs.Tree, changes map[string]Change) error {
	all := maps.Clone(changes)
	for name := range changes {
		for dir := path.Dir(name); dir != "/" && all[dir].Entry == nil && tree.Lookup(dir) != nil; dir = path.Dir(dir) {
			all[dir] = Change{Entry: tree.Lookup(dir).Entry}
		}
	}
	// With the separator sorting first, a directory's entries follow it directly.
	inOrder := func(a, b string) int {
		return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
	}
	w := writer{tar.NewWriter(out), map[*rootfs.Entry]string{}}
	for _, name := range slices.SortedFunc(maps.Keys(all), inOrder) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.add(name[1:], all[name]); err != nil {
			return fmt.Errorf("add %q to the new layer: %w", name, err)
		}
	}
	return w.Close()
}

type writer struct {
	*tar.Writer
	// firstName is the name under which each file was written, for its hard links.
	firstName map[*rootfs.Entry]string
}

var typeFlags = map[rootfs.Type]byte{
	rootfs.File: tar.TypeReg, rootfs.Dir: tar.TypeDir, rootfs.Symlink: tar.TypeSymlink,
	rootfs.CharDevice: tar.TypeChar, rootfs.BlockDevice: tar.TypeBlock, rootfs.FIFO: tar.TypeFifo,
}

func (w writer) add(name string, change Change) error {
	e := change.Entry
	if e == nil {
		return w.whiteout(path.Dir(name), path.Base(name))
	}
	header := &tar.Header{
		Name: name, Typeflag: typeFlags[e.Type], Mode: int64(e.Mode), Uid: int(e.UID), Gid: int(e.GID),
		ModTime: time.Unix(e.ModTime, 0), Devmajor: int64(e.DevMajor), Devminor: int64(e.DevMinor),
		PAXRecords: paxRecords(e.Xattrs), Format: tar.FormatPAX,
	}
	var content io.Reader = bytes.NewReader(e.Kept)
	switch first := w.firstName[e]; {
	case e.Type == rootfs.Dir:
		header.Name += "/"
	case first != "":
		header.Typeflag, header.Linkname = tar.TypeLink, first
	case e.Type != rootfs.File:
		w.firstName[e], header.Linkname = name, e.Link
	case change.Open == nil:
		w.firstName[e], header.Size = name, int64(len(e.Kept))
	default:
		file, err := change.Open()
		if err != nil {
			return err
		}
		defer file.Close()
		w.firstName[e], header.Size, content = name, e.Size, file
	}
	switch err := w.WriteHeader(header); {
	case err == nil && change.Opaque:
		return w.whiteout(name, ".wh..opq")
	case err != nil || header.Size == 0:
		return err
	}
	if _, err := io.Copy(w, content); err != nil {
		return err
	}
	return w.Flush() // fails if the content fell short
}

func (w writer) whiteout(dir, name string) error {
	return w.WriteHeader(&tar.Header{Name: path.Join(dir, ".wh."+name), Typeflag: tar.TypeReg, Format: tar.FormatPAX})
}

// paxRecords leaves out overlayfs's own attributes: repeated in this layer, an opaque mark would empty the directory.
func paxRecords(xattrs map[string]string) map[string]string {
	records := map[string]string{}
	for name, value := range xattrs {
		if !strings.HasPrefix(name, "trusted.overlay.") && !strings.HasPrefix(name, "user.overlay.") {
			records["SCHILY.xattr."+name] = value
		}
	}
	return records
}

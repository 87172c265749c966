package layer

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
)

// Blob is a gzipped layer on the host.
type Blob struct {
	Path, Digest, DiffID string
	Size                 int64
}

// Write stores the edits to tree as a layer in dir. The spool must hold the content of the changed files.
func Write(ctx context.Context, dir string, tree *rootfs.Tree, edits []plan.Edit, spool *Spool) (blob Blob, err error) {
	file, err := os.CreateTemp(dir, "layer")
	if err != nil {
		return Blob{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	digest, diffID := sha256.New(), sha256.New()
	compressed := gzip.NewWriter(io.MultiWriter(file, digest))
	w := writer{tar: tar.NewWriter(io.MultiWriter(compressed, diffID)), spool: spool, firstName: map[*rootfs.Entry]string{}}
	for _, edit := range withAncestors(tree, edits) {
		if err := ctx.Err(); err != nil {
			return Blob{}, err
		}
		if err := w.add(edit); err != nil {
			return Blob{}, fmt.Errorf("add %q to the new layer: %w", edit.Path, err)
		}
	}
	if err := errors.Join(w.tar.Close(), compressed.Close()); err != nil {
		return Blob{}, fmt.Errorf("write the new layer: %w", err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return Blob{
		Path: file.Name(), Size: size,
		Digest: fmt.Sprintf("sha256:%x", digest.Sum(nil)), DiffID: fmt.Sprintf("sha256:%x", diffID.Sum(nil)),
	}, err
}

// withAncestors adds the directories above the edits, which an extractor would otherwise make root's with mode 0755.
func withAncestors(tree *rootfs.Tree, edits []plan.Edit) []plan.Edit {
	byPath := map[string]plan.Edit{}
	for _, edit := range edits {
		byPath[edit.Path] = edit
	}
	for _, edit := range edits {
		for dir := path.Dir(edit.Path); dir != "/" && byPath[dir].Path == ""; dir = path.Dir(dir) {
			byPath[dir] = plan.Edit{Path: dir, After: tree.Lookup(dir)}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b plan.Edit) int {
		// With the separator sorting first, a directory's entries follow it directly.
		return strings.Compare(strings.ReplaceAll(a.Path, "/", "\x00"), strings.ReplaceAll(b.Path, "/", "\x00"))
	})
}

type writer struct {
	tar   *tar.Writer
	spool *Spool
	// firstName is the name under which each file was written, for its hard links.
	firstName map[*rootfs.Entry]string
}

var typeFlags = map[rootfs.Type]byte{
	rootfs.File: tar.TypeReg, rootfs.Dir: tar.TypeDir, rootfs.Symlink: tar.TypeSymlink,
	rootfs.CharDevice: tar.TypeChar, rootfs.BlockDevice: tar.TypeBlock, rootfs.FIFO: tar.TypeFifo,
}

func (w *writer) add(edit plan.Edit) error {
	name, n := edit.Path[1:], edit.After
	if n == nil {
		dir, base := path.Split(name)
		return w.tar.WriteHeader(&tar.Header{Name: dir + ".wh." + base, Typeflag: tar.TypeReg, Format: tar.FormatPAX})
	}
	header := &tar.Header{
		Name: name, Typeflag: typeFlags[n.Type], Mode: int64(n.Mode), Uid: int(n.UID), Gid: int(n.GID),
		ModTime: time.Unix(n.ModTime, 0), Devmajor: int64(n.DevMajor), Devminor: int64(n.DevMinor),
		PAXRecords: paxRecords(n.Xattrs), Format: tar.FormatPAX,
	}
	switch first := w.firstName[n.Entry]; {
	case n.Type == rootfs.Dir:
		header.Name += "/"
	case first != "":
		header.Typeflag, header.Linkname = tar.TypeLink, first
	case n.Type == rootfs.File:
		w.firstName[n.Entry], header.Size = name, n.Size
	default:
		w.firstName[n.Entry], header.Linkname = name, n.Link
	}
	if err := w.tar.WriteHeader(header); err != nil || header.Size == 0 {
		return err
	}
	return w.addContent(edit)
}

func (w *writer) addContent(edit plan.Edit) error {
	var content io.Reader = strings.NewReader(edit.Text)
	switch {
	case edit.File != nil:
		file, err := os.Open(edit.File.Host)
		if err != nil {
			return err
		}
		defer file.Close()
		content = file
	case HasContent(edit.After):
		content = w.spool.Open(edit.After)
	}
	if _, err := io.Copy(w.tar, content); err != nil {
		return err
	}
	return w.tar.Flush() // fails if the content fell short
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

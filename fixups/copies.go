package fixups

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/uidready/uidready/fixups/internal/layer"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/plan"
)

// hostTree is what one --copy adds.
type hostTree struct {
	Copy
	// files have paths relative to the source, which itself comes first.
	files []hostFile
}

type hostFile struct {
	plan.File
	sum [sha256.Size]byte
}

func readHostTree(c Copy) (hostTree, error) {
	tree := hostTree{Copy: c}
	if !path.IsAbs(c.Destination) {
		return tree, errors.New("the destination must be an absolute path in the image")
	}
	top, err := filepath.EvalSymlinks(c.Source)
	if err != nil {
		return tree, err
	}
	err = filepath.WalkDir(top, func(host string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(top, host)
		if err != nil {
			return err
		}
		file := hostFile{File: plan.File{Host: filepath.Join(c.Source, relative), Path: filepath.ToSlash(relative)}}
		if err := file.read(d.Type(), c.Destination); err != nil {
			return err
		}
		tree.files = append(tree.files, file)
		return nil
	})
	return tree, err
}

// read takes from the host only the content and whether it is executable, so that a umask cannot change the digest.
func (f *hostFile) read(kind fs.FileMode, destination string) error {
	switch {
	case kind.IsDir():
		f.Entry = rootfs.Entry{Type: rootfs.Dir, Mode: 0o755}
		return nil
	case kind&fs.ModeSymlink != 0:
		target, err := os.Readlink(f.Host)
		f.Entry = rootfs.Entry{Type: rootfs.Symlink, Mode: 0o777, Link: filepath.ToSlash(target)}
		return err
	case !kind.IsRegular():
		return fmt.Errorf("%s is neither a file, a directory nor a link", f.Host)
	}
	file, err := os.Open(f.Host)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	f.Entry = rootfs.Entry{Name: path.Join(destination, f.Path), Type: rootfs.File, Mode: 0o644, Size: info.Size()}
	if info.Mode()&0o100 != 0 {
		f.Entry.Mode = 0o755
	}
	f.Entry.Kept = scanner.Distill(&f.Entry, io.NewSectionReader(file, 0, info.Size()))
	f.sum, err = sumOf(file)
	return err
}

func sumOf(content io.Reader) (sum [sha256.Size]byte, err error) {
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	hash.Sum(sum[:0])
	return sum, err
}

// place gives each file its path in an image, and finds those that the image already holds.
func (t hostTree) place(ctx context.Context, tree *rootfs.Tree, spool *layer.Spool) ([]*plan.File, error) {
	top := t.Destination
	if t.files[0].Entry.Type != rootfs.Dir && (strings.HasSuffix(top, "/") || tree.Resolve(top).Node.IsDir()) {
		top = path.Join(top, filepath.Base(t.Source))
	}
	files := make([]*plan.File, len(t.files))
	twins := make([]*rootfs.Node, len(t.files))
	for i, host := range t.files {
		file := host.File
		file.Path = path.Join(top, file.Path)
		files[i] = &file
		if old := tree.ResolveParent(file.Path).Node; old != nil && old.Type == rootfs.File && old.Size == file.Entry.Size {
			twins[i] = old
		}
	}
	if err := spool.Fetch(ctx, twins); err != nil {
		return nil, err
	}
	for i, twin := range twins {
		if twin == nil {
			continue
		}
		sum, err := sumOf(spool.Open(twin))
		if err != nil {
			return nil, err
		}
		files[i].SameAs = map[rootfs.Location]bool{twin.Location(): sum == t.files[i].sum}
	}
	return files, nil
}

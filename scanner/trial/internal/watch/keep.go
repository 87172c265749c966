package watch

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
)

const (
	// keepLimit bounds what is copied out of a container, and entrySize is what an entry counts besides its content.
	keepLimit = 512 << 20
	entrySize = 512
)

// keep copies out the trees that the plan asks for.
func (w *watcher) keep(ctx context.Context) error {
	if len(w.Keep) == 0 || !w.record.Completed() {
		return nil
	}
	kept, size := map[string]*rootfs.Entry{}, int64(0)
	err := w.container.Export(ctx, func(name string, header *tar.Header, content io.Reader) {
		if size > keepLimit || !slices.ContainsFunc(w.Keep, func(top string) bool { return rootfs.Within(name, top) }) {
			return
		}
		entry := &rootfs.Entry{Mode: uint32(header.Mode) & 0o7777, UID: uint32(header.Uid), GID: uint32(header.Gid), ModTime: header.ModTime.Unix()}
		switch header.Typeflag {
		case tar.TypeDir:
			entry.Type = rootfs.Dir
		case tar.TypeSymlink:
			entry.Type, entry.Link = rootfs.Symlink, header.Linkname
		case tar.TypeLink: // it becomes a copy, and counts as one
			entry = kept[path.Join("/", header.Linkname)]
		case tar.TypeReg:
			entry.Kept, _ = io.ReadAll(io.LimitReader(content, keepLimit-size)) // Export reports a stream that was cut
			entry.Size = int64(len(entry.Kept))
		default:
			return
		}
		if entry != nil {
			kept[name], size = entry, size+entrySize+int64(len(name))+entry.Size
		}
	})
	if w.record.Kept = kept; size > keepLimit {
		return fmt.Errorf("more than %d MiB were left in the volumes, which is too much to pass on", keepLimit>>20)
	}
	return err
}

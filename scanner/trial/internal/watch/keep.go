package watch

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// keepLimit bounds what is copied out of one volume.
const keepLimit = 512 << 20

// keep copies out the trees that the plan asks for, each by the paths below its top.
func (w *watcher) keep(ctx context.Context) error {
	for _, top := range w.Keep {
		entries := map[string]*rootfs.Entry{}
		err := w.container.Read(ctx, top, keepLimit, func(name string, header *tar.Header, content io.Reader) {
			entry := &rootfs.Entry{Mode: uint32(header.Mode) & 0o7777, UID: uint32(header.Uid), GID: uint32(header.Gid), ModTime: header.ModTime.Unix()}
			switch header.Typeflag {
			case tar.TypeDir:
				entry.Type = rootfs.Dir
			case tar.TypeSymlink:
				entry.Type, entry.Link = rootfs.Symlink, header.Linkname
			case tar.TypeLink:
				entry = entries[strings.TrimPrefix(path.Join(path.Dir(top), header.Linkname), top)]
			case tar.TypeReg:
				entry.Kept, _ = io.ReadAll(content) // Read reports a stream that was cut
				entry.Size = int64(len(entry.Kept))
			default:
				return
			}
			if entry != nil && rootfs.Within(name, top) {
				entries[strings.TrimPrefix(name, top)] = entry
			}
		})
		if err != nil {
			return fmt.Errorf("copy the volume at %s: %w", top, err)
		}
		w.record.Kept = append(w.record.Kept, entries)
	}
	return nil
}

package testimages

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"
)

// Entry is one member of a layer. Header may be changed freely for an odd case.
type Entry struct {
	Header  tar.Header
	Content string
}

func entry(kind byte, name string, mode int64) Entry {
	return Entry{Header: tar.Header{
		Typeflag: kind, Name: strings.TrimPrefix(name, "/"), Mode: mode, ModTime: time.Unix(1_700_000_000, 0),
	}}
}

// Dir is a directory of root's.
func Dir(name string, mode int64) Entry { return entry(tar.TypeDir, name+"/", mode) }

// File is a regular file of root's.
func File(name string, mode int64, content string) Entry {
	e := entry(tar.TypeReg, name, mode)
	e.Content = content
	return e
}

// Program is an executable that looks like a static binary but cannot run.
func Program(name string) Entry {
	return File(name, 0o755, "\x7fELF\x02\x01\x01"+strings.Repeat("\x00", 57))
}

// Symlink is a symbolic link.
func Symlink(name, target string) Entry {
	e := entry(tar.TypeSymlink, name, 0o777)
	e.Header.Linkname = target
	return e
}

// HardLink is another name for an earlier file of the same layer, which takes on the link's mode (0755) and owner.
func HardLink(name, target string) Entry {
	e := entry(tar.TypeLink, name, 0o755)
	e.Header.Linkname = strings.TrimPrefix(target, "/")
	return e
}

// Whiteout removes a path of the lower layers.
func Whiteout(name string) Entry {
	return File(path.Join(path.Dir(name), ".wh."+path.Base(name)), 0, "")
}

// Opaque hides what the lower layers hold in a directory.
func Opaque(dir string) Entry { return File(path.Join(dir, ".wh..wh..opq"), 0, "") }

// Owned returns the entry with another owner and group.
func (e Entry) Owned(uid, gid int) Entry {
	e.Header.Uid, e.Header.Gid = uid, gid
	return e
}

// WithMode returns the entry with another mode.
func (e Entry) WithMode(mode int64) Entry {
	e.Header.Mode = mode
	return e
}

// WithXattr returns the entry with one more extended attribute.
func (e Entry) WithXattr(name, value string) Entry {
	records := map[string]string{"SCHILY.xattr." + name: value}
	maps.Copy(records, e.Header.PAXRecords)
	e.Header.PAXRecords = records
	return e
}

// NetBindService is the number of CAP_NET_BIND_SERVICE.
const NetBindService = 10

// WithCapability returns the entry with a permitted file capability: "=ep" if effective, else "=p".
func (e Entry) WithCapability(number int, effective bool) Entry {
	value := make([]byte, 20)
	binary.LittleEndian.PutUint32(value, 0x02000000)
	if effective {
		value[0] = 1
	}
	binary.LittleEndian.PutUint32(value[4+number/32*8:], 1<<(number%32))
	return e.WithXattr("security.capability", string(value))
}

// Tar returns the entries as an uncompressed layer.
func Tar(entries ...Entry) ([]byte, error) {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, e := range entries {
		e.Header.Size = int64(len(e.Content))
		if err := writer.WriteHeader(&e.Header); err != nil {
			return nil, fmt.Errorf("write header of %q: %w", e.Header.Name, err)
		}
		if _, err := writer.Write([]byte(e.Content)); err != nil {
			return nil, fmt.Errorf("write %q: %w", e.Header.Name, err)
		}
	}
	err := writer.Close()
	return out.Bytes(), err
}

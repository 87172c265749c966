// Package tarindex reads the headers of a layer into an index, and encodes it for the cache.
package tarindex

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/stream"
	"github.com/uidready/uidready/layers/rootfs"
)

// Walk calls visit for each entry, in order. The entry and its content are valid only during the call.
// It returns the bytes of headers that it spent.
func Walk(t *stream.Tar, budget *limits.Budget, visit func(e *rootfs.Entry, content io.Reader) error) (headerBytes int64, err error) {
	source := &headerMeter{Tar: t}
	archive := tar.NewReader(source)
	var entry rootfs.Entry
	for index := int32(0); ; {
		header, size, err := source.next(archive)
		if err == io.EOF { //nolint:errorlint // Only the bare value is a clean end.
			return headerBytes, nil
		}
		if err != nil {
			return 0, describe(err, index)
		}
		headerBytes += size
		if err := budget.Spend(limits.Headers, size); err != nil {
			return 0, err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if entry, err = entryOf(header); err != nil {
			return 0, fmt.Errorf("entry %.100q: %w", header.Name, err)
		}
		if err := t.Foresee(entry.Size); err != nil {
			return 0, err
		}
		entry.Index = index
		index++
		if err := visit(&entry, archive); err != nil {
			return 0, err
		}
	}
}

func describe(err error, index int32) error {
	if _, overLimit := errors.AsType[*limits.Error](err); overLimit {
		return err
	}
	switch {
	case errors.Is(err, tar.ErrFieldTooLong):
		return limits.Exceeded("entry %d has an extended header of more than 1 MiB", index+1)
	case index == 0:
		return fmt.Errorf("not a tar archive: %w", err)
	}
	return fmt.Errorf("damaged tar archive after entry %d: %w", index, err)
}

// headerMeter measures what archive/tar reads to find the next entry, as it follows extended headers without end.
type headerMeter struct {
	*stream.Tar
	metering bool
	count    int64
}

func (m *headerMeter) next(archive *tar.Reader) (*tar.Header, int64, error) {
	m.metering, m.count = true, 0
	header, err := archive.Next()
	m.metering = false
	if errors.Is(err, tar.ErrInsecurePath) { // Only under a GODEBUG setting. Nothing is unpacked here.
		err = nil
	}
	return header, m.count, err
}

func (m *headerMeter) Read(p []byte) (int, error) {
	n, err := m.Tar.Read(p)
	if m.metering {
		if m.count += int64(n); m.count > limits.HeaderBytes {
			return 0, limits.Exceeded("an entry has more than %d MiB of headers", limits.HeaderBytes>>20)
		}
	}
	return n, err
}

// Seek lets archive/tar pass over contents without copying them. It only ever seeks forward from where it is.
func (m *headerMeter) Seek(offset int64, whence int) (int64, error) {
	if whence != io.SeekCurrent || offset < 0 {
		return 0, errors.ErrUnsupported
	}
	err := m.Skip(offset)
	if err == io.EOF { //nolint:errorlint // Only the bare value is a clean end.
		err = io.ErrUnexpectedEOF
	}
	return m.Offset(), err
}

var types = map[byte]rootfs.Type{
	tar.TypeReg:     rootfs.File,
	tar.TypeDir:     rootfs.Dir,
	tar.TypeSymlink: rootfs.Symlink,
	tar.TypeLink:    rootfs.HardLink,
	tar.TypeChar:    rootfs.CharDevice,
	tar.TypeBlock:   rootfs.BlockDevice,
	tar.TypeFifo:    rootfs.FIFO,
}

// entryOf clones every string, as each may be a slice of a large extended header.
func entryOf(h *tar.Header) (rootfs.Entry, error) {
	kind, known := types[h.Typeflag]
	switch {
	case h.Typeflag == tar.TypeGNUSparse:
		return rootfs.Entry{}, errors.New("it is a sparse file in GNU's format, which podman and CRI-O cannot unpack; make the layer without tar --sparse")
	case !known:
		return rootfs.Entry{}, fmt.Errorf("no runtime unpacks tar type %q; rebuild the layer", h.Typeflag)
	case len(h.Name) > rootfs.MaxPath || len(h.Linkname) > rootfs.MaxPath:
		return rootfs.Entry{}, limits.Exceeded("its path or link target is longer than %d bytes", rootfs.MaxPath)
	case !isID(h.Uid) || !isID(h.Gid):
		return rootfs.Entry{}, fmt.Errorf("owner %d:%d is out of range", h.Uid, h.Gid)
	}
	e := rootfs.Entry{
		Name:    strings.Clone(h.Name),
		Type:    kind,
		Mode:    uint32(h.Mode & 0o7777),
		UID:     uint32(h.Uid),
		GID:     uint32(h.Gid),
		ModTime: h.ModTime.Unix(),
	}
	switch kind {
	case rootfs.File:
		e.Size = h.Size
	case rootfs.Symlink, rootfs.HardLink:
		e.Link = strings.Clone(h.Linkname)
	case rootfs.CharDevice, rootfs.BlockDevice:
		e.DevMajor, e.DevMinor = uint32(h.Devmajor), uint32(h.Devminor)
	}
	for key, value := range h.PAXRecords {
		if name, isXattr := strings.CutPrefix(key, "SCHILY.xattr."); isXattr {
			if e.Xattrs == nil {
				e.Xattrs = map[string]string{}
			}
			e.Xattrs[strings.Clone(name)] = strings.Clone(value)
		}
	}
	return e, nil
}

func isID(id int) bool {
	return id >= 0 && int64(id) <= math.MaxUint32
}

package imagefile

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/uidready/uidready/layers/atomicfile"
	"github.com/uidready/uidready/layers/internal/compression"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/layers/textfile"
)

const (
	maxMembers  = 100_000
	maxLinkHops = 16

	// A compressed archive may grow to maxGrowth times its size, or to minAllowance if that is more.
	maxGrowth    = 200
	minAllowance = 4 << 30
	// maxSpooled bounds an archive that arrives through a pipe.
	maxSpooled = 256 << 30
)

// archive gives random access to the members of a tar, found in one pass over its headers.
type archive struct {
	io.Closer
	content io.ReaderAt
	members map[string]member
	// original is nil for a temporary copy.
	original *os.File
}

type member struct {
	offset, size int64
	link         string
}

// OpenArchive opens a tar. One that is compressed, or is a pipe, is first copied to a temporary file.
func OpenArchive(ctx context.Context, path string) (Files, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Cause(err)
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = errIsDirectory
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	if !info.Mode().IsRegular() {
		defer file.Close()
		return SpoolArchive(ctx, file)
	}
	if isCompressed(file) {
		defer file.Close()
		return spool(ctx, file, max(minAllowance, maxGrowth*info.Size()))
	}
	section := io.NewSectionReader(file, 0, info.Size())
	members, err := listMembers(section, func() int64 { at, _ := section.Seek(0, io.SeekCurrent); return at }, -1)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &archive{Closer: file, content: file, members: members, original: file}, nil
}

// SpoolArchive copies a tar from a stream to a temporary file, which Close removes.
func SpoolArchive(ctx context.Context, r io.Reader) (Files, error) { return spool(ctx, r, maxSpooled) }

func spool(ctx context.Context, r io.Reader, limit int64) (Files, error) {
	stream, err := compression.NewReader(r)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	file, err := atomicfile.Create(os.TempDir(), 0o600)
	if err != nil {
		return nil, spoolError(err)
	}
	copied := &copier{ctx: ctx, from: stream, to: file, limit: limit}
	members, err := listMembers(copied, func() int64 { return copied.count }, limit)
	if err != nil {
		file.Close()
		if copied.err != nil {
			return nil, copied.err
		}
		return nil, err
	}
	return &archive{Closer: file, content: file, members: members}, nil
}

func spoolError(err error) error {
	return fmt.Errorf("keeping a temporary copy in %s (TMPDIR chooses another place): %w", os.TempDir(), textfile.Cause(err))
}

func expansionError(limit int64) error {
	return fmt.Errorf("the archive expands beyond the limit of %d GiB; if it is trusted, decompress it first", limit>>30)
}

// copier keeps what is read through it.
type copier struct {
	ctx   context.Context
	from  io.Reader
	to    io.Writer
	count int64
	limit int64
	// err is a failure of the copying, and not of the tar.
	err error
}

func (c *copier) Read(p []byte) (int, error) {
	if c.err = c.ctx.Err(); c.err != nil {
		return 0, c.err
	}
	if c.count > c.limit { // headers alone can go on without end
		c.err = expansionError(c.limit)
		return 0, c.err
	}
	n, err := c.from.Read(p)
	if _, writeErr := c.to.Write(p[:n]); writeErr != nil {
		c.err = spoolError(writeErr)
		return 0, c.err
	}
	c.count += int64(n)
	return n, err
}

// listMembers walks the tar in r. A limit of -1 allows any size.
func listMembers(r io.Reader, position func() int64, limit int64) (map[string]member, error) {
	members := map[string]member{}
	reader := tar.NewReader(r)
	for count := 0; ; count++ {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return members, nil
		case err != nil && count == 0:
			return nil, errors.New("not an image: it is not a tar archive, plain or in gzip or zstd")
		case err != nil:
			return nil, fmt.Errorf("the archive is cut short or damaged: %w", err)
		case count == maxMembers:
			return nil, fmt.Errorf("the archive has more members than the limit of %d", maxMembers)
		case len(header.Name)+len(header.Linkname) > rootfs.MaxPath:
			return nil, fmt.Errorf("a name in the archive is longer than the limit of %d bytes", rootfs.MaxPath)
		case limit >= 0 && header.Size > limit-position():
			return nil, expansionError(limit)
		}
		name := memberName(header.Name)
		switch header.Typeflag {
		case tar.TypeReg:
			members[name] = member{offset: position(), size: header.Size}
		case tar.TypeLink:
			members[name] = member{link: memberName(header.Linkname)}
		case tar.TypeSymlink:
			members[name] = member{link: memberName(path.Join(path.Dir(name), header.Linkname))}
		}
	}
}

// memberName makes a copy, so that a name does not keep a huge extended header alive.
func memberName(name string) string { return strings.Clone(path.Clean("/" + name)) }

func (a *archive) open(name string) (io.ReadCloser, int64, error) {
	target := memberName(name)
	for range maxLinkHops {
		m, ok := a.members[target]
		if !ok {
			return nil, 0, fmt.Errorf("%s in the archive: %w", name, fs.ErrNotExist)
		}
		if m.link == "" {
			return io.NopCloser(io.NewSectionReader(a.content, m.offset, m.size)), m.size, nil
		}
		target = m.link
	}
	return nil, 0, fmt.Errorf("%s in the archive is a loop of links", name)
}

func (a *archive) stamp(name string) string {
	if a.original == nil {
		return ""
	}
	if stamp := stampOf(a.original); stamp != "" {
		return stamp + " " + name
	}
	return ""
}

func isCompressed(file io.ReaderAt) bool {
	head := make([]byte, compression.HeadSize)
	n, _ := file.ReadAt(head, 0) // a failure shows again when the file is read
	return compression.Of(head[:n]) != compression.None
}

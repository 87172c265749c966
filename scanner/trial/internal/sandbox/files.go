package sandbox

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"path"
	"strings"
)

// diffLimit bounds the listing of a container that makes files without end.
const diffLimit = 16 << 20

// The kinds of Change.
const (
	Added    = 'A'
	Modified = 'C'
	Deleted  = 'D'
)

// Change is a path that differs from the image. A directory counts as modified when anything below it changed.
type Change struct {
	Kind byte
	Path string
}

// ErrTooMuch says that a listing or a copy was cut at its limit. What came before that has been given.
var ErrTooMuch = errors.New("there is more than the limit")

// Diff lists the container's changes.
func (c *Container) Diff(ctx context.Context) ([]Change, error) {
	var changes []Change
	err := c.stream(ctx, diffLimit, func(listing io.Reader) error {
		lines := bufio.NewScanner(listing)
		lines.Buffer(nil, diffLimit+1)
		for lines.Scan() {
			if kind, name, _ := strings.Cut(lines.Text(), " "); len(kind) == 1 && path.IsAbs(name) {
				changes = append(changes, Change{kind[0], path.Clean(name)})
			}
		}
		return lines.Err()
	}, "container", "diff", c.Name)
	return changes, err
}

// Visitor gets an entry of an archive, by its absolute path.
type Visitor func(name string, header *tar.Header, content io.Reader)

// Read visits the file or tree at root, for up to limit bytes. Nothing is written to the host.
// podman gives each entry the container's user as its owner.
func (c *Container) Read(ctx context.Context, root string, limit int64, visit Visitor) error {
	return c.stream(ctx, limit, visit.under(path.Dir(root)), "cp", c.Name+":"+root, "-")
}

// Export visits all of the root file system, with the true owners and without the engine's volumes.
func (c *Container) Export(ctx context.Context, visit Visitor) error {
	return c.stream(ctx, math.MaxInt64, visit.under("/"), "export", c.Name)
}

func (visit Visitor) under(dir string) func(io.Reader) error {
	return func(archive io.Reader) error {
		for entries := tar.NewReader(archive); ; {
			switch header, err := entries.Next(); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			default:
				visit(path.Join(dir, header.Name), header, entries)
			}
		}
	}
}

// stream hands a client's output to read. Output beyond limit ends the client.
func (c *Container) stream(ctx context.Context, limit int64, read func(io.Reader) error, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	return c.engine.Client().Read(ctx, func(_ context.Context, output io.Reader) error {
		limited := &io.LimitedReader{R: output, N: limit}
		if err := read(limited); limited.N > 0 {
			return err
		}
		return ErrTooMuch
	}, args...)
}

package engine

import (
	"archive/tar"
	"bufio"
	"context"
	"io"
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

// Diff lists the container's changes.
func (c *Container) Diff(ctx context.Context) ([]Change, error) {
	var changes []Change
	err := c.stream(ctx, diffLimit, func(listing io.Reader) {
		for lines := bufio.NewScanner(listing); lines.Scan(); {
			if kind, name, _ := strings.Cut(lines.Text(), " "); len(kind) == 1 && path.IsAbs(name) {
				changes = append(changes, Change{kind[0], path.Clean(name)})
			}
		}
	}, "container", "diff", c.name)
	return changes, err
}

// Read visits the file or tree at root, by absolute path, for up to limit bytes. Nothing is written to the host.
func (c *Container) Read(ctx context.Context, root string, limit int64, visit func(name string, header *tar.Header, content io.Reader)) error {
	return c.stream(ctx, limit, func(archive io.Reader) {
		for entries := tar.NewReader(archive); ; {
			header, err := entries.Next()
			if err != nil {
				return
			}
			visit(path.Join(path.Dir(root), header.Name), header, entries)
		}
	}, "cp", c.name+":"+root, "-")
}

// stream hands a client's output to read. Output beyond limit ends the client and is no error.
func (c *Container) stream(ctx context.Context, limit int64, read func(io.Reader), args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	var stderr strings.Builder
	cmd := c.engine.command(ctx, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	limited := &io.LimitedReader{R: stdout, N: limit}
	read(limited)
	_, _ = io.Copy(io.Discard, limited)
	_ = stdout.Close()
	if err := cmd.Wait(); limited.N > 0 {
		return c.engine.explain(ctx, args[0], err, stderr.String())
	}
	return nil
}

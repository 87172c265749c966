// Package imagefile reads and writes images in the host's files: OCI layouts, and OCI and Docker archives.
package imagefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/layers/textfile"
)

const (
	indexFile    = "index.json"
	markerFile   = "oci-layout"
	manifestFile = "manifest.json"

	// maxListSize bounds the two lists of images, index.json and manifest.json.
	maxListSize = 32 << 20
)

// Files is a directory or an archive. It is safe for concurrent use.
type Files interface {
	open(name string) (content io.ReadCloser, size int64, err error)
	// stamp names a member's file in its present state. It is empty if a change could go unnoticed.
	stamp(name string) string
	Close() error
}

type directory string

// OpenDirectory opens a layout.
func OpenDirectory(path string) (Files, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, textfile.Cause(err)
	}
	if !info.IsDir() {
		return nil, errors.New("not a directory; for an archive, write oci-archive:FILE or docker-archive:FILE")
	}
	return directory(path), nil
}

func (d directory) open(name string) (io.ReadCloser, int64, error) { return d.openFile(name) }

func (d directory) stamp(name string) string {
	file, _, err := d.openFile(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	return stampOf(file)
}

func (d directory) openFile(name string) (*os.File, int64, error) {
	path := filepath.Join(string(d), filepath.FromSlash(name))
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would never return
		return nil, 0, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

func (directory) Close() error { return nil }

func readFile(files Files, name string, limit int64) ([]byte, error) {
	content, _, err := files.open(name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	raw, err := oci.ReadAll(content, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return raw, nil
}

func has(files Files, name string) bool {
	content, _, err := files.open(name)
	if err == nil {
		content.Close()
	}
	return !errors.Is(err, fs.ErrNotExist)
}

var errIsDirectory = errors.New("a directory, not an archive; for a layout, write oci:DIR")

func blobName(digest v1.Hash) string { return "blobs/" + digest.Algorithm + "/" + digest.Hex }

// blobs is an oci.Store over files.
type blobs struct {
	files Files
	// names holds the blobs that are not where a layout keeps them.
	names map[v1.Hash]string
}

func (b blobs) name(d v1.Descriptor) string { return cmp.Or(b.names[d.Digest], blobName(d.Digest)) }

func (b blobs) Stamp(d v1.Descriptor) (stamp string, isFile bool) {
	return b.files.stamp(b.name(d)), true
}

func (b blobs) Open(_ context.Context, d v1.Descriptor) (io.ReadCloser, error) {
	content, size, err := b.files.open(b.name(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("blob %s is missing", oci.Short(d.Digest))
	}
	if err != nil {
		return nil, err
	}
	if size != d.Size {
		content.Close()
		return nil, oci.SizeError(d, size)
	}
	return content, nil
}

func (b blobs) Confirm(ctx context.Context, d v1.Descriptor) error {
	content, err := b.Open(ctx, d)
	if err != nil {
		return err
	}
	return content.Close()
}

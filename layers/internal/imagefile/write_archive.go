package imagefile

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/uidready/uidready/layers/atomicfile"
	"github.com/uidready/uidready/layers/internal/oci"
)

// Style says how an archive lists its image. Docker 25 and later write both lists.
type Style struct {
	// OCI writes index.json.
	OCI bool
	// Docker writes manifest.json, and needs a single platform.
	Docker bool
}

// WriteArchive streams an image as a tar, which is the same for the same image. The name may be empty.
// The lists come last, so an archive that breaks off holds no image.
func WriteArchive(ctx context.Context, w io.Writer, name string, bundle *oci.Bundle, style Style) error {
	lists, err := archiveLists(name, bundle, style)
	if err != nil {
		return err
	}
	store, descriptors := bundle.Store, bundle.Blobs
	if style.OCI {
		store, descriptors = allBlobs(bundle)
	}
	return writeTar(ctx, w, store, descriptors, lists)
}

// WriteDockerArchive streams several images, given by name, as a tar that holds only the blobs that are asked for.
func WriteDockerArchive(ctx context.Context, w io.Writer, store oci.Store, blobs []v1.Descriptor, images map[string]*v1.Manifest) error {
	return writeTar(ctx, w, store, blobs, []listFile{dockerList(images)})
}

func writeTar(ctx context.Context, w io.Writer, store oci.Store, descriptors []v1.Descriptor, lists []listFile) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	out := tarWriter{tar.NewWriter(buffered), map[string]bool{".": true}}
	written := map[v1.Hash]bool{}
	for _, d := range descriptors {
		if written[d.Digest] {
			continue
		}
		written[d.Digest] = true
		if err := out.begin(blobName(d.Digest), d.Size); err != nil {
			return err
		}
		if err := oci.Copy(ctx, out, store, d); err != nil {
			return err
		}
	}
	for _, list := range lists {
		if err := out.begin(list.name, int64(len(list.content))); err != nil {
			return err
		}
		if _, err := out.Write(list.content); err != nil {
			return err
		}
	}
	return cmp.Or(out.Close(), buffered.Flush())
}

type listFile struct {
	name    string
	content []byte
}

func archiveLists(name string, bundle *oci.Bundle, style Style) ([]listFile, error) {
	var lists []listFile
	if style.OCI {
		entry := entryFor(bundle, name)
		if style.Docker && name != "" {
			entry.Annotations[nameAnnotation] = name
		}
		lists = append(lists, listFile{markerFile, []byte(marker)}, listFile{indexFile, indexOf(entry)})
	}
	if style.Docker {
		manifest, err := oci.Decode[v1.Manifest](bundle.Root().Raw)
		if err != nil {
			return nil, err
		}
		lists = append(lists, dockerList(map[string]*v1.Manifest{name: manifest}))
	}
	return lists, nil
}

func dockerList(images map[string]*v1.Manifest) listFile {
	var list []dockerImage
	for _, name := range slices.Sorted(maps.Keys(images)) {
		image := dockerImageOf(images[name])
		image.RepoTags = strings.Fields(name)
		list = append(list, image)
	}
	content, _ := json.Marshal(list) // strings always can be
	return listFile{manifestFile, content}
}

type tarWriter struct {
	*tar.Writer
	directories map[string]bool
}

func (w tarWriter) begin(name string, size int64) error {
	if err := w.directory(path.Dir(name)); err != nil {
		return err
	}
	return w.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Size: size, Mode: 0o644, ModTime: time.Unix(0, 0)})
}

func (w tarWriter) directory(name string) error {
	if w.directories[name] {
		return nil
	}
	w.directories[name] = true
	if err := w.directory(path.Dir(name)); err != nil {
		return err
	}
	return w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755, ModTime: time.Unix(0, 0)})
}

// ReplaceArchive puts what write produces at path, whole or not at all, and compressed if the name says so.
func ReplaceArchive(ctx context.Context, path string, write func(io.Writer) error) error {
	if _, err := CheckArchive(ctx, path); err != nil {
		return err
	}
	return atomicfile.Replace(path, func(w io.Writer) error { return compressFor(path, w, write) })
}

func compressFor(path string, w io.Writer, write func(io.Writer) error) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz", ".tgz":
		compressor := gzip.NewWriter(w)
		return cmp.Or(write(compressor), compressor.Close())
	case ".zst":
		compressor, err := zstd.NewWriter(w)
		if err != nil {
			return err
		}
		return cmp.Or(write(compressor), compressor.Close())
	}
	return write(w)
}

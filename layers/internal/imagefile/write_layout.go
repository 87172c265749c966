package imagefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers/atomicfile"
	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/layers/textfile"
)

const (
	marker         = `{"imageLayoutVersion":"1.0.0"}`
	parallelCopies = 4
)

// tagGrammar is the specification's for a name in a layout.
var tagGrammar = regexp.MustCompile(`^[A-Za-z0-9]+(([-._:@+/]|--|__)[A-Za-z0-9]+)*$`)

// CheckTag fails for a name that other tools would not find in a layout.
func CheckTag(tag string) error {
	if tag != "" && !tagGrammar.MatchString(tag) {
		return fmt.Errorf("%q is not a valid tag", tag)
	}
	return nil
}

// WriteLayout adds an image to the layout at dir, which is made if it is missing.
// Nothing shows in it until every blob has been copied and verified.
func WriteLayout(ctx context.Context, dir, tag string, bundle *oci.Bundle) error {
	if err := CheckTag(tag); err != nil {
		return err
	}
	if err := CheckLayout(dir); err != nil {
		return err
	}
	store, descriptors := allBlobs(bundle)
	staged := make([]*atomicfile.File, len(descriptors))
	defer func() {
		for _, file := range staged {
			if file != nil {
				file.Close()
			}
		}
	}()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCopies)
	for i, d := range descriptors {
		group.Go(func() (err error) {
			if oci.Copy(groupCtx, io.Discard, blobs{files: directory(dir)}, d) == nil {
				return nil
			}
			if staged[i], err = atomicfile.Create(atomicfile.NearestExisting(filepath.Join(dir, "blobs")), 0o644); err != nil {
				return textfile.Cause(err)
			}
			return oci.Copy(groupCtx, staged[i], store, d)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var c commit
	return c.run(ctx, dir, entryFor(bundle, tag), descriptors, staged)
}

// allBlobs lists a bundle as a layout sees it, where manifests are blobs too.
func allBlobs(bundle *oci.Bundle) (oci.Store, []v1.Descriptor) {
	store := oci.NewOverlay(bundle.Store)
	descriptors := slices.Clone(bundle.Blobs)
	for _, manifest := range bundle.Manifests {
		store.Add(manifest)
		descriptors = append(descriptors, manifest.Descriptor)
	}
	return store, descriptors
}

func entryFor(bundle *oci.Bundle, tag string) v1.Descriptor {
	root := bundle.Root()
	entry := v1.Descriptor{MediaType: root.MediaType, Digest: root.Digest, Size: root.Size, Platform: root.Platform}
	if tag != "" {
		entry.Annotations = map[string]string{tagAnnotation: tag}
	}
	return entry
}

// LayoutPaths returns the parts of the layout at dir. Other files may lie beside them.
func LayoutPaths(dir string) []string {
	return []string{filepath.Join(dir, indexFile), filepath.Join(dir, markerFile), filepath.Join(dir, "blobs")}
}

// currentIndex reads index.json, or gives an empty one where a layout can be started.
func currentIndex(dir string) ([]byte, error) {
	index, err := readFile(directory(dir), indexFile, maxListSize)
	if !errors.Is(err, fs.ErrNotExist) {
		return index, textfile.Cause(err)
	}
	contents, _ := os.ReadDir(dir) // a missing directory is as good as an empty one
	for _, entry := range contents {
		name := entry.Name()
		if !slices.Contains([]string{"blobs", markerFile, indexFile, "lost+found"}, name) && !strings.HasPrefix(name, ".") {
			return nil, fmt.Errorf("the directory is not an OCI layout, and holds other files, such as %q; choose an empty or new one", name)
		}
	}
	return indexOf(), nil
}

// commit makes staged files visible, and takes them back if it cannot finish.
type commit struct{ made []string }

func (c *commit) run(ctx context.Context, dir string, entry v1.Descriptor, descriptors []v1.Descriptor, staged []*atomicfile.File) (err error) {
	if err := c.mkdirAll(dir); err != nil {
		c.undo()
		return err
	}
	lock, err := lockLayout(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	defer func() {
		if err != nil {
			c.undo()
		}
	}()
	index, err := indexWith(dir, entry)
	if err != nil {
		return err
	}
	for i, d := range descriptors {
		if staged[i] == nil { // it was there, but another writer may have taken it back since
			err = blobs{files: directory(dir)}.Confirm(ctx, d)
		} else {
			err = c.publish(staged[i], filepath.Join(dir, filepath.FromSlash(blobName(d.Digest))))
		}
		if err != nil {
			return err
		}
	}
	if !has(directory(dir), markerFile) {
		if err := c.write(filepath.Join(dir, markerFile), []byte(marker)); err != nil {
			return err
		}
	}
	return c.write(filepath.Join(dir, indexFile), index)
}

// indexWith returns index.json with entry in place of the image of the same name.
func indexWith(dir string, entry v1.Descriptor) ([]byte, error) {
	index, err := currentIndex(dir)
	if err != nil {
		return nil, err
	}
	entries, err := oci.Entries(index)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", indexFile, err)
	}
	tag := entry.Annotations[tagAnnotation]
	otherName := func(d v1.Descriptor) bool { return d.Annotations[tagAnnotation] != tag }
	namesakes := slices.DeleteFunc(entries, otherName)
	// Several images without a name are not one image to replace.
	replace := tag != "" || len(namesakes) == 1 || arePlatforms(namesakes)
	return oci.Relist(index, entry, func(d v1.Descriptor) bool { return !otherName(d) && (replace || d.Digest == entry.Digest) })
}

func (c *commit) write(path string, content []byte) error {
	c.note(path)
	return atomicfile.Write(path, content)
}

// note remembers a file that is about to be made.
func (c *commit) note(path string) {
	if _, err := os.Lstat(path); err != nil {
		c.made = append(c.made, path)
	}
}

func (c *commit) publish(file *atomicfile.File, path string) error {
	if err := c.mkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	c.note(path)
	return file.Publish(path)
}

func (c *commit) mkdirAll(dir string) error {
	var missing []string
	for existing, path := atomicfile.NearestExisting(filepath.Clean(dir)), filepath.Clean(dir); path != existing; path = filepath.Dir(path) {
		missing = append(missing, path)
	}
	slices.Reverse(missing)
	c.made = append(c.made, missing...)
	return os.MkdirAll(dir, 0o755)
}

func (c *commit) undo() {
	for _, path := range slices.Backward(c.made) {
		_ = os.Remove(path) // a directory that another writer has filled stays
	}
}

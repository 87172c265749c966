package engine

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// Label marks every image and container that is made here.
const Label = "io.uidready.trial"

// Base is the image under test.
type Base struct {
	// Platform is OS/ARCH or OS/ARCH/VARIANT.
	Platform string
	DiffIDs  []string
	// Archive writes it in the format of `docker save`.
	Archive func(ctx context.Context, w io.Writer) error
}

// Image is a temporary image: the layers of a Base, one more, and a config of its own.
// Nothing else of the base's config comes along, so its labels cannot instruct the engine,
// and the engine mounts nothing on its VOLUMEs and runs no health check.
type Image struct {
	Name string
	// Layer is a plain tar.
	Layer  []byte
	Config Config
}

// Config is how an Image starts.
type Config struct {
	User       string
	Env        []string
	Cmd        []string
	WorkingDir string
	StopSignal string `json:",omitempty"`
	// Volumes get anonymous volumes, which start as a copy of the image's directory.
	// They are named here because in a flag a colon would make the image's text a path of the host.
	Volumes map[string]struct{} `json:",omitempty"`
}

// Load puts images into the engine. After an error too, the caller must remove them.
func (e *Engine) Load(ctx context.Context, base Base, images []Image) error {
	// An engine does not read a layer that it has, so the first try leaves the base's layers out.
	if e.load(ctx, base, images, e.omitLayers) == nil {
		return nil
	}
	return e.load(ctx, base, images, copyLayers)
}

// RemoveImages removes images, whether or not their loading got as far as that.
func (e *Engine) RemoveImages(ctx context.Context, names []string) error {
	remove := func(names ...string) error {
		_, err := e.output(context.WithoutCancel(ctx), append([]string{"rmi", "--force", "--no-prune"}, names...)...)
		return err
	}
	if remove(names...) == nil {
		return nil
	}
	// One may never have been loaded, or podman may have tripped over an image that another process was removing.
	var failures []error
	for _, name := range names {
		if err := remove(name); !isGone(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// layerWriter puts a base's layers into an archive and returns their names in it.
type layerWriter func(ctx context.Context, archive *tar.Writer, base Base) ([]string, error)

func (e *Engine) load(ctx context.Context, base Base, images []Image, layers layerWriter) error {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := writeArchive(ctx, writer, base, images, layers)
		writer.CloseWithError(err)
		written <- err
	}()
	// An interruption ends the input, not the client: a daemon would finish the load after we had cleaned up.
	_, err := e.feed(context.WithoutCancel(ctx), reader, "load", "--quiet")
	_ = reader.Close()
	if writeErr := <-written; writeErr != nil && !errors.Is(writeErr, io.ErrClosedPipe) {
		return writeErr
	}
	return err
}

// listing is one image in an archive's manifest.json.
type listing struct {
	Config   string
	RepoTags []string
	Layers   []string
}

func writeArchive(ctx context.Context, w io.Writer, base Base, images []Image, layers layerWriter) error {
	archive := tar.NewWriter(w)
	baseLayers, err := layers(ctx, archive, base)
	if err != nil {
		return err
	}
	var manifest []listing
	for i, image := range images {
		config, err := configFile(base, image)
		if err != nil {
			return err
		}
		configName, layerName := fmt.Sprintf("%x.json", sha256.Sum256(config)), fmt.Sprintf("trial-%d.tar", i)
		if err := errors.Join(addFile(archive, configName, config), addFile(archive, layerName, image.Layer)); err != nil {
			return err
		}
		manifest = append(manifest, listing{configName, []string{image.Name}, append(slices.Clone(baseLayers), layerName)})
	}
	text, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	return errors.Join(addFile(archive, "manifest.json", text), archive.Close())
}

func configFile(base Base, image Image) ([]byte, error) {
	type rootFS struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	}
	type labelled struct {
		Config
		Labels map[string]string
	}
	system, rest, _ := strings.Cut(base.Platform, "/")
	arch, variant, _ := strings.Cut(rest, "/")
	return json.Marshal(struct {
		OS      string   `json:"os"`
		Arch    string   `json:"architecture"`
		Variant string   `json:"variant,omitempty"`
		Config  labelled `json:"config"`
		RootFS  rootFS   `json:"rootfs"`
	}{
		system, arch, variant,
		// The name makes the image's ID unique, so that two trials never remove each other's image.
		labelled{image.Config, map[string]string{Label: image.Name}},
		rootFS{"layers", append(slices.Clone(base.DiffIDs), fmt.Sprintf("sha256:%x", sha256.Sum256(image.Layer)))},
	})
}

// omitLayers names the layers without their content. podman wants a file for each, and fails on its digest if it
// has to read it; Docker fails on the missing file.
func (e *Engine) omitLayers(_ context.Context, archive *tar.Writer, base Base) ([]string, error) {
	var names []string
	for i := range base.DiffIDs {
		name := fmt.Sprintf("omitted-%d.tar", i)
		names = append(names, name)
		if e.Name == Podman {
			if err := addFile(archive, name, []byte("omitted")); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

// copyLayers copies the base's own archive, less the files that would make the engine load and name the base itself.
func copyLayers(ctx context.Context, archive *tar.Writer, base Base) ([]string, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })()
	go func() { writer.CloseWithError(base.Archive(ctx, writer)) }()

	var manifest []listing
	for source := tar.NewReader(reader); ; {
		header, err := source.Next()
		switch {
		case errors.Is(err, io.EOF) && len(manifest) == 1:
			_, err = io.Copy(io.Discard, reader) // a failure may follow the last entry
			return manifest[0].Layers, err
		case err != nil:
		case path.Clean(header.Name) == "manifest.json":
			err = json.NewDecoder(source).Decode(&manifest)
		case !slices.Contains([]string{"index.json", "oci-layout", "repositories"}, path.Clean(header.Name)):
			if err = archive.WriteHeader(header); err == nil {
				_, err = io.Copy(archive, source)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("pass the image to the engine: %w", err)
		}
	}
}

func addFile(archive *tar.Writer, name string, content []byte) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := archive.Write(content)
	return err
}

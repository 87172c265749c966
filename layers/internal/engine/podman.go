package engine

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/internal/local"
	"github.com/uidready/uidready/layers/internal/reference"
)

// SavePodman copies an image out of podman's storage, in the family that it has there, since a conversion
// would lose its health check or annotations. It returns the transport that reads the copy.
func SavePodman(ctx context.Context, image string) (files local.Files, transport reference.Transport, err error) {
	flags, name := storeFlags(image)
	var described strings.Builder
	if err := run(ctx, nil, &described, "podman", append(flags, "image", "inspect", "--format", "{{.Id}} {{.ManifestType}}", "--", name)...); err != nil {
		return nil, "", err
	}
	id, manifestType, _ := strings.Cut(strings.TrimSpace(described.String()), " ")
	if types.MediaType(manifestType) == types.OCIManifestSchema1 {
		files, err = saveLayout(ctx, flags, id)
		return files, reference.Layout, err
	}
	err = pipe(ctx, func(ctx context.Context, w io.Writer) error {
		return run(ctx, nil, w, "podman", append(flags, "save", "--quiet", "--format", "docker-archive", id)...)
	}, func(ctx context.Context, r io.Reader) (err error) {
		files, err = local.SpoolArchive(ctx, r)
		return err
	})
	if err != nil && files != nil {
		files.Close()
	}
	return files, reference.DockerArchive, err
}

// saveLayout asks for a directory, as podman would spend most of its time compressing the layers of an archive.
func saveLayout(ctx context.Context, flags []string, id string) (local.Files, error) {
	dir, err := os.MkdirTemp("", "uidready-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := run(ctx, nil, nil, "podman", append(flags, "save", "--quiet", "--format", "oci-dir", "--uncompressed", "--output", dir, id)...); err != nil {
		return nil, err
	}
	return local.Adopt(dir)
}

// LoadPodman gives podman the archive that write produces. The image is spelled as for SavePodman.
func LoadPodman(ctx context.Context, image string, write func(context.Context, io.Writer) error) error {
	flags, _ := storeFlags(image)
	return pipe(ctx, write, func(ctx context.Context, r io.Reader) error {
		return run(ctx, r, nil, "podman", append(flags, "load", "--quiet")...)
	})
}

// storeFlags turns a leading "[DRIVER@ROOT+RUNROOT:OPTIONS]" into podman's flags.
func storeFlags(image string) (flags []string, name string) {
	store, name := reference.SplitStore(image)
	store, options, _ := strings.Cut(strings.Trim(store, "[]"), ":")
	driver, roots, hasDriver := strings.Cut(store, "@")
	if !hasDriver {
		driver, roots = "", store
	}
	root, runRoot, _ := strings.Cut(roots, "+")
	add := func(flag, value string) {
		if value != "" {
			flags = append(flags, flag+"="+value)
		}
	}
	add("--storage-driver", driver)
	add("--root", root)
	add("--runroot", runRoot)
	for option := range strings.SplitSeq(options, ",") {
		add("--storage-opt", option)
	}
	return flags, name
}

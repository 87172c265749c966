package layers

import (
	"context"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/engine"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
)

// savePodman copies an image out of podman's storage, in the family that it has there, since a conversion
// would lose its health check or annotations. It returns the transport that reads the copy.
func savePodman(ctx context.Context, image string) (imagefile.Files, imageref.Transport, error) {
	podman, name := podmanFor(image)
	// Every other command takes a manifest list for its image of this machine's platform.
	if podman.Run(ctx, nil, nil, "manifest", "exists", "--", name) == nil {
		return saveLayout(func(dir string) error {
			return podman.Run(ctx, nil, nil, "manifest", "push", "--quiet", "--all", "--", name, "oci:"+dir)
		})
	}
	var described strings.Builder
	if err := podman.Run(ctx, nil, &described, "image", "inspect", "--format", "{{.Id}} {{.ManifestType}}", "--", name); err != nil {
		return nil, "", err
	}
	id, manifestType, _ := strings.Cut(strings.TrimSpace(described.String()), " ")
	if types.MediaType(manifestType) != types.OCIManifestSchema1 {
		return saveArchive(ctx, podman, id)
	}
	// podman would spend most of its time compressing the layers of an archive.
	return saveLayout(func(dir string) error {
		return podman.Run(ctx, nil, nil, "save", "--quiet", "--format", "oci-dir", "--uncompressed", "--output", dir, id)
	})
}

func saveLayout(save func(dir string) error) (imagefile.Files, imageref.Transport, error) {
	dir, err := os.MkdirTemp("", "uidready-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir)
	if err := save(dir); err != nil {
		return nil, "", err
	}
	files, err := imagefile.Adopt(dir)
	return files, imageref.Layout, err
}

// podmanFor returns the client for the store that a leading "[DRIVER@ROOT+RUNROOT:OPTIONS]" names, and the rest of the name.
func podmanFor(image string) (podman engine.Client, name string) {
	podman.Name = engine.Podman
	store, name := imageref.SplitStore(image)
	store, options, _ := strings.Cut(strings.Trim(store, "[]"), ":")
	driver, roots, hasDriver := strings.Cut(store, "@")
	if !hasDriver {
		driver, roots = "", store
	}
	root, runRoot, _ := strings.Cut(roots, "+")
	add := func(flag, value string) {
		if value != "" {
			podman.Flags = append(podman.Flags, flag+"="+value)
		}
	}
	add("--storage-driver", driver)
	add("--root", root)
	add("--runroot", runRoot)
	for option := range strings.SplitSeq(options, ",") {
		add("--storage-opt", option)
	}
	return podman, name
}

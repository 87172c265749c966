// Package layers opens, reads and writes container images wherever they are kept.
package layers

import (
	"context"
	"io"

	"github.com/uidready/uidready/layers/internal/oci"
)

// Image is one platform of an image. Its manifest and config have been verified.
type Image struct {
	// Reference is the resolved name, in a form that Open accepts.
	Reference string
	// Digest names the image manifest.
	Digest string
	// Platform is OS/ARCH or OS/ARCH/VARIANT.
	Platform string
	Config   Config
	// Layers are in the order in which they are applied.
	Layers []Layer
	// History holds every build step, also those that made no layer, unmasked.
	History []string

	blobs   blobStore
	indexer *indexer
	stored  *oci.Image
	store   oci.Store
}

// Config is what an image says about how to run it.
type Config struct {
	User       string
	Env        []string
	Entrypoint []string
	Cmd        []string
	WorkingDir string
	// Volumes and ExposedPorts are sorted. A volume is a clean, absolute path. A port reads "80/tcp".
	Volumes      []string
	ExposedPorts []string
	// Healthcheck is the test as Docker stores it, such as ["CMD-SHELL", "curl -f localhost"].
	Healthcheck []string
	StopSignal  string
	Labels      map[string]string
}

// Layer describes one layer of an image.
type Layer struct {
	// Digest names the stored bytes. It is empty where the source has only a DiffID, as in an old Docker archive.
	Digest string
	// DiffID names the uncompressed tar.
	DiffID string
	// Size is that of the stored bytes.
	Size int64
	// Step is the build step from the image's history, unmasked.
	Step string
}

// blobStore gives the stored bytes of an image's layers.
type blobStore interface {
	// open streams a layer. The bytes are not yet verified.
	open(ctx context.Context, layer Layer) (io.ReadCloser, error)
	// confirm fails unless this user could open the layer now. A cached index is used only after it.
	confirm(ctx context.Context, layer Layer) error
	// stamp is oci.Store's Stamp.
	stamp(layer Layer) (stamp string, isFile bool)
}

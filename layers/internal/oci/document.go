// Package oci reads, checks and edits the manifests, indexes and configs of images, wherever they are stored.
package oci

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "crypto/sha512" // digests may use it
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Limits on what an image may bring. docs/images.md lists them.
const (
	MaxManifestSize = 4 << 20
	MaxConfigSize   = 8 << 20

	// maxObjects stops a document of a million "{}" from growing a hundredfold when decoded.
	maxObjects = 200_000
)

// Document is a manifest, index or config, and the descriptor that names it.
type Document struct {
	v1.Descriptor
	Raw []byte
}

// NewDocument describes raw.
func NewDocument(mediaType types.MediaType, raw []byte) Document {
	sum := sha256.Sum256(raw)
	digest := v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum[:])}
	return Document{v1.Descriptor{MediaType: mediaType, Digest: digest, Size: int64(len(raw))}, raw}
}

// IsManifest tells whether a registry keeps this type among its manifests, and not its blobs.
func IsManifest(t types.MediaType) bool { return t.IsImage() || t.IsIndex() || t.IsSchema1() }

// fetchDocument reads and verifies the document that d names.
func fetchDocument(ctx context.Context, store Store, d v1.Descriptor) (Document, error) {
	kind, limit := "config", int64(MaxConfigSize)
	if IsManifest(d.MediaType) {
		kind, limit = "manifest", MaxManifestSize
	}
	if err := checkDescriptor(d); err != nil {
		return Document{}, fmt.Errorf("%s: %w", kind, err)
	}
	if d.Size > limit {
		return Document{}, fmt.Errorf("%s %s: %w", kind, Short(d.Digest), tooLarge(limit))
	}
	var raw bytes.Buffer
	if err := Copy(ctx, &raw, store, d); err != nil {
		return Document{}, fmt.Errorf("%s: %w", kind, err)
	}
	return Document{d, raw.Bytes()}, nil
}

// ReadAll reads a document whose size nobody has stated.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err == nil && int64(len(raw)) > limit {
		return nil, tooLarge(limit)
	}
	return raw, err
}

// Decode is json.Unmarshal for documents from strangers.
func Decode[T any](raw []byte) (*T, error) {
	if bytes.Count(raw, []byte("{")) > maxObjects {
		return nil, fmt.Errorf("more JSON objects than the limit of %d", maxObjects)
	}
	value := new(T)
	err := json.Unmarshal(raw, value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("unexpected JSON %s at %q", wrong.Value, "."+wrong.Field)
	}
	if err != nil {
		return nil, fmt.Errorf("not valid: %w", err)
	}
	return value, nil
}

// Short abbreviates a digest for messages.
func Short(digest v1.Hash) string {
	return digest.Algorithm + ":" + digest.Hex[:min(12, len(digest.Hex))]
}

func tooLarge(limit int64) error { return fmt.Errorf("larger than the limit of %d MiB", limit>>20) }

func checkDescriptor(d v1.Descriptor) error {
	if d.Digest.Hex == "" {
		return errors.New("a descriptor has no digest")
	}
	if d.Size < 0 {
		return fmt.Errorf("%s has a negative size", Short(d.Digest))
	}
	return nil
}

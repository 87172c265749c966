package layers

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/testimages"
)

// countingStore holds layers in memory and counts how often each is opened.
type countingStore struct {
	mu      sync.Mutex
	blobs   map[string][]byte
	opens   int
	refusal error
}

func (s *countingStore) open(_ context.Context, layer Layer) (io.ReadCloser, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusal != nil {
		return nil, s.refusal
	}
	s.opens++
	return io.NopCloser(bytes.NewReader(s.blobs[layer.Digest])), nil
}

func (s *countingStore) confirm(context.Context, Layer) error { return s.refusal }

func (*countingStore) stamp(Layer) (string, bool) { return "", false }

// image makes an image of stored layers.
func (s *countingStore) image(x *indexer, blobs ...[]byte) *Image {
	if s.blobs == nil {
		s.blobs = map[string][]byte{}
	}
	img := &Image{Reference: "example", blobs: s, indexer: x}
	for _, blob := range blobs {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(blob))
		s.blobs[digest] = blob
		img.Layers = append(img.Layers, Layer{Digest: digest, Size: int64(len(blob))})
	}
	return img
}

func gzippedTar(t testing.TB, entries ...testimages.Entry) []byte {
	t.Helper()
	plain, err := testimages.Tar(entries...)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(plain)
	_ = w.Close()
	return out.Bytes()
}

// scriptKeeper keeps files named *.sh, and hides the word "secret". Its value is its version.
type scriptKeeper string

func (k scriptKeeper) Version() string { return string(k) }

func (scriptKeeper) MayCache(e *rootfs.Entry) bool { return e.Link != "secret" }

func (scriptKeeper) Mask(_ *rootfs.Entry, kept []byte) []byte {
	return bytes.ReplaceAll(kept, []byte("hush"), []byte("***"))
}

func (k scriptKeeper) Keep(e *rootfs.Entry, content io.Reader) []byte {
	if !strings.HasSuffix(e.Name, ".sh") {
		return nil
	}
	return k.Distill(e, content)
}

func (scriptKeeper) Distill(_ *rootfs.Entry, content io.Reader) []byte {
	data, _ := io.ReadAll(content)
	return []byte(strings.ReplaceAll(string(data), "secret", "***"))
}

func mustSnapshot(t testing.TB, img *Image) *Snapshot {
	t.Helper()
	s, err := img.Snapshot(t.Context(), scriptKeeper("1"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

package testimages

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// WriteLayout adds the image to the OCI layout at dir, which it makes if need be.
func (img Image) WriteLayout(dir, tag string) error {
	built, err := img.Build()
	if err != nil {
		return err
	}
	store, err := layout.FromPath(dir)
	if err != nil {
		if store, err = layout.Write(dir, empty.Index); err != nil {
			return fmt.Errorf("make layout %q: %w", dir, err)
		}
	}
	return store.AppendImage(built, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": tag}))
}

// Layout writes the image to a temporary OCI layout and returns its reference.
func (img Image) Layout(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := img.WriteLayout(dir, "latest"); err != nil {
		t.Fatal(err)
	}
	return "oci:" + dir + ":latest"
}

// WriteRegistry pushes the image to a registry on loopback.
func (img Image) WriteRegistry(reference string) error {
	built, err := img.Build()
	if err != nil {
		return err
	}
	parsed, err := name.ParseReference(reference, name.Insecure)
	if err != nil {
		return err
	}
	return remote.Write(parsed, built)
}

// Push pushes the image to a registry on loopback and returns its reference.
func (img Image) Push(t testing.TB, reference string) string {
	t.Helper()
	if err := img.WriteRegistry(reference); err != nil {
		t.Fatal(err)
	}
	return reference
}

// ServeRegistry starts an in-process registry on loopback.
func ServeRegistry() (host string, stop func()) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	return strings.TrimPrefix(server.URL, "http://"), server.Close
}

// Registry starts an in-process registry for one test and returns its host and port.
func Registry(t testing.TB) string {
	host, stop := ServeRegistry()
	t.Cleanup(stop)
	return host
}

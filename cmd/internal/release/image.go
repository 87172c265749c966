package main

import (
	"bytes"
	"encoding/pem"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// writeImage writes an archive that podman load, docker load and skopeo take.
func writeImage(binaryFile, arch, reference, out string) error {
	tag, err := name.NewTag(reference)
	if err != nil {
		return err
	}
	layer, err := imageLayer(binaryFile)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User: "65532", Entrypoint: []string{"/usr/local/bin/uidready"}, Cmd: []string{"--help"},
			Env:    []string{"PATH=/usr/local/bin", "HOME=/tmp"},
			Labels: map[string]string{"org.opencontainers.image.title": "uidready", "org.opencontainers.image.licenses": "Apache-2.0"},
		},
	})
	if err != nil {
		return err
	}
	if image, err = mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{CreatedBy: "make image"}}); err != nil {
		return err
	}
	return tarball.WriteToFile(out, tag, image)
}

func imageLayer(binaryFile string) (v1.Layer, error) {
	binary, err := os.ReadFile(binaryFile)
	if err != nil {
		return nil, err
	}
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	var members []member
	for _, dir := range []string{"etc/", "etc/ssl/", "etc/ssl/certs/", "licenses/", "usr/", "usr/local/", "usr/local/bin/"} {
		members = append(members, member{name: dir, mode: 0o755})
	}
	members = append(members,
		member{"tmp/", 0o1777, nil},
		member{"etc/passwd", 0o644, []byte("root:x:0:0:root:/:/sbin/nologin\nuidready:x:65532:0:uidready:/tmp:/sbin/nologin\n")},
		member{"etc/group", 0o644, []byte("root:x:0:\n")},
		member{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates()},
		member{"licenses/LICENSE", 0o644, licence},
		member{"usr/local/bin/uidready", 0o755, binary},
	)
	var content bytes.Buffer
	if err := writeTar(&content, members); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil })
}

// certificates are Mozilla's roots, not the build machine's, which may trust private ones.
// A root that is trusted only under a constraint is left out, as PEM cannot carry that.
func certificates() []byte {
	var all []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}

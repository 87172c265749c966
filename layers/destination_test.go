package layers_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func TestATarThatIsNoImageIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	if err := (testimages.Image{Layers: []testimages.Layer{testimages.Base()}}).WriteLayout(dir, "app"); err != nil {
		t.Fatal(err)
	}
	client := layers.NewClient(layers.Options{})
	sources, err := client.Open(t.Context(), "oci:"+dir, "")
	if err != nil {
		t.Fatal(err)
	}
	defer sources[0].Close()
	for _, member := range []string{"notes.txt", "manifest.json", "index.json"} {
		var backup bytes.Buffer
		archive, name := tar.NewWriter(&backup), filepath.Join(t.TempDir(), "backup.tar")
		headerErr := archive.WriteHeader(&tar.Header{Name: member, Size: 2})
		_, err := archive.Write([]byte("{}"))
		if err := errors.Join(headerErr, err, archive.Close(), os.WriteFile(name, backup.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
		_, err = client.Write(t.Context(), sources[0], name)
		if after, _ := os.ReadFile(name); err == nil || !bytes.Equal(after, backup.Bytes()) {
			t.Errorf("a tar of %s was replaced (%v)", member, err)
		}
	}
}

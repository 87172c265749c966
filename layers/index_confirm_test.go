package layers

import (
	"testing"

	"github.com/uidready/uidready/testimages"
)

// stampedStore plays files of this host.
type stampedStore struct {
	*countingStore
	now string
}

func (s stampedStore) stamp(Layer) (string, bool) { return s.now, true }

func TestOnlyAChangedFileIsHashedAgain(t *testing.T) {
	dir, store, blob := t.TempDir(), &countingStore{}, gzippedTar(t, testimages.File("/a", 0o644, "a"))
	for i, step := range []struct {
		stamp string
		opens int
	}{{"one", 1}, {"one", 1}, {"two", 2}, {"two", 2}, {"", 3}, {"", 4}} {
		img := store.image(newIndexer(dir, 0, nil), blob)
		img.blobs = stampedStore{store, step.stamp}
		if mustSnapshot(t, img); store.opens != step.opens {
			t.Errorf("after scan %d the layer was read %d times, want %d", i+1, store.opens, step.opens)
		}
	}
}

func TestSecretInAHeaderStaysOffTheDisk(t *testing.T) {
	dir, store, blob := t.TempDir(), &countingStore{}, gzippedTar(t, testimages.Symlink("/a", "secret"))
	for range 2 {
		mustSnapshot(t, store.image(newIndexer(dir, 0, nil), blob))
	}
	if store.opens != 2 {
		t.Error("the second scan found the index on disk")
	}
}

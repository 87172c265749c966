package layers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/tarindex"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/testimages"
)

func twoLayers(t testing.TB) [][]byte {
	return [][]byte{
		gzippedTar(t, testimages.Dir("tmp", 0o1777), testimages.File("run.sh", 0o755, "echo secret")),
		gzippedTar(t, testimages.File("tmp/a", 0o644, "a secret"), testimages.File("tmp/b", 0o644, "b secret"), testimages.HardLink("tmp/c", "tmp/b")),
	}
}

func wantContent(t *testing.T, s *Snapshot, name, want string) {
	t.Helper()
	if got, err := s.Content(t.Context(), s.Tree.Lookup(name)); err != nil || string(got) != want {
		t.Errorf("%s: got %q and %v, want %q", name, got, err, want)
	}
}

func (s *countingStore) wantOpens(t *testing.T, want int) {
	t.Helper()
	if s.opens != want {
		t.Errorf("layers were opened %d times, want %d", s.opens, want)
	}
	s.opens = 0
}

func TestSnapshotColdThenWarm(t *testing.T) {
	dir, store := t.TempDir(), new(countingStore)
	var last Progress
	fresh := func() *Image { return store.image(newIndexer(dir, 0, func(p Progress) { last = p }), twoLayers(t)...) }

	cold := mustSnapshot(t, fresh())
	wantContent(t, cold, "/run.sh", "echo ***")
	store.wantOpens(t, 2)
	wantContent(t, cold, "/tmp/a", "a ***")
	wantContent(t, cold, "/tmp/c", "b ***")
	store.wantOpens(t, 1)

	last = Progress{}
	img := fresh()
	warm := mustSnapshot(t, img)
	wantContent(t, warm, "/run.sh", "echo ***")
	wantContent(t, warm, "/tmp/b", "b ***")
	store.wantOpens(t, 0)
	if !reflect.DeepEqual(warm.entries, cold.entries) {
		t.Errorf("warm %+v, cold %+v", warm.entries, cold.entries)
	}
	if total := img.Layers[0].Size + img.Layers[1].Size; last != (Progress{"example", total, total}) {
		t.Errorf("progress ended at %+v", last)
	}

	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), "secret") {
			t.Errorf("%s holds what the keeper hid", file)
		}
		if err := os.Truncate(file, 33); err != nil {
			t.Fatal(err)
		}
	}
	wantContent(t, mustSnapshot(t, fresh()), "/tmp/a", "a ***")
	store.wantOpens(t, 3)

	if _, err := fresh().Snapshot(t.Context(), scriptKeeper("2")); err != nil {
		t.Fatal(err)
	}
	store.wantOpens(t, 2)
}

func TestCachedLayerDoesNotStandInForAccess(t *testing.T) {
	dir := t.TempDir()
	same := newIndexer(dir, 0, nil)
	mustSnapshot(t, new(countingStore).image(same, twoLayers(t)...))
	denied := &countingStore{refusal: errors.New("denied")}
	for _, x := range []*indexer{same, newIndexer(dir, 0, nil)} {
		if _, err := denied.image(x, twoLayers(t)...).Snapshot(t.Context(), scriptKeeper("1")); !errors.Is(err, denied.refusal) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCacheCannotBePoisoned(t *testing.T) {
	x, layers := newIndexer(t.TempDir(), 0, nil), twoLayers(t)
	liar := new(countingStore)
	img := liar.image(x, layers[0])
	img.Layers[0].Size, liar.blobs[img.Layers[0].Digest] = 0, layers[1]
	if _, err := img.Snapshot(t.Context(), scriptKeeper("1")); !strings.Contains(fmt.Sprint(err), "digest mismatch") {
		t.Fatalf("got %v", err)
	}
	// Nor does a false diff_id speak for another layer.
	for i, want := range []string{"/run.sh", "/tmp/a"} {
		img := new(countingStore).image(x, layers[i])
		img.Layers[0].Size, img.Layers[0].DiffID = 0, "sha256:claimed"
		if mustSnapshot(t, img).Tree.Lookup(want) == nil {
			t.Errorf("%s is missing", want)
		}
	}
}

func TestFleetIndexesEachLayerOnce(t *testing.T) {
	x, store, base := newIndexer("", 4, nil), new(countingStore), twoLayers(t)
	var images []*Image
	for i := range 100 {
		images = append(images, store.image(x, base[0], base[1], gzippedTar(t, testimages.File(fmt.Sprint(i), 0o644, ""))))
	}
	var group sync.WaitGroup
	for i, img := range images {
		group.Go(func() {
			if s, err := img.Snapshot(t.Context(), nil); err != nil || s.Tree.Lookup(fmt.Sprint(i)) == nil {
				t.Errorf("image %d: %v", i, err)
			}
		})
	}
	group.Wait()
	store.wantOpens(t, 102)
}

func TestFailureIsNotShared(t *testing.T) {
	var memo indexMemo
	var group sync.WaitGroup
	want := new(tarindex.Index)
	_, _ = memo.get(t.Context(), "key", func() (*tarindex.Index, error) {
		group.Go(func() {
			if got, err := memo.get(t.Context(), "key", func() (*tarindex.Index, error) { return want, nil }); got != want {
				t.Errorf("the second image got %v", err)
			}
		})
		return nil, context.DeadlineExceeded
	})
	group.Wait()
}

func TestLimitsSpanLayersAndCaches(t *testing.T) {
	x, store, layers := newIndexer("", 0, nil), new(countingStore), twoLayers(t)
	x.limit[limits.Paths] = 5
	mustSnapshot(t, store.image(x, layers[0]))
	mustSnapshot(t, store.image(x, layers[1]))
	if _, err := store.image(x, layers...).Snapshot(t.Context(), scriptKeeper("1")); !strings.Contains(fmt.Sprint(err), "more than 5 entries") {
		t.Errorf("got %v", err)
	}
	if _, err := store.image(x, make([][]byte, 501)...).Snapshot(t.Context(), nil); !strings.Contains(fmt.Sprint(err), "more than 500 layers") {
		t.Errorf("got %v", err)
	}
}

func TestSnapshotReadFiles(t *testing.T) {
	store := new(countingStore)
	s := mustSnapshot(t, store.image(newIndexer("", 0, nil), twoLayers(t)...))
	store.opens = 0
	var got []string
	nodes := []*rootfs.Node{s.Tree.Lookup("/tmp/b"), s.Tree.Lookup("/tmp/c"), s.Tree.Lookup("/tmp/a")}
	collect := func(_ *rootfs.Node, content io.Reader) error {
		data, err := io.ReadAll(content)
		got = append(got, string(data))
		return err
	}
	if err := s.ReadFiles(t.Context(), nodes, collect); err != nil || strings.Join(got, ",") != "a secret,b secret" {
		t.Errorf("got %q, %v", got, err)
	}
	store.wantOpens(t, 1)

	store.blobs[s.Image.Layers[1].Digest][4] ^= 1 // the time in the gzip header
	if err := s.ReadFiles(t.Context(), nodes, collect); !strings.Contains(fmt.Sprint(err), "digest mismatch") {
		t.Errorf("ReadFiles of a changed layer: %v", err)
	}
	if _, err := s.Content(t.Context(), nodes[0]); !strings.Contains(fmt.Sprint(err), "digest mismatch") {
		t.Errorf("Content of a changed layer: %v", err)
	}
}

func TestSnapshotAsAndWith(t *testing.T) {
	s := mustSnapshot(t, new(countingStore).image(newIndexer("", 0, nil), twoLayers(t)...))
	if ours, theirs := s.Tree.Lookup("/tmp").Mode, s.As(rootfs.Containerd).Tree.Lookup("/tmp").Mode; ours != 0o755 || theirs != 0o1777 {
		t.Errorf("/tmp has mode %o, and under containerd %o", ours, theirs)
	}
	tree, opened := s.Tree.Clone(), *s.Tree.Lookup("/tmp/a").Entry
	opened.Mode = 0o664
	tree.Put("/tmp/a", &opened, 1)
	tree.Put("/new", &rootfs.Entry{Kept: []byte("new")}, rootfs.NoLayer)
	changed := s.With(tree, Config{User: "1001"}).As(rootfs.Containerd)
	wantContent(t, changed, "/tmp/a", "a ***")
	wantContent(t, changed, "/new", "new")
}

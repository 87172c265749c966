package tarindex

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/stream"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/testimages"
)

var smallLimits = limits.Usage{limits.Paths: 1000, limits.Memory: 1 << 20, limits.Headers: 8 << 20, limits.Expansion: 8 << 20}

func keepStart(_ *rootfs.Entry, content io.Reader) []byte {
	start, _ := io.ReadAll(io.LimitReader(content, 4))
	return start
}

func read(t testing.TB, layer []byte, limit limits.Usage, keep Keep) (index *Index, err error) {
	budget := limits.NewBudget(limit)
	blob := stream.Blob{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(layer)), Size: int64(len(layer))}
	err = stream.Read(t.Context(), bytes.NewReader(layer), blob, budget, func(t *stream.Tar) (err error) {
		index, err = Read(t, budget, keep)
		return err
	})
	return index, err
}

func archive(t testing.TB, entries ...testimages.Entry) []byte {
	t.Helper()
	data, err := testimages.Tar(entries...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func many(count int, entry func(name string) testimages.Entry) []testimages.Entry {
	entries := make([]testimages.Entry, count)
	for i := range entries {
		entries[i] = entry(fmt.Sprint(i))
	}
	return entries
}

func sampleLayer(t testing.TB) []byte {
	return archive(t,
		testimages.Entry{Header: tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "git"}}},
		testimages.Dir("app", 0o2775).Owned(1000680000, 5),
		testimages.File("app/run", 0o4755, "#!/bin/sh").WithXattr("user.note", "hello"),
		testimages.File("app/empty", 0o644, ""),
		testimages.Symlink("app/link", "run"),
	)
}

func TestRead(t *testing.T) {
	index, err := read(t, sampleLayer(t), smallLimits, keepStart)
	if err != nil {
		t.Fatal(err)
	}
	const then = 1_700_000_000
	want := []rootfs.Entry{
		{Name: "app/", Type: rootfs.Dir, Mode: 0o2775, UID: 1000680000, GID: 5, ModTime: then},
		{Name: "app/run", Index: 1, Mode: 0o4755, Size: 9, Kept: []byte("#!/b"), Xattrs: map[string]string{"user.note": "hello"}, ModTime: then},
		{Name: "app/empty", Index: 2, Mode: 0o644, Kept: []byte{}, ModTime: then},
		{Name: "app/link", Index: 3, Type: rootfs.Symlink, Mode: 0o777, Link: "run", ModTime: then},
	}
	if !reflect.DeepEqual(index.Entries, want) {
		t.Errorf("got  %+v\nwant %+v", index.Entries, want)
	}
	if empty, err := read(t, nil, smallLimits, nil); err != nil || len(empty.Entries) != 0 {
		t.Errorf("an empty layer gave %v, %v", empty, err)
	}
}

func TestRefusals(t *testing.T) {
	file := func(name string) testimages.Entry { return testimages.File(name, 0o644, "") }
	withXattr := func(size int) func(string) testimages.Entry {
		return func(name string) testimages.Entry { return file(name).WithXattr("user.a", strings.Repeat("x", size)) }
	}
	withComment := func(name string) testimages.Entry {
		e := file(name)
		e.Header.PAXRecords = map[string]string{"comment": strings.Repeat("x", 900_000)}
		return e
	}
	announced := func(h tar.Header) []byte {
		var out bytes.Buffer
		if err := tar.NewWriter(&out).WriteHeader(&h); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	commented := archive(t, withComment("a"))
	extendedHeader := commented[:len(commented)-3*512]

	for _, c := range []struct {
		want  string
		layer []byte
	}{
		{"more than 1000 entries", archive(t, many(1001, file)...)},
		{"more than 1000 entries", archive(t, file(strings.Repeat("d/", 1001)+"f"))},
		{"longer than 4096 bytes", archive(t, file(strings.Repeat("d/", 2100)+"f"))},
		{"longer than 4096 bytes", archive(t, testimages.Symlink("l", strings.Repeat("t", 4097)))},
		{"1 MiB of paths, attributes", archive(t, many(20, withXattr(60_000))...)},
		{"1 MiB of paths", archive(t, file(strings.Repeat("dir/", 900)+"f"))},
		{"8 MiB of tar headers", archive(t, many(10, withComment)...)},
		{"4 MiB of headers", slices.Repeat(extendedHeader, 5)},
		{"decompression bomb", announced(tar.Header{Name: "zeros", Size: 1 << 40})},
		{"unexpected EOF", announced(tar.Header{Name: "cut", Size: 5000})},
		{"tar type 'Z'", announced(tar.Header{Name: "odd", Typeflag: 'Z'})},
		{"out of range", announced(tar.Header{Name: "odd", Uid: -1})},
		{"not a tar archive", bytes.Repeat([]byte(`{"json": true}`), 100)},
	} {
		if _, err := read(t, c.layer, smallLimits, nil); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %.300v, want %q", err, c.want)
		}
	}
}

func TestKeptContentsAreBounded(t *testing.T) {
	layer := archive(t, many(2*batchSize+1, func(name string) testimages.Entry { return testimages.File(name, 0o644, "") })...)
	script := make([]byte, 1<<20)
	index, err := read(t, layer, limits.PerImage, func(*rootfs.Entry, io.Reader) []byte { return script })
	if err != nil {
		t.Fatal(err)
	}
	for i, e := range index.Entries {
		if e.Name != fmt.Sprint(i) || (e.Kept != nil) != (i < limits.KeptBytes>>20) {
			t.Fatalf("entry %d is %q with %d bytes kept", i, e.Name, len(e.Kept))
		}
	}
}

func checkRoundTrip(t *testing.T, index *Index) {
	decoded, err := Decode(index.Encode())
	if err != nil || decoded.Usage != index.Usage || !slices.EqualFunc(decoded.Entries, index.Entries, func(a, b rootfs.Entry) bool { return reflect.DeepEqual(a, b) }) {
		t.Fatalf("%+v was decoded as %+v, %v", index, decoded, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampleLayer(f))
	f.Add([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Add([]byte("\x28\xb5\x2f\xfd\x00\x00\x03\x20\x00\x00"))
	f.Fuzz(func(t *testing.T, layer []byte) {
		index, err := read(t, layer, smallLimits, keepStart)
		if err != nil {
			return
		}
		checkRoundTrip(t, index)
		rootfs.Merge([][]rootfs.Entry{index.Entries, index.Entries}, rootfs.ContainersStorage)
	})
}

func FuzzDecode(f *testing.F) {
	index, err := read(f, sampleLayer(f), smallLimits, keepStart)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(index.Encode())
	f.Add([]byte("\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if index, err := Decode(data); err == nil {
			checkRoundTrip(t, index)
			if _, err := Decode(data[:len(data)-1]); err == nil {
				t.Fatal("a cut index was accepted")
			}
		}
	})
}

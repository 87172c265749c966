//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("report.json", "latest.json"), Write("latest.json", []byte("old")))
	must(t, os.Chmod("report.json", 0o600), Write("latest.json", []byte("new")))
	wantContent(t, "report.json", "new")
	info, _ := os.Stat("report.json")
	entries, _ := os.ReadDir(".")
	if info.Mode() != 0o600 || len(entries) != 2 || entries[0].Type() != os.ModeSymlink {
		t.Errorf("got mode %s among %v", info.Mode(), entries)
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("file", []byte("old")))
	err := Replace("file", func(w io.Writer) error {
		fmt.Fprint(w, "half")
		return io.ErrShortWrite
	})
	if entries, _ := os.ReadDir("."); !errors.Is(err, io.ErrShortWrite) || len(entries) != 1 {
		t.Errorf("got %v among %v", err, entries)
	}
	wantContent(t, "file", "old")
}

func TestStreamsAreNotReplaced(t *testing.T) {
	dir := t.TempDir()
	log, link := filepath.Join(dir, "log"), filepath.Join(dir, "link")
	file, err := os.Create(log)
	must(t, err)
	defer file.Close()
	must(t, os.Symlink(fmt.Sprint("/dev/fd/", file.Fd()), link), Write(link, []byte("one ")), Write(link, []byte("two")))
	wantContent(t, log, "one two")
	for name, want := range map[string]bool{os.DevNull: true, log: false, dir: false, "missing": false} {
		if _, stream := Target(name); stream != want {
			t.Errorf("%s: stream is %t", name, stream)
		}
	}
}

//go:build unix

package textfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriteKeepsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "report.json"), filepath.Join(dir, "latest.json")
	if err := os.WriteFile(file, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("report.json", link); err != nil {
		t.Fatal(err)
	}
	if err := CheckWritable(link); err != nil {
		t.Fatal(err)
	}
	if text, _ := Read(file, nil); text != "old" {
		t.Errorf("the check left %q", text)
	}
	if err := Write(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	text, _ := Read(file, nil)
	info, _ := os.Stat(file)
	entries, _ := os.ReadDir(dir)
	if text != "new" || info.Mode() != 0o600 || len(entries) != 2 || entries[0].Type() != os.ModeSymlink {
		t.Errorf("got %q with mode %s among %v", text, info.Mode(), entries)
	}
}

func TestStreamsAreNotReplaced(t *testing.T) {
	if !isStream(os.DevNull) || isStream("write.go") || isStream(".") || isStream("missing") {
		t.Error("only a device is a stream")
	}
}

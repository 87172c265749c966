package trial

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestParseRange(t *testing.T) {
	for text, want := range map[string][2]int64{"1000680000/10000": {1000680000, 1000689999}, "5-9": {5, 9}, "7/1": {7, 7}} {
		if first, last, err := parseRange(text); err != nil || [2]int64{first, last} != want {
			t.Errorf("%s gave %d, %d, %v", text, first, last, err)
		}
	}
	for _, text := range []string{"5", "0/10", "5/0", "9-5", "2147483647/2", "-1/5", "a/b"} {
		if _, _, err := parseRange(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestParseRequest(t *testing.T) {
	for text, want := range map[string]string{"8080": "/", ":8080/a b?c=d": "/a%20b?c=d"} {
		if got, err := parseRequest(text); err != nil || got[0].Port != 8080 || got[0].Path != want {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"/healthz", "0/", "70000/", "http://localhost:8080/", "80/a\r\nHost: x"} {
		if _, err := parseRequest(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("8080/10000")
	f.Fuzz(func(t *testing.T, text string) {
		if first, last, err := parseRange(text); err == nil && text != "" && (first < 1 || last < first) {
			t.Errorf("got the range %d to %d", first, last)
		}
		if requests, _ := parseRequest(text); len(requests) > 0 && strings.ContainsAny(requests[0].Path, " \r\n") {
			t.Errorf("got the path %q", requests[0].Path)
		}
	})
}

func TestPrepareTakesAnEngineThatWorks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	client := func(name, script string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	expectError := func(options Options, want string) {
		t.Helper()
		if _, err := options.Prepare(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expectError(Options{}, "install podman")
	client("docker", `echo '{"ServerErrors": ["Cannot connect to the Docker daemon"]}'`)
	expectError(Options{}, "Cannot connect to the Docker daemon")

	client("podman", "echo 'Error: no storage' >&2; exit 125")
	client("docker", `echo '{"OSType": "linux", "Architecture": "aarch64"}'`)
	expectError(Options{Engine: "podman"}, "no storage")
	if options, err := (Options{}).Prepare(t.Context()); err != nil || options.engine.Name != "docker" || options.engine.Arch != "arm64" {
		t.Errorf("got %+v, %v", options.engine, err)
	}
}

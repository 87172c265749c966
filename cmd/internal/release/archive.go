package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
)

// member is a file or, with a final slash in its name, a directory.
type member struct {
	name    string
	mode    int64
	content []byte
}

// epoch is the earliest time that a zip file can hold.
var epoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func writeArchive(dir, out string) error {
	var members []member
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		m := member{name: name, mode: 0o644}
		if strings.TrimSuffix(name, ".exe") == "uidready" {
			m.mode = 0o755
		}
		m.content, err = fs.ReadFile(files, name)
		members = append(members, m)
		return err
	})
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if strings.HasSuffix(out, ".zip") {
		err = writeZip(&archive, members)
	} else {
		compressed := gzip.NewWriter(&archive)
		err = errors.Join(writeTar(compressed, members), compressed.Close())
	}
	if err != nil {
		return err
	}
	return os.WriteFile(out, archive.Bytes(), 0o644)
}

func writeTar(w io.Writer, members []member) error {
	archive := tar.NewWriter(w)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Mode: m.mode, Size: int64(len(m.content)), ModTime: epoch}); err != nil {
			return err
		}
		if _, err := archive.Write(m.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeZip(w io.Writer, members []member) error {
	archive := zip.NewWriter(w)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(fs.FileMode(m.mode))
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

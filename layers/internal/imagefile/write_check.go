package imagefile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/uidready/uidready/layers/atomicfile"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/textfile"
)

// CheckArchive fails if the file at path holds anything but one image, which is all that a new archive would hold. It returns that image.
func CheckArchive(ctx context.Context, path string) (held Entry, err error) {
	_, stream := atomicfile.Target(path)
	switch info, err := os.Stat(path); {
	case stream, errors.Is(err, fs.ErrNotExist):
		return held, nil
	case err != nil:
		return held, textfile.Cause(err)
	case info.IsDir():
		return held, errIsDirectory
	case info.Size() == 0:
		return held, nil
	}
	var images []Entry
	files, err := OpenArchive(ctx, path)
	if err == nil {
		defer files.Close()
		images, _, err = List(ctx, files, imageref.Archive)
	}
	if len(images) > 1 {
		return held, errors.New("the archive would lose its other images; write to another file")
	}
	if err == nil {
		_, err = images[0].Open(ctx)
	}
	if err != nil {
		return held, cmp.Or(ctx.Err(), errors.New("the file is no archive of an image, and what it holds would be lost; name another file, or remove this one"))
	}
	return images[0], nil
}

// CheckLayout fails unless dir is a layout, or a place where one can be started.
func CheckLayout(dir string) error {
	index, err := currentIndex(dir)
	if err != nil {
		return err
	}
	var header struct{ SchemaVersion int }
	if !has(directory(dir), markerFile) && (json.Unmarshal(index, &header) != nil || header.SchemaVersion != 2) {
		return fmt.Errorf("the directory is not an OCI layout, and its %s would be lost; choose an empty or new one", indexFile)
	}
	return nil
}

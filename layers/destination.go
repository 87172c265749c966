package layers

import (
	"context"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
)

// Paths returns the files and directories of this machine that make up an image's archive or layout, if it has one.
func Paths(image string) []string {
	switch ref, err := imageref.Parse(image); {
	case err != nil || ref.Path == "":
		return nil
	case ref.Transport == imageref.Layout:
		return imagefile.LayoutPaths(ref.Path)
	default:
		return []string{ref.Path}
	}
}

// CheckReplaceable fails if writing to a destination would destroy more than the one image that it names.
// Write checks the same. It writes nothing and asks no server.
func CheckReplaceable(ctx context.Context, destination string) error {
	ref, err := imageref.Parse(destination)
	switch {
	case err != nil || ref.Path == "":
	case ref.Transport == imageref.Layout:
		err = imagefile.CheckLayout(ref.Path)
	default:
		err = imagefile.CheckArchive(ctx, ref.Path)
	}
	return failed("writing", destination, err)
}

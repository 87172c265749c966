package layers

import (
	"context"
	"fmt"
	"slices"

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
// An archive's image of another name counts as more, unless it is one of the sources. It writes nothing and asks no server.
func CheckReplaceable(ctx context.Context, destination string, sources ...string) error {
	ref, err := imageref.Parse(destination)
	switch {
	case err != nil || ref.Path == "":
	case ref.Transport == imageref.Layout:
		err = imagefile.CheckLayout(ref.Path)
	default:
		var held imagefile.Entry
		held, err = imagefile.CheckArchive(ctx, ref.Path)
		isSource := func(source string) bool {
			return slices.ContainsFunc(Paths(source), func(path string) bool { return sameFile(path, ref.Path) })
		}
		if held.Name != "" && !held.IsNamed(ref.Image) && !slices.ContainsFunc(sources, isSource) {
			err = fmt.Errorf("the archive holds the image %q, which would be lost; name that image or another file, or remove this one", held.Name)
		}
	}
	return failed("writing", destination, err)
}

package layers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
	"github.com/uidready/uidready/layers/internal/oci"
)

// ErrNotImage is the cause when a name stands for something else, such as a chart, a build cache or a signature.
var ErrNotImage = oci.ErrNotImage

// Open reads the manifests and configs of an image, spelled as podman and skopeo spell it.
// It returns one Source, or several for a layout or archive of several images of which none is named.
// Of several, one that is broken has Err set. The caller closes each.
//
// The platform is "all", OS/ARCH[/VARIANT], or empty for linux/amd64 where there is one and else the first.
func (c *Client) Open(ctx context.Context, image, platform string) ([]*Source, error) {
	choice, err := oci.ParseChoice(platform)
	if err != nil {
		return nil, oneLine(err)
	}
	ref, err := imageref.Parse(image)
	if err != nil {
		return nil, failed("reading", image, err)
	}
	var sources []*Source
	switch ref.Transport {
	case imageref.Registry:
		sources, err = c.openRegistry(ctx, ref, image, choice)
		image = ref.String()
	case imageref.Daemon, imageref.Storage:
		sources, err = c.openEngine(ctx, ref, choice)
	default:
		sources, err = c.openPath(ctx, ref, choice)
	}
	return sources, failed("reading", image, err)
}

// Limits on opening every image of a layout or archive at once.
const (
	maxUnnamedImages = 10_000
	maxUnnamedBytes  = 128 << 20
)

func (c *Client) openPath(ctx context.Context, ref imageref.Reference, choice oci.Choice) (sources []*Source, err error) {
	var files imagefile.Files
	if ref.Transport == imageref.Layout {
		files, err = imagefile.OpenDirectory(ref.Path)
	} else {
		files, err = imagefile.OpenArchive(ctx, ref.Path)
	}
	if err != nil {
		return nil, err
	}
	defer func() { shareFiles(files, sources) }()

	all, transport, err := imagefile.List(ctx, files, ref.Transport)
	if err != nil {
		return nil, err
	}
	picked, err := imagefile.Pick(all, ref.Image)
	if err != nil {
		return nil, err
	}
	var loaded int64
	for _, entry := range picked {
		if len(picked) > maxUnnamedImages || loaded > maxUnnamedBytes {
			return nil, fmt.Errorf("its %d images pass the limit of %d, or of %d MiB of manifests and configs; name one", len(picked), maxUnnamedImages, maxUnnamedBytes>>20)
		}
		ref := imageref.Reference{Transport: transport, Path: ref.Path, Image: entry.Name}
		from := &origin{ref: ref, baseName: portableName(ref)}
		src, err := c.openEntry(ctx, entry, from, choice)
		switch {
		case err == nil:
			for _, ref.Image = range entry.Aliases {
				src.Aliases = append(src.Aliases, ref.String())
			}
			sources = append(sources, src)
		case len(picked) == 1 || ctx.Err() != nil:
			return nil, err
		case !errors.Is(err, oci.ErrNotImage): // signatures and the like lie beside images
			sources = append(sources, &Source{Reference: ref.String(), Err: failed("reading", ref.String(), err)})
		}
		loaded += from.loaded
	}
	switch {
	case len(sources) == 0:
		return nil, errors.New("it holds no container image")
	case len(sources) == 1 && sources[0].Err != nil:
		return nil, sources[0].Err
	}
	return sources, nil
}

func (c *Client) openEntry(ctx context.Context, entry imagefile.Entry, from *origin, choice oci.Choice) (_ *Source, err error) {
	from.indexer = c.indexer
	if from.Stored, err = entry.Open(ctx); err != nil {
		return nil, err
	}
	return newSource(ctx, from, choice)
}

// shareFiles has files closed with the last of the sources, or at once if there are none.
func shareFiles(files imagefile.Files, sources []*Source) {
	if len(sources) == 0 {
		files.Close()
	}
	var open atomic.Int64
	open.Store(int64(len(sources)))
	for _, src := range sources {
		src.release = sync.OnceValue(func() error {
			if open.Add(-1) > 0 {
				return nil
			}
			return files.Close()
		})
	}
}

// portableName names a local image without the directories that it happens to lie in.
func portableName(ref imageref.Reference) string {
	if strings.ContainsAny(ref.Image, ":/") {
		return ref.Image
	}
	if absolute, err := filepath.Abs(ref.Path); err == nil {
		ref.Path = absolute
	}
	ref.Path = filepath.Base(ref.Path)
	return ref.String()
}

package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
	"github.com/uidready/uidready/layers/internal/oci"
)

func (c *Client) openRegistry(ctx context.Context, ref imageref.Reference, spelled string, choice oci.Choice) ([]*Source, error) {
	if err := c.registry.Check(); err != nil {
		return nil, err
	}
	repository, root, err := c.registry.Pull(ctx, ref.Name)
	if err != nil && ref.Bare && ctx.Err() == nil {
		// The commonest cause is an image that was built here and never pushed.
		err = fmt.Errorf("%w; for a local image, write containers-storage:%s or docker-daemon:%[2]s", err, spelled)
	}
	if err != nil {
		return nil, err
	}
	src, err := newSource(ctx, &origin{
		Stored:     imagefile.Stored{Root: root, Store: repository},
		ref:        ref,
		indexer:    c.indexer,
		baseName:   ref.String(),
		repository: repository.Name,
	}, choice)
	if err != nil {
		return nil, err
	}
	return []*Source{src}, nil
}

func (c *Client) push(ctx context.Context, from *origin, out *outgoing, to imageref.Name) error {
	// Engines export plain tars, which every node would have to pull. Quay refuses them in a Docker manifest.
	plain := []types.MediaType{types.DockerUncompressedLayer}
	if from.Exported {
		plain = append(plain, types.OCIUncompressedLayer)
	}
	if from.ref.Transport != imageref.Registry {
		if err := out.gzip(ctx, plain...); err != nil {
			return err
		}
	}
	bundle, err := oci.Collect(ctx, out.store, out.root)
	if err != nil {
		return err
	}
	return c.registry.Push(ctx, to, bundle, from.repository)
}

// Tags lists the tags of a repository in a registry, sorted.
func (c *Client) Tags(ctx context.Context, repository string) ([]string, error) {
	const action = "listing the tags of"
	if ref, err := imageref.Parse(repository); err == nil && ref.Transport != imageref.Registry {
		return nil, failed(action, repository, errors.New("only a repository in a registry has a list of tags"))
	}
	name, err := imageref.ParseName(imageref.WithoutScheme(repository))
	if err != nil {
		return nil, failed(action, repository, err)
	}
	name.Tag, name.Digest = "", ""
	tags, err := c.registry.Tags(ctx, name)
	return tags, failed(action, name.String(), err)
}

// Catalog lists the repositories at or below HOST[/PATH], sorted, each as HOST/PATH.
func (c *Client) Catalog(ctx context.Context, prefix string) ([]string, error) {
	const action = "listing the repositories of"
	name, err := imageref.ParsePrefix(prefix)
	if err != nil {
		return nil, failed(action, prefix, err)
	}
	repositories, err := c.registry.Catalog(ctx, name)
	for i, path := range repositories {
		repositories[i] = name.Host + "/" + path
	}
	return repositories, failed(action, prefix, err)
}

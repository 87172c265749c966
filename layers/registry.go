package layers

import (
	"context"
	"errors"

	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/layers/internal/reference"
)

var (
	errNotPulled   = errors.New("not pulled")
	errUnsupported = errors.New("only layouts and archives are supported so far")
)

func (c *Client) openRegistry(context.Context, reference.Reference, oci.Choice) ([]*Source, error) {
	return nil, errUnsupported
}

func (c *Client) openEngine(context.Context, reference.Reference, oci.Choice) ([]*Source, error) {
	return nil, errUnsupported
}

func (c *Client) push(context.Context, *origin, *outgoing, reference.Name) error {
	return errUnsupported
}

func loadIntoEngine(context.Context, *outgoing, reference.Reference) error { return errUnsupported }

// Tags lists the tags of a repository, sorted.
func (c *Client) Tags(ctx context.Context, repository string) ([]string, error) {
	return nil, errUnsupported
}

// Catalog lists the repositories at or below HOST[/PATH], sorted, each as HOST/PATH.
func (c *Client) Catalog(ctx context.Context, prefix string) ([]string, error) {
	return nil, errUnsupported
}

package imagelist

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/imageref"
)

// artifactTag matches the tags under which cosign and the referrers API keep what is no image.
var artifactTag = regexp.MustCompile(`^sha256-[0-9a-f]{64}(\.[a-z]+)?$`)

// Tagged is the outcome of listing one repository.
type Tagged struct {
	Repository string
	// Images are the repository's names with each tag, sorted.
	Images []string
	Err    error
}

// Tags lists the images of each repository whose tags match filter, which may be nil.
// The tags are read from where mapping points, but the names stay as they were given.
func Tags(ctx context.Context, client *layers.Client, repositories []string, mapping Mapping, filter *regexp.Regexp) []Tagged {
	const listsAtOnce = 8
	lists := make([]Tagged, len(repositories))
	var workers errgroup.Group
	workers.SetLimit(listsAtOnce)
	for i, repository := range repositories {
		workers.Go(func() error {
			lists[i].Repository = repository
			if ref := imageref.Split(repository); !ref.IsRepository() {
				lists[i].Err = fmt.Errorf("--all-tags takes a repository without a tag or digest; name %s", ref.Repository())
				return nil
			}
			tags, err := client.Tags(ctx, mapping.Apply(repository))
			lists[i].Err = err
			slices.Sort(tags)
			for _, tag := range tags {
				if !artifactTag.MatchString(tag) && (filter == nil || filter.MatchString(tag)) {
					lists[i].Images = append(lists[i].Images, repository+":"+tag)
				}
			}
			return nil
		})
	}
	_ = workers.Wait() // Each list holds its own error.
	return lists
}

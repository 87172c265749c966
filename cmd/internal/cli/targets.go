package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uidready/uidready/cmd/internal/imagelist"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// targets returns the images that the arguments and the flags name, each once, in this shard.
// Every list, report, repository and catalog has to yield an image, so that none passes the gate unseen.
// One that is in a registry stops nothing: finish reports it.
func (inv *invocation) targets(ctx context.Context, args []string) ([]scanner.Target, error) {
	names, err := inv.namedImages(args)
	if err != nil {
		return nil, err
	}
	reported, err := inv.reportedImages()
	if err != nil {
		return nil, err
	}
	inManifests, err := inv.manifestImages(ctx)
	if err != nil {
		return nil, err
	}
	reported = append(reported, inManifests...)
	if len(names)+len(reported)+len(inv.images.catalogs) == 0 {
		return nil, usageError(inv.cmd, "name an image, as in '%s quay.io/org/app:1', or a list with --images-from", inv.cmd.CommandPath())
	}
	var targets []scanner.Target
	seen := map[string]bool{}
	for _, name := range inv.withListedTags(ctx, names) {
		if !seen[name] {
			seen[name] = true
			target := inv.target(name)
			target.Listed = !slices.Contains(names, name)
			targets = append(targets, target)
		}
	}
	targets = append(targets, reported...)
	if shard := inv.images.shard; shard != nil {
		// What was asked for names the list, since a registry's answer may change between two shards.
		asked := slices.Concat(names, inv.images.catalogs, []string{inv.images.tagFilter})
		for _, target := range reported {
			asked = append(asked, target.GivenName())
		}
		shard.List = imagelist.Hash(asked)
		targets = slices.DeleteFunc(targets, func(target scanner.Target) bool { return !imagelist.InShard(target.GivenName(), *shard) })
	}
	return targets, nil
}

func (inv *invocation) namedImages(args []string) ([]string, error) {
	names, _ := splitAtDash(inv.cmd, args)
	names = slices.Clone(names)
	for _, name := range names {
		if mistake := notAnImage(inv.cmd, name); mistake != "" {
			return nil, usageError(inv.cmd, "%q is not an image; %s", name, mistake)
		}
	}
	for _, file := range inv.images.lists {
		text, err := readText(file, inv.cmd.InOrStdin())
		if err != nil {
			return nil, fileError("images-from", file, err)
		}
		listed, err := imagelist.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("--images-from: %q %w", file, err)
		}
		names = append(names, listed...)
	}
	return names, nil
}

// withListedTags replaces repositories with their images, and adds those of the catalogs.
func (inv *invocation) withListedTags(ctx context.Context, names []string) []string {
	ctx, cancel := inv.withTimeout(ctx)
	defer cancel()
	var images []string
	add := func(origin string, lists ...imagelist.Tagged) {
		listed, failed := len(images), len(inv.unlisted)
		for _, list := range lists {
			if list.Err != nil {
				inv.unlisted = append(inv.unlisted, inv.target(list.Repository).Unreadable(list.Err))
			}
			images = append(images, list.Images...)
		}
		switch {
		case len(inv.unlisted) > failed:
		case len(images) == listed:
			inv.unlisted = append(inv.unlisted, inv.target(origin).Unreadable(inv.noTagsError()))
		case !slices.ContainsFunc(images[listed:], func(name string) bool { return inv.mayBeImage(ctx, name) }):
			inv.unlisted = append(inv.unlisted, inv.target(origin).Unreadable(errors.New("it holds only charts or other artifacts, and no container image")))
		}
	}
	if inv.images.allTags {
		for _, list := range imagelist.Tags(ctx, inv.client, names, inv.registry.mapping, inv.images.filter) {
			add(list.Repository, list)
		}
		names = nil
	}
	for _, prefix := range inv.images.catalogs {
		inv.progress.say("Listing " + prefix)
		repositories, err := inv.client.Catalog(ctx, prefix)
		if err == nil && len(repositories) == 0 {
			err = errors.New("the catalog shows no repository below this prefix; check it, and that your login may see them")
		}
		if err != nil {
			add(prefix, imagelist.Tagged{Repository: prefix, Err: err})
			continue
		}
		add(prefix, imagelist.Tags(ctx, inv.client, repositories, inv.registry.mapping, inv.images.filter)...)
	}
	return append(names, images...)
}

func (inv *invocation) mayBeImage(ctx context.Context, name string) bool {
	target := inv.target(name)
	sources, err := inv.client.Open(ctx, target.Reference, target.Platform)
	for _, source := range sources {
		_ = source.Close() // It was only read.
	}
	return !errors.Is(err, layers.ErrNotImage)
}

func (inv *invocation) noTagsError() error {
	if inv.images.filter == nil {
		return errors.New("it has no tags")
	}
	return fmt.Errorf("no tag matches --tag-filter '%s', which is a regular expression", inv.images.tagFilter)
}

func (inv *invocation) reportedImages() ([]scanner.Target, error) {
	var targets []scanner.Target
	for _, file := range inv.images.reports {
		earlier, err := readReport(file, inv.cmd.InOrStdin())
		if err != nil {
			return nil, fmt.Errorf("--from-report: %w", err)
		}
		if len(earlier.Images) == 0 && !earlier.Partial() {
			return nil, fmt.Errorf("--from-report: %q holds no image; run the audit without --skip-images", file)
		}
		targets = append(targets, inv.reportedTargets(earlier)...)
	}
	return targets, nil
}

// reportedTargets returns the images of a report, each for the pod and the profile that it was judged for.
func (inv *invocation) reportedTargets(earlier *report.Report) []scanner.Target {
	var targets []scanner.Target
	for i, image := range earlier.Images {
		if i > 0 && isOtherPlatform(earlier.Images[i-1], image) {
			continue
		}
		name := image.GivenName()
		target := inv.targetInPod(name, *cmp.Or(image.Pod, &report.Pod{}), image.UsedBy)
		target.SCC = image.SCC
		if target.Requested == "" && name != image.Reference {
			// No rule of this run rewrites the name, so it is read where it was before.
			target.Reference, target.Requested = image.Reference, name
		}
		if !inv.pod.setsProfile() && image.Profile != "" {
			target.Options.Profile = image.Profile
		}
		targets = append(targets, target)
	}
	return targets
}

// isOtherPlatform reports whether two results stem from one target.
func isOtherPlatform(a, b report.Image) bool {
	return a.Reference == b.Reference && a.Platform != b.Platform && slices.EqualFunc(a.UsedBy, b.UsedBy, report.ContainerRef.Same)
}

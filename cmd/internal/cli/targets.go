package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uidready/uidready/cmd/internal/imagelist"
	"github.com/uidready/uidready/cmd/internal/relocate"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// targets returns the images that the arguments and the flags name, each once, in this shard.
// Every list, report, repository and catalog has to yield an image, so that none passes the gate unseen.
// One that is in a registry stops nothing: finish reports it.
func (s *shared) targets(ctx context.Context, args []string) ([]scanner.Target, error) {
	names, err := s.namedImages(args)
	if err != nil {
		return nil, err
	}
	reported, err := s.reportedImages()
	if err != nil {
		return nil, err
	}
	inManifests, err := s.manifestImages(ctx)
	if err != nil {
		return nil, err
	}
	reported = append(reported, inManifests...)
	if len(names)+len(reported)+len(s.images.catalogs) == 0 {
		return nil, usageError(s.cmd, "name an image, as in '%s quay.io/org/app:1', or a list with --images-from", s.cmd.CommandPath())
	}
	var targets []scanner.Target
	seen := map[string]bool{}
	for _, name := range s.withListedTags(ctx, names) {
		if !seen[name] {
			seen[name] = true
			target := s.target(name)
			target.Listed = !slices.Contains(names, name)
			targets = append(targets, target)
		}
	}
	targets = append(targets, reported...)
	if shard := s.images.shard; shard != nil {
		// What was asked for names the list, since a registry's answer may change between two shards.
		asked := slices.Concat(names, s.images.catalogs, []string{s.images.tagFilter})
		for _, target := range reported {
			asked = append(asked, relocate.GivenName(target))
		}
		shard.List = imagelist.Hash(asked)
		targets = slices.DeleteFunc(targets, func(target scanner.Target) bool { return !imagelist.InShard(relocate.GivenName(target), *shard) })
	}
	return targets, nil
}

func (s *shared) namedImages(args []string) ([]string, error) {
	names, _ := splitAtDash(s.cmd, args)
	names = slices.Clone(names)
	for _, name := range names {
		if mistake := notAnImage(name); mistake != "" {
			return nil, usageError(s.cmd, "%q is not an image; %s", name, mistake)
		}
	}
	for _, file := range s.images.lists {
		text, err := readText(file, s.cmd.InOrStdin())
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
func (s *shared) withListedTags(ctx context.Context, names []string) []string {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	var images []string
	add := func(origin string, lists ...imagelist.Tagged) {
		listed, failed := len(images), len(s.unlisted)
		for _, list := range lists {
			if list.Err != nil {
				s.unlisted = append(s.unlisted, s.target(list.Repository).Unreadable(list.Err))
			}
			images = append(images, list.Images...)
		}
		switch {
		case len(s.unlisted) > failed:
		case len(images) == listed:
			s.unlisted = append(s.unlisted, s.target(origin).Unreadable(s.noTagsError()))
		case !slices.ContainsFunc(images[listed:], func(name string) bool { return s.mayBeImage(ctx, name) }):
			s.unlisted = append(s.unlisted, s.target(origin).Unreadable(errors.New("it holds only charts or other artifacts, and no container image")))
		}
	}
	if s.images.allTags {
		for _, list := range imagelist.Tags(ctx, s.client, names, s.registry.mapping, s.images.filter) {
			add(list.Repository, list)
		}
		names = nil
	}
	for _, prefix := range s.images.catalogs {
		s.progress.say("Listing " + prefix)
		repositories, err := s.client.Catalog(ctx, prefix)
		if err == nil && len(repositories) == 0 {
			err = errors.New("the catalog shows no repository below this prefix; check it, and that your login may see them")
		}
		if err != nil {
			add(prefix, imagelist.Tagged{Repository: prefix, Err: err})
			continue
		}
		add(prefix, imagelist.Tags(ctx, s.client, repositories, s.registry.mapping, s.images.filter)...)
	}
	return append(names, images...)
}

func (s *shared) mayBeImage(ctx context.Context, name string) bool {
	target := s.target(name)
	sources, err := s.client.Open(ctx, target.Reference, target.Platform)
	for _, source := range sources {
		_ = source.Close() // It was only read.
	}
	return !errors.Is(err, layers.ErrNotImage)
}

func (s *shared) noTagsError() error {
	if s.images.filter == nil {
		return errors.New("it has no tags")
	}
	return fmt.Errorf("no tag matches --tag-filter '%s', which is a regular expression", s.images.tagFilter)
}

func (s *shared) reportedImages() ([]scanner.Target, error) {
	var targets []scanner.Target
	for _, file := range s.images.reports {
		earlier, err := readReport(file, s.cmd.InOrStdin())
		if err != nil {
			return nil, fmt.Errorf("--from-report: %w", err)
		}
		if len(earlier.Images) == 0 && !earlier.Partial() {
			return nil, fmt.Errorf("--from-report: %q holds no image; run the audit without --skip-images", file)
		}
		targets = append(targets, s.reportedTargets(earlier)...)
	}
	return targets, nil
}

// reportedTargets returns the images of a report, each for the pod and the profile that it was judged for.
func (s *shared) reportedTargets(earlier *report.Report) []scanner.Target {
	var targets []scanner.Target
	for i, image := range earlier.Images {
		if i > 0 && isOtherPlatform(earlier.Images[i-1], image) {
			continue
		}
		name := cmp.Or(image.Requested, image.Reference)
		target := s.targetInPod(name, *cmp.Or(image.Pod, &report.Pod{}), image.UsedBy)
		if target.Requested == "" && name != image.Reference {
			// No rule of this run rewrites the name, so it is read where it was before.
			target.Reference, target.Requested = image.Reference, name
		}
		if !s.pod.setsProfile() && image.Profile != "" {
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

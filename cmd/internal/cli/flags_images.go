package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/imagelist"
	"github.com/uidready/uidready/cmd/internal/textfile"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// imageFlags name images beyond the arguments.
type imageFlags struct {
	lists, reports, catalogs []string
	allTags                  bool
	tagFilter, shardText     string

	filter *regexp.Regexp
	shard  *report.Shard
}

func (f *imageFlags) define(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.lists, "images-from", nil, "take the images in `FILE`, one to a line; - is standard input")
	flags.StringArrayVar(&f.reports, "from-report", nil, "take the images, each with its pod, from the JSON `REPORT` of an audit or scan")
	flags.BoolVar(&f.allTags, "all-tags", false, "take every tag of each repository named")
	flags.StringArrayVar(&f.catalogs, "catalog", nil, "take every tag of every repository below `REGISTRY[/PREFIX]`")
	flags.StringVar(&f.tagFilter, "tag-filter", "", "with --all-tags or --catalog, take only the tags that match `REGEXP`")
	flags.StringVar(&f.shardText, "shard", "", "take only part `I/N` of the images; I counts from 0")
	markFile(flags, "images-from")
	markFile(flags, "from-report")
}

func (f *imageFlags) prepare() (err error) {
	if f.tagFilter != "" {
		if !f.allTags && len(f.catalogs) == 0 {
			return errors.New("--tag-filter has no tags to filter; add --all-tags or --catalog")
		}
		if f.filter, err = regexp.Compile(f.tagFilter); err != nil {
			return fmt.Errorf(`--tag-filter takes a regular expression, such as '^v1\.': %w`, err)
		}
	}
	if f.shardText != "" {
		shard, err := imagelist.ParseShard(f.shardText)
		if err != nil {
			return fmt.Errorf("--shard: %w", err)
		}
		f.shard = &shard
	}
	return nil
}

// targets returns the images that the arguments and the flags name, each once, in this shard.
// A repository that cannot be listed stops nothing: finish reports it.
func (s *shared) targets(ctx context.Context, args []string) ([]scanner.Target, error) {
	names, err := s.namedImages(args)
	if err != nil {
		return nil, err
	}
	var targets []scanner.Target
	seen := map[string]bool{}
	for _, name := range s.withListedTags(ctx, names) {
		if !seen[name] {
			seen[name] = true
			targets = append(targets, s.target(name))
		}
	}
	for _, file := range s.images.reports {
		earlier, err := readReport(file, s.cmd.InOrStdin())
		if err != nil {
			return nil, fmt.Errorf("--from-report: %w", err)
		}
		targets = append(targets, s.reportedTargets(earlier)...)
	}
	if len(targets) == 0 && len(s.unlisted) == 0 {
		return nil, s.noImagesError(names)
	}
	if shard := s.images.shard; shard != nil {
		targets = slices.DeleteFunc(targets, func(target scanner.Target) bool {
			return !imagelist.InShard(cmp.Or(target.Requested, target.Reference), *shard)
		})
	}
	return targets, nil
}

func (s *shared) namedImages(args []string) ([]string, error) {
	names, _ := splitAtDash(s.cmd, args)
	names = slices.Clone(names)
	if slices.Contains(names, "-") {
		return nil, usageError(s.cmd, `"-" is not an image; to read a list from standard input, write --images-from -`)
	}
	for _, file := range s.images.lists {
		text, err := textfile.Read(file, s.cmd.InOrStdin())
		if err != nil {
			return nil, fileError("images-from", file, err)
		}
		names = append(names, imagelist.Parse(text)...)
	}
	return names, nil
}

// withListedTags replaces repositories with their images, and adds those of the catalogs.
func (s *shared) withListedTags(ctx context.Context, names []string) []string {
	if timeout := s.registry.timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var repositories []string
	if s.images.allTags {
		names, repositories = nil, names
	}
	for _, prefix := range s.images.catalogs {
		s.progress.say("Listing " + prefix)
		found, err := s.client.Catalog(ctx, prefix)
		if err == nil && len(found) == 0 {
			err = errors.New("the catalog shows no repository below this prefix; check it, and that your login may see them")
		}
		if err != nil {
			s.unlisted = append(s.unlisted, s.target(prefix).Unreadable(err))
		}
		repositories = append(repositories, found...)
	}
	for _, list := range imagelist.Tags(ctx, s.client, repositories, s.registry.mapping, s.images.filter) {
		if list.Err != nil {
			s.unlisted = append(s.unlisted, s.target(list.Repository).Unreadable(list.Err))
		}
		names = append(names, list.Images...)
	}
	return names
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
	return a.Reference == b.Reference && a.Platform != b.Platform && slices.EqualFunc(a.UsedBy, b.UsedBy, func(a, b report.ContainerRef) bool {
		a.Location, b.Location = nil, nil
		return a == b
	})
}

// noImagesError keeps an empty list from passing the gate.
func (s *shared) noImagesError(names []string) error {
	switch {
	case s.images.filter != nil && len(names)+len(s.images.catalogs) > 0:
		return fmt.Errorf("no tag matches --tag-filter %q, which is a regular expression", s.images.tagFilter)
	case len(names)+len(s.images.catalogs) > 0:
		return errors.New("the repositories have no tags")
	case len(s.images.lists) > 0:
		return fmt.Errorf("--images-from: %q names no image; write one to a line", s.images.lists[0])
	case len(s.images.reports) > 0:
		return fmt.Errorf("--from-report: %q holds no image; run the audit without --skip-images", s.images.reports[0])
	}
	return usageError(s.cmd, "name an image, as in '%s quay.io/org/app:1', or a list with --images-from", s.cmd.CommandPath())
}

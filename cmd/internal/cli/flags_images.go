package cli

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/imagelist"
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

package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Platform is what an image runs on.
type Platform struct{ OS, Architecture, Variant string }

func (p Platform) String() string {
	return strings.TrimSuffix(p.OS+"/"+p.Architecture+"/"+p.Variant, "/")
}

// StatedPlatform is the platform that an index gives for an entry.
func StatedPlatform(d v1.Descriptor) (Platform, bool) {
	if d.Platform == nil || d.Platform.Architecture == "" {
		return Platform{}, false
	}
	return Platform{cmp.Or(d.Platform.OS, "linux"), d.Platform.Architecture, d.Platform.Variant}, true
}

var (
	architectureAliases = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "i386": "386"}
	defaultVariants     = map[string]string{"amd64": "v1", "arm64": "v8", "arm": "v7"}
)

func (p Platform) normal() Platform {
	p.Architecture = cmp.Or(architectureAliases[p.Architecture], p.Architecture)
	p.Variant = cmp.Or(p.Variant, defaultVariants[p.Architecture])
	return p
}

// Choice says which platforms of an image are wanted. The zero value prefers linux/amd64.
type Choice struct {
	All  bool
	only Platform
}

// ParseChoice reads "", "all" or OS/ARCH[/VARIANT].
func ParseChoice(s string) (Choice, error) {
	lower := strings.ToLower(strings.TrimSpace(s))
	if lower == "" || lower == "all" {
		return Choice{All: lower == "all"}, nil
	}
	parts := strings.Split(lower, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return Choice{}, fmt.Errorf("platform %q is not OS/ARCH, as in linux/arm64, or all", s)
	}
	parts = append(parts, "")
	return Choice{only: Platform{parts[0], parts[1], parts[2]}}, nil
}

type candidate struct {
	node     *Node
	platform Platform
	image    *Image
}

// Choose reads the wanted images below root, and names the platforms that it left out.
func (l *Loader) Choose(ctx context.Context, root *Node, choice Choice) (images []*Image, others []string, err error) {
	candidates, err := l.candidates(ctx, root)
	if err != nil {
		return nil, nil, err
	}
	chosen := choice.among(candidates)
	for _, c := range candidates {
		if !slices.Contains(chosen, c) {
			if name := c.platform.String(); !slices.Contains(others, name) {
				others = append(others, name)
			}
			continue
		}
		if c.image == nil {
			if c.image, err = l.Image(ctx, c.node); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", c.platform, err)
			}
		}
		if os := c.image.Config.OS; os != "" && os != "linux" {
			return nil, nil, fmt.Errorf("only Linux images can be judged; its index says %s, but its config says %s", c.platform, os)
		}
		images = append(images, c.image)
	}
	switch has := strings.Join(others, ", "); {
	case len(images) > 0:
		return images, others, nil
	case len(others) == 0:
		return nil, nil, fmt.Errorf("%w: its index lists no image", ErrNotImage)
	case choice.only.OS == "linux":
		return nil, nil, fmt.Errorf("no image for platform %s; it has %s", choice.only, has)
	default:
		return nil, nil, fmt.Errorf("only Linux images can be judged; it has %s", has)
	}
}

// candidates finds the platform of every image below root, and reads only those whose index entry does not tell.
func (l *Loader) candidates(ctx context.Context, root *Node) ([]candidate, error) {
	var found []candidate
	for _, node := range root.Images() {
		if platform, ok := StatedPlatform(node.Descriptor); ok {
			found = append(found, candidate{node: node, platform: platform})
			continue
		}
		image, err := l.Image(ctx, node)
		if errors.Is(err, ErrNotImage) && node != root {
			continue
		}
		if err != nil {
			return nil, err
		}
		found = append(found, candidate{node, image.Platform(), image})
	}
	return found, nil
}

func (c Choice) among(candidates []candidate) []candidate {
	linux := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.platform.OS != "linux" })
	if c.All {
		return linux
	}
	want := cmp.Or(c.only, Platform{OS: "linux", Architecture: "amd64"})
	preferences := []func(Platform) bool{
		func(p Platform) bool { return p.normal() == want.normal() },
		func(p Platform) bool {
			return want.Variant == "" && p.OS == want.OS && p.normal().Architecture == want.normal().Architecture
		},
		func(Platform) bool { return c.only == Platform{} },
	}
	for _, fits := range preferences {
		if i := slices.IndexFunc(linux, func(c candidate) bool { return fits(c.platform) }); i >= 0 {
			return linux[i : i+1]
		}
	}
	return nil
}

package imagelist

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
)

// Mapping rewrites image names to mirrors or local files.
type Mapping []rewrite

type rewrite struct{ from, to string }

// ParseMapping reads rules of the form FROM=TO.
func ParseMapping(rules []string) (Mapping, error) {
	var mapping Mapping
	for _, rule := range rules {
		from, to, _ := strings.Cut(rule, "=")
		if from == "" || to == "" {
			return nil, fmt.Errorf("%q is not of the form FROM=TO, such as quay.io/shop=mirror.example.com/shop", rule)
		}
		mapping = append(mapping, rewrite{from: imageref.WithoutScheme(from), to: to})
	}
	return mapping, nil
}

// Apply returns where to read the image, which is the name itself if no rule matches.
// The rule that matches most of the name wins, and the later of two alike.
func (m Mapping) Apply(image string) string {
	given := imageref.WithoutScheme(image)
	mapped, leastRest := image, math.MaxInt
	for _, rule := range m {
		for _, pair := range [][2]string{{given, rule.from}, {qualified(given), rule.from}, {qualified(given), qualified(rule.from)}} {
			if rest, ok := cutName(pair[0], pair[1]); ok && len(rest) <= leastRest {
				mapped, leastRest = join(rule.to, rest), len(rest)
			}
		}
	}
	return mapped
}

// Unused returns the FROM of each rule that rewrites none of the images.
func (m Mapping) Unused(images []string) []string {
	var unused []string
	for _, rule := range m {
		if !slices.ContainsFunc(images, func(image string) bool { return Mapping{rule}.Apply(image) != image }) {
			unused = append(unused, rule.from)
		}
	}
	return unused
}

// cutName removes a prefix that ends where a part of the name does: "shop" is no prefix of "shopping".
func cutName(image, prefix string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(image, prefix)
	isPort := strings.HasPrefix(rest, ":") && strings.Contains(rest, "/")
	atBoundary := rest == "" || strings.HasSuffix(prefix, "/") || strings.ContainsAny(rest[:1], "/:@") && !isPort
	if strings.HasSuffix(prefix, "/") {
		rest = "/" + rest
	}
	return rest, ok && atBoundary
}

// join carries the rest of a name over to its new place. A tag is dropped where the place names one image already.
func join(to, rest string) string {
	if path, nested := strings.CutPrefix(rest, "/"); nested {
		if strings.HasSuffix(to, ":") {
			return to + path
		}
		return strings.TrimSuffix(to, "/") + rest
	}
	_, err := os.Stat(to)
	if place := imageref.Split(to); err == nil || strings.HasSuffix(to, ":") && place.Path != "" || place.IsArchive() || !place.IsRepository() {
		return to
	}
	return to + rest
}

// qualified spells out a name on Docker Hub, unless it is that of a file.
func qualified(image string) string {
	if info, err := os.Stat(image); err == nil && !info.IsDir() {
		return image
	}
	return imageref.Split(image).Qualified().String()
}

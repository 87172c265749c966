// Package relocate gives many repaired images their names in one registry, and maps the old names to them.
package relocate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner"
)

// Naming says where repaired images go.
type Naming struct {
	// Prefix is REGISTRY or REGISTRY/PATH. An image keeps its whole name below it, as PREFIX/REGISTRY/PATH:TAG.
	Prefix string
	// Flat makes that PREFIX/NAME-HASH:TAG, for a registry that allows only ORGANISATION/NAME.
	Flat bool
}

// Jobs returns a job for each image among the targets. Its destination depends on the image's name alone.
func Jobs(naming Naming, targets []scanner.Target) ([]fixups.Job, error) {
	place, err := imageref.ParsePrefix(naming.Prefix)
	if err != nil {
		return nil, fmt.Errorf("%q is not a place in a registry; write REGISTRY/PATH, such as quay.io/team/fixed", scanner.Mask(naming.Prefix))
	}
	var jobs []fixups.Job
	var sources []string
	positions := map[string]int{}
	for _, target := range targets {
		source, below := nameBelow(target.GivenName(), naming.Flat)
		destination := path.Join(place.Repository(), below)
		at, found := positions[destination]
		if !found {
			at, jobs, sources = len(jobs), append(jobs, fixups.Job{Destination: destination}), append(sources, source)
			positions[destination] = at
		}
		if sources[at] != source {
			return nil, fmt.Errorf("%s and %s would both go to %s; give one of them another prefix", sources[at], source, destination)
		}
		jobs[at].Targets = append(jobs[at].Targets, target)
	}
	return jobs, nil
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	notInHost = regexp.MustCompile(`[^a-z0-9.-]+`)
)

// nameBelow returns one spelling for all names of an image, and the image's name below a prefix.
func nameBelow(image string, flat bool) (source, below string) {
	ref, err := imageref.Parse(image)
	if err != nil || ref.Transport != imageref.Registry {
		words, tag := localName(image, ref)
		if flat {
			return image, flatName(words, words) + ":" + tag
		}
		return image, "local/" + words + ":" + tag
	}
	name, repository := ref.Name, ref.Name.Repository()
	source = name.String()
	if name.Digest != "" {
		// A tag may have moved on since the digest was written down, so the two must not share a name.
		name.Tag, name.Digest = fmt.Sprintf("%.100s-%.12s", cmp.Or(name.Tag, "digest"), strings.TrimPrefix(name.Digest, "sha256:")), ""
		repository += "@"
	}
	if flat {
		return source, flatName(strings.TrimPrefix(name.Path, "library/"), repository) + ":" + name.Tag
	}
	name.Host = strings.Trim(notInHost.ReplaceAllString(name.Host, "_"), "_")
	return source, name.String()
}

// flatName ends the words with a hash of identity, which tells a/b-c from a-b/c, and one registry from another.
// It is a DNS label, which suits OpenShift's image streams too.
func flatName(words, identity string) string {
	const longestWords = 40
	words = notInName.ReplaceAllString(words, "-")
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%s-%x", strings.Trim(words[max(len(words)-longestWords, 0):], "-"), sum[:8])
}

// localName names an image of a file or an engine by the end of its reference, and a hash of all of it.
func localName(image string, ref imageref.Reference) (words, tag string) {
	place := strings.Trim(imageref.TrimArchiveSuffix(ref.Path)+":"+imageref.TrimArchiveSuffix(ref.Image), ":")
	end := strings.ToLower(path.Base(filepath.ToSlash(place)))
	words = strings.Trim(fmt.Sprintf("%.100s", notInName.ReplaceAllString(end, "-")), "-")
	sum := sha256.Sum256([]byte(image))
	return cmp.Or(words, "image"), hex.EncodeToString(sum[:6])
}

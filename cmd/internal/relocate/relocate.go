// Package relocate gives many repaired images their names in one registry, and maps the old names to them.
package relocate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner"
)

// Jobs returns a job for each image among the targets, with a destination below prefix, which is REGISTRY or
// REGISTRY/PATH. An image keeps its whole name there, as PREFIX/REGISTRY/PATH:TAG, so that no two can meet.
func Jobs(prefix string, targets []scanner.Target) ([]fixups.Job, error) {
	place, err := imageref.ParsePrefix(prefix)
	if err != nil {
		return nil, fmt.Errorf("%q is not a place in a registry; write REGISTRY/PATH, such as quay.io/team/fixed", scanner.Mask(prefix))
	}
	var jobs []fixups.Job
	positions := map[string]int{}
	for _, target := range targets {
		destination := path.Join(place.Repository(), nameBelow(GivenName(target)))
		if _, found := positions[destination]; !found {
			positions[destination], jobs = len(jobs), append(jobs, fixups.Job{Destination: destination})
		}
		job := &jobs[positions[destination]]
		job.Targets = append(job.Targets, target)
	}
	return jobs, nil
}

// GivenName is what a list or a manifest calls an image, wherever it is read from.
func GivenName(target scanner.Target) string { return cmp.Or(target.Requested, target.Reference) }

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	notInHost = regexp.MustCompile(`[^a-z0-9.-]+`)
)

func nameBelow(image string) string {
	ref, err := imageref.Parse(image)
	if err != nil || ref.Transport != imageref.Registry {
		return localName(image, ref)
	}
	name := ref.Name
	if name.Digest != "" {
		// A tag may have moved on since the digest was written down, so the two must not share a name.
		name.Tag, name.Digest = fmt.Sprintf("%.100s-%.12s", cmp.Or(name.Tag, "digest"), strings.TrimPrefix(name.Digest, "sha256:")), ""
	}
	name.Host = strings.Trim(notInHost.ReplaceAllString(name.Host, "_"), "_")
	return name.String()
}

// localName names an image of a file or an engine by the end of its reference, and a hash of all of it.
func localName(image string, ref imageref.Reference) string {
	place := strings.Trim(imageref.TrimArchiveSuffix(ref.Path)+":"+imageref.TrimArchiveSuffix(ref.Image), ":")
	end := strings.ToLower(path.Base(filepath.ToSlash(place)))
	words := strings.Trim(fmt.Sprintf("%.100s", notInName.ReplaceAllString(end, "-")), "-")
	sum := sha256.Sum256([]byte(image))
	return fmt.Sprintf("local/%s:%x", cmp.Or(words, "image"), sum[:6])
}

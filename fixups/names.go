package fixups

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/uidready/uidready/scanner"
)

// JobsBelow returns a job for each image among the targets, with a destination below prefix, which is REGISTRY or
// REGISTRY/PATH. An image keeps its whole name there, as PREFIX/REGISTRY/PATH:TAG, so that no two can meet.
func JobsBelow(prefix string, targets []scanner.Target) ([]Job, error) {
	prefix = strings.TrimSuffix(strings.TrimPrefix(prefix, "docker://"), "/")
	host, _, _ := strings.Cut(prefix, "/")
	_, err := name.NewTag(prefix + "/image:tag")
	if isHost := host == "localhost" || strings.ContainsAny(host, ".:") && host[0] != '.'; err != nil || !isHost || localTransport.MatchString(prefix) {
		return nil, fmt.Errorf("%q is not a place in a registry; write REGISTRY/PATH, such as quay.io/team/fixed", scanner.Mask(prefix))
	}
	var jobs []Job
	positions := map[string]int{}
	for _, target := range targets {
		destination := prefix + "/" + nameBelow(givenName(target))
		if _, found := positions[destination]; !found {
			positions[destination], jobs = len(jobs), append(jobs, Job{Destination: destination})
		}
		job := &jobs[positions[destination]]
		job.Targets = append(job.Targets, target)
	}
	return jobs, nil
}

// givenName is what a list or a manifest calls an image, wherever it is read from.
func givenName(target scanner.Target) string { return cmp.Or(target.Requested, target.Reference) }

var (
	localTransport = regexp.MustCompile(`^(oci|oci-archive|docker-archive|docker-daemon|containers-storage):`)
	archiveSuffix  = regexp.MustCompile(`(?i)\.(tar(\.gz|\.zst)?|tgz)(:|$)`)
	notInName      = regexp.MustCompile(`[^a-z0-9]+`)
	notInHost      = regexp.MustCompile(`[^a-z0-9.-]+`)
)

func isLocal(image string) bool {
	return localTransport.MatchString(image) || filepath.IsAbs(image) || strings.HasPrefix(image, ".") || archiveSuffix.MatchString(image)
}

func nameBelow(image string) string {
	tagged, digest, pinned := strings.Cut(strings.TrimPrefix(image, "docker://"), "@")
	parsed, err := name.NewTag(tagged)
	if isLocal(image) || err != nil {
		return localName(image)
	}
	host, tag := strings.Replace(parsed.RegistryStr(), name.DefaultRegistry, "docker.io", 1), parsed.TagStr()
	if pinned {
		// A tag may have moved on since the digest was written down, so the two must not share a name.
		_, hex, _ := strings.Cut(digest, ":")
		if repositoryOf(tagged) == tagged {
			tag = "digest"
		}
		tag = fmt.Sprintf("%.100s-%.12s", tag, hex)
	}
	folder := strings.Trim(notInHost.ReplaceAllString(strings.ToLower(host), "_"), "_")
	return folder + "/" + parsed.RepositoryStr() + ":" + tag
}

// localName names an image of a file or an engine by the end of its reference, and a hash of all of it.
func localName(image string) string {
	end := strings.ToLower(path.Base(filepath.ToSlash(localTransport.ReplaceAllString(image, ""))))
	words := strings.Trim(fmt.Sprintf("%.100s", notInName.ReplaceAllString(archiveSuffix.ReplaceAllString(end, "-"), "-")), "-")
	sum := sha256.Sum256([]byte(image))
	return fmt.Sprintf("local/%s:%x", cmp.Or(words, "image"), sum[:6])
}

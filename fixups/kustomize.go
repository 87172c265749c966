package fixups

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

type kustomizeImage struct {
	Name    string `json:"name"`
	NewName string `json:"newName"`
	Digest  string `json:"digest"`
}

// IsKustomization reports whether text holds what Kustomization returns, and nothing else.
func IsKustomization(text []byte) bool {
	_, err := parseKustomization(text)
	return err == nil
}

func parseKustomization(text []byte) ([]kustomizeImage, error) {
	var file struct {
		Images []kustomizeImage `json:"images"`
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	partial := func(image kustomizeImage) bool { return image.Name == "" || image.NewName == "" || image.Digest == "" }
	// The parser would pass over a second document.
	if yaml.UnmarshalStrict(text, &file) != nil || file.Images == nil || slices.ContainsFunc(file.Images, partial) || bytes.Contains(text, []byte("\n---")) {
		return nil, errors.New("the earlier map holds more than old names and new digests")
	}
	return file.Images, nil
}

// Kustomization returns the images field of a kustomization.yaml, which maps the old name of each image that was
// repaired into a registry to its new digest. An old name keeps its tag, so that no other version is replaced.
// The entries of an earlier map stay, unless a result has their name.
func Kustomization(earlier []byte, results []Result) ([]byte, error) {
	kept, err := parseKustomization(earlier)
	if err != nil {
		return nil, err
	}
	images := []kustomizeImage{}
	for _, result := range results {
		if result.Digest == "" || result.Job.Destination == "" || isLocal(result.Job.Destination) {
			continue
		}
		newName := repositoryOf(strings.TrimPrefix(result.Job.Destination, "docker://"))
		for _, target := range result.Job.Targets {
			images = append(images, kustomizeImage{Name: strings.TrimPrefix(givenName(target), "docker://"), NewName: newName, Digest: result.Digest})
		}
	}
	images = append(images, kept...)
	// kustomize applies entries in order, and a name matches every tag or digest after it, so the longer goes first.
	slices.SortStableFunc(images, func(a, b kustomizeImage) int {
		return cmp.Or(strings.Compare(repositoryOf(a.Name), repositoryOf(b.Name)), len(b.Name)-len(a.Name), strings.Compare(a.Name, b.Name))
	})
	images = slices.CompactFunc(images, func(a, b kustomizeImage) bool { return a.Name == b.Name })
	return yaml.Marshal(map[string][]kustomizeImage{"images": images})
}

// repositoryOf drops the tag and digest from a name.
func repositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

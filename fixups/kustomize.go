package fixups

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

type kustomizeImage struct {
	Name    string `json:"name"`
	NewName string `json:"newName"`
	Digest  string `json:"digest"`
}

// Kustomization returns the images field of a kustomization.yaml, which maps the old name of each image that was
// repaired into a registry to its new digest. An old name keeps its tag, so that no other version is replaced.
func Kustomization(results []Result) ([]byte, error) {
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
	// kustomize applies entries in order, and a name matches every tag or digest after it, so the longer goes first.
	slices.SortFunc(images, func(a, b kustomizeImage) int {
		return cmp.Or(strings.Compare(repositoryOf(a.Name), repositoryOf(b.Name)), len(b.Name)-len(a.Name), strings.Compare(a.Name, b.Name))
	})
	return yaml.Marshal(map[string][]kustomizeImage{"images": slices.Compact(images)})
}

// repositoryOf drops the tag and digest from a name.
func repositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

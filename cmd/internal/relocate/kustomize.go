package relocate

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers/imageref"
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
func Kustomization(earlier []byte, results []fixups.Result) ([]byte, error) {
	kept, err := parseKustomization(earlier)
	if err != nil {
		return nil, err
	}
	images := []kustomizeImage{}
	for _, result := range results {
		to, err := imageref.Parse(result.Job.Destination)
		if result.Digest == "" || err != nil || to.Transport != imageref.Registry {
			continue
		}
		newName := imageref.Split(result.Job.Destination).Repository()
		for _, target := range result.Job.Targets {
			images = append(images, kustomizeImage{Name: imageref.WithoutScheme(GivenName(target)), NewName: newName, Digest: result.Digest})
		}
	}
	images = append(images, kept...)
	// kustomize applies entries in order, and a name matches every tag or digest after it, so the longer goes first.
	slices.SortStableFunc(images, func(a, b kustomizeImage) int {
		return cmp.Or(strings.Compare(imageref.Split(a.Name).Repository(), imageref.Split(b.Name).Repository()), len(b.Name)-len(a.Name), strings.Compare(a.Name, b.Name))
	})
	images = slices.CompactFunc(images, func(a, b kustomizeImage) bool { return a.Name == b.Name })
	return yaml.Marshal(map[string][]kustomizeImage{"images": images})
}

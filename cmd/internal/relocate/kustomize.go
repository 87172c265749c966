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
	Digest  string `json:"digest,omitempty"`
}

// kustomize applies entries in order, and a name matches every tag or digest after it. So the entry of a repaired "web"
// would also take a "web:2" that was left alone. Such an image steps aside to a name with this suffix, and then back.
const asideSuffix = "-uidready-unchanged"

func (i kustomizeImage) stepsAside() bool { return strings.HasSuffix(i.NewName, asideSuffix) }
func (i kustomizeImage) stepsBack() bool  { return i.Name == i.NewName+asideSuffix }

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
	partial := func(image kustomizeImage) bool {
		return image.Name == "" || image.NewName == "" || image.Digest == "" && !image.stepsAside() && !image.stepsBack()
	}
	// The parser would pass over a second document.
	if yaml.UnmarshalStrict(text, &file) != nil || file.Images == nil || slices.ContainsFunc(file.Images, partial) || bytes.Contains(text, []byte("\n---")) {
		return nil, errors.New("the earlier map holds more than old names and new digests")
	}
	return file.Images, nil
}

// Kustomization returns the images field of a kustomization.yaml, which maps the old name of each image that was
// repaired into a registry to its new digest. An old name keeps its tag, so that no other version is replaced.
// The entries of an earlier map stay, unless a result has their name. An image that was left alone keeps its name.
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
		for _, target := range result.Job.Targets {
			image := kustomizeImage{Name: imageref.WithoutScheme(target.GivenName())}
			if result.LeftAlone {
				image.NewName = imageref.Split(image.Name).Repository() + asideSuffix
			} else {
				image.NewName, image.Digest = imageref.Split(result.Job.Destination).Repository(), result.Digest
			}
			images = append(images, image)
		}
	}
	images = append(images, slices.DeleteFunc(kept, kustomizeImage.stepsBack)...)
	// The longer name goes first, before one that matches it too.
	slices.SortStableFunc(images, func(a, b kustomizeImage) int {
		return cmp.Or(strings.Compare(imageref.Split(a.Name).Repository(), imageref.Split(b.Name).Repository()), len(b.Name)-len(a.Name), strings.Compare(a.Name, b.Name))
	})
	images = slices.CompactFunc(images, func(a, b kustomizeImage) bool { return a.Name == b.Name })
	return yaml.Marshal(map[string][]kustomizeImage{"images": withStepsBack(images)})
}

// withStepsBack drops the steps aside that nothing calls for, and ends the list with the way back from the others.
func withStepsBack(images []kustomizeImage) []kustomizeImage {
	repaired := map[string]bool{}
	for _, image := range images {
		repaired[image.Name] = !image.stepsAside()
	}
	var back []kustomizeImage
	images = slices.DeleteFunc(images, func(image kustomizeImage) bool {
		if !image.stepsAside() {
			return false
		}
		repository := strings.TrimSuffix(image.NewName, asideSuffix)
		tagged, _, _ := strings.Cut(image.Name, "@")
		matched := repaired[repository] || repaired[tagged]
		if matched {
			back = append(back, kustomizeImage{Name: image.NewName, NewName: repository})
		}
		return !matched
	})
	return append(images, slices.Compact(back)...)
}

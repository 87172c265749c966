package imagefile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/oci"
)

// Entry is one image in a layout or archive.
type Entry struct {
	// Name picks this image again: one of its names, or "@N" for its position. It is empty for a lone, unnamed image.
	Name string
	// Aliases are its other names, where no name picked it.
	Aliases []string
	names   []string
	// Open finds the image's root.
	Open func(context.Context) (Stored, error)
}

// Stored is the root of an image, and the place of its blobs.
type Stored struct {
	// Root may lack its bytes, which Store then gives.
	Root  oci.Document
	Store oci.Store
	// Exported is set where the manifest is not the image's own, but was made for this reading.
	Exported bool
	// Unvouched holds the layers whose digests we computed, so that only their diff IDs can verify them.
	Unvouched map[v1.Hash]bool
}

// List gives the images in files, and the transport that they were found by.
// An archive may list its images in both styles; the transport asked for decides which counts.
func List(ctx context.Context, files Files, asked imageref.Transport) ([]Entry, imageref.Transport, error) {
	isOCI := has(files, indexFile)
	isDocker := asked != imageref.Layout && has(files, manifestFile)
	var (
		entries []Entry
		err     error
		found   = asked
	)
	switch {
	case asked == imageref.Layout && !isOCI:
		return nil, "", errors.New("not an OCI layout: it has no index.json")
	case !isOCI && !isDocker:
		return nil, "", errors.New("not an image: the archive has neither manifest.json nor index.json; make one with podman save or docker save")
	case isOCI && (!isDocker || asked == imageref.OCIArchive):
		entries, err = listLayout(files)
		if asked != imageref.Layout {
			found = imageref.OCIArchive
		}
	}
	if err == nil && len(entries) == 0 && isDocker {
		entries, err = listDocker(ctx, files)
		found = imageref.DockerArchive
	}
	if err != nil {
		return nil, "", err
	}
	if len(entries) == 0 {
		return nil, "", errors.New("it holds no image")
	}
	nameEntries(entries)
	return entries, found, nil
}

func nameEntries(entries []Entry) {
	uses := map[string]int{}
	for _, entry := range entries {
		for _, name := range entry.names {
			uses[name]++
		}
	}
	for i, entry := range entries {
		if unique := slices.IndexFunc(entry.names, func(name string) bool { return uses[name] == 1 }); unique >= 0 {
			entries[i].Name = entry.names[unique]
			entries[i].Aliases = slices.DeleteFunc(slices.Clone(entry.names[unique+1:]), func(name string) bool {
				// Docker lists a full name, and its tag again.
				return uses[name] > 1 || slices.ContainsFunc(entry.names, func(full string) bool { return strings.HasSuffix(full, ":"+name) })
			})
		} else if len(entries) > 1 {
			entries[i].Name = "@" + strconv.Itoa(i)
		}
	}
}

// Pick returns the image that name picks, or all of them for an empty name.
func Pick(entries []Entry, name string) ([]Entry, error) {
	if name == "" {
		return entries, nil
	}
	if digits, ok := strings.CutPrefix(name, "@"); ok {
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(entries) {
			return entries[i : i+1], nil
		}
	}
	// podman gives "app:1" the host localhost, and Docker gives it Docker Hub's.
	spellings := []func(string) bool{
		func(has string) bool { return has == name },
		func(has string) bool { return sameName(has, name) },
		func(has string) bool { return sameName(has, "localhost/"+name) },
		func(has string) bool { return strings.HasSuffix(has, ":"+name) },
	}
	for _, matches := range spellings {
		var picked []Entry
		for _, entry := range entries {
			if i := slices.IndexFunc(entry.names, matches); i >= 0 {
				entry.Name, entry.Aliases = entry.names[i], nil
				picked = append(picked, entry)
			}
		}
		if len(picked) == 1 {
			return picked, nil
		}
		if len(picked) > 1 {
			return nil, fmt.Errorf("several images are named %q; it holds %s", name, describe(entries))
		}
	}
	return nil, fmt.Errorf("no image is named %q; it holds %s", name, describe(entries))
}

// IsNamed reports whether a name picks the image.
func (e Entry) IsNamed(name string) bool {
	_, err := Pick([]Entry{e}, name)
	return name != "" && err == nil
}

func sameName(a, b string) bool {
	first, errA := imageref.ParseName(a)
	second, errB := imageref.ParseName(b)
	return errA == nil && errB == nil && first.OrLatest() == second.OrLatest()
}

func describe(entries []Entry) string {
	const shown = 10
	if len(entries) == 1 && entries[0].Name == "" {
		return "one image, without a name"
	}
	var names []string
	for _, entry := range entries[:min(shown, len(entries))] {
		names = append(names, entry.Name)
	}
	if more := len(entries) - shown; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

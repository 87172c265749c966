package oci

import (
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Relist returns an index with entry in place of the entries that drop picks, or else at the end.
// All else in it survives.
func Relist(index []byte, entry v1.Descriptor, drop func(v1.Descriptor) bool) ([]byte, error) {
	descriptors, err := Entries(index)
	if err != nil {
		return nil, err
	}
	o, err := parseObject(index)
	if err != nil {
		return nil, err
	}
	added, err := parseObject(encode(entry))
	if err != nil {
		return nil, err
	}
	err = edit(o, "manifests", func(entries []object) ([]object, error) {
		if len(entries) != len(descriptors) {
			return nil, errAmbiguous
		}
		var kept []object
		for i, d := range descriptors {
			if !drop(d) {
				kept = append(kept, entries[i])
			}
		}
		at := slices.IndexFunc(descriptors, drop)
		if at < 0 {
			at = len(kept)
		}
		return slices.Insert(kept, at, added), nil
	})
	return encode(o), err
}

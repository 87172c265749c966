package oci

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

var errAmbiguous = errors.New("the field is given more than once")

// object is a JSON object under edit. Fields that nobody sets keep their values, known to us or not.
// Keys match in any letter case, as they do for the runtimes, which are written in Go.
type object map[string]json.RawMessage

func parseObject(raw []byte) (object, error) {
	o := object{}
	if err := json.Unmarshal(raw, &o); err != nil {
		return nil, err
	}
	if o == nil {
		o = object{}
	}
	return o, nil
}

// get decodes a field. An absent or null one gives the zero value.
func get[T any](o object, key string) (value T, err error) {
	found := ""
	for k := range o {
		if !strings.EqualFold(k, key) {
			continue
		}
		if found != "" {
			return value, fmt.Errorf("field %q is given twice, in different letter case", key)
		}
		found = k
	}
	if found != "" {
		err = json.Unmarshal(o[found], &value)
	}
	return value, err
}

func set[T any](o object, key string, value T) {
	o.remove(key)
	o[key] = encode(value)
}

// edit replaces a field with what change makes of it.
func edit[T any](o object, key string, change func(T) (T, error)) error {
	value, err := get[T](o, key)
	if err == nil {
		value, err = change(value)
	}
	if err != nil {
		return fmt.Errorf("editing %s: %w", key, err)
	}
	set(o, key, value)
	return nil
}

func (o object) remove(key string) {
	maps.DeleteFunc(o, func(k string, _ json.RawMessage) bool { return strings.EqualFold(k, key) })
}

// pointedAt returns the descriptor o made to name d, without what belonged to its old target.
func (o object) pointedAt(d v1.Descriptor) object {
	o = o.orEmpty()
	set(o, "mediaType", d.MediaType)
	set(o, "digest", d.Digest)
	set(o, "size", d.Size)
	o.remove("data")
	o.remove("urls")
	return o
}

func (o object) orEmpty() object {
	if o == nil {
		return object{}
	}
	return o
}

// encode gives the same bytes for the same value, with keys sorted.
func encode[T any](value T) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only plain data and JSON that was already parsed come here
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// Marshal makes a document of one of the specification's types.
func Marshal[T v1.Manifest | v1.IndexManifest | v1.ConfigFile](value T) []byte { return encode(value) }

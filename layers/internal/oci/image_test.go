package oci

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

func TestALayerIsNotBookedOnAStepThatChangesNoFile(t *testing.T) {
	// The last step of each history carries its one layer.
	for history, want := range map[string]string{
		"COPY app /app;USER 1001;CMD run": "COPY app /app",
		"COPY app /app;RUN make;CMD run":  "",
		"RUN true;WORKDIR /app":           "WORKDIR /app",
		"RUN true;COPY app /app":          "COPY app /app",
	} {
		var entries []string
		steps := strings.Split(history, ";")
		for i, step := range steps {
			entries = append(entries, fmt.Sprintf(`{"created_by": %q, "empty_layer": %t}`, step, i < len(steps)-1))
		}
		img := Image{Manifest: &v1.Manifest{Layers: make([]v1.Descriptor, 1)}}
		if err := json.Unmarshal([]byte(`{"history": [`+strings.Join(entries, ",")+`]}`), &img.Config); err != nil {
			t.Fatal(err)
		}
		if got := img.Steps(); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q, want %q", history, got, want)
		}
	}
}

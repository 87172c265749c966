// Package testimages builds images for tests, demos and benchmarks. It is not part of the promised API.
// It imports no other package of this module, so that a fixture cannot share a bug with the code under test.
package testimages

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Image describes an image to build.
type Image struct {
	User       string
	Env        []string
	Entrypoint []string
	Cmd        []string
	WorkingDir string
	Volumes    []string
	// Ports read "80/tcp".
	Ports       []string
	Healthcheck []string
	Labels      map[string]string
	// Arch defaults to amd64.
	Arch string
	// Docker chooses Docker's media types instead of OCI's.
	Docker bool
	Layers []Layer
}

// Layer is a build step and the entries that it made.
type Layer struct {
	Step    string
	Entries []Entry
	// Comment goes into the history. With Empty, the step is only in the history.
	Comment string
	Empty   bool
	Created time.Time
}

// Step is shorthand for a Layer.
func Step(step string, entries ...Entry) Layer { return Layer{Step: step, Entries: entries} }

// Build makes the image in memory. The same description gives the same digest.
func (img Image) Build() (v1.Image, error) {
	manifestType, configType, layerType := types.OCIManifestSchema1, types.OCIConfigJSON, types.OCILayer
	if img.Docker {
		manifestType, configType, layerType = types.DockerManifestSchema2, types.DockerConfigJSON, types.DockerLayer
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, manifestType), configType), img.configFile())
	if err != nil {
		return nil, fmt.Errorf("set config: %w", err)
	}
	var additions []mutate.Addendum
	for _, description := range img.Layers {
		history := v1.History{CreatedBy: description.Step, Comment: description.Comment, EmptyLayer: description.Empty, Created: v1.Time{Time: description.Created}}
		if description.Empty {
			additions = append(additions, mutate.Addendum{History: history})
			continue
		}
		content, err := Tar(description.Entries...)
		if err != nil {
			return nil, err
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
		layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(layerType), tarball.WithCompressedCaching)
		if err != nil {
			return nil, fmt.Errorf("make layer %q: %w", description.Step, err)
		}
		additions = append(additions, mutate.Addendum{Layer: layer, History: history})
	}
	return mutate.Append(base, additions...)
}

func (img Image) configFile() *v1.ConfigFile {
	config := v1.Config{
		User: img.User, Env: img.Env, Entrypoint: img.Entrypoint, Cmd: img.Cmd, WorkingDir: img.WorkingDir,
		Volumes: set(img.Volumes), ExposedPorts: set(img.Ports), Labels: img.Labels,
	}
	if img.Healthcheck != nil {
		config.Healthcheck = &v1.HealthConfig{Test: img.Healthcheck}
	}
	return &v1.ConfigFile{OS: "linux", Architecture: cmp.Or(img.Arch, "amd64"), Config: config, RootFS: v1.RootFS{Type: "layers"}}
}

func set(keys []string) map[string]struct{} {
	members := map[string]struct{}{}
	for _, key := range keys {
		members[key] = struct{}{}
	}
	return members
}

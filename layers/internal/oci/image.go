package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/rootfs"
)

// ErrNotImage marks a manifest of something else, such as a chart or a signature.
var ErrNotImage = errors.New("not a container image")

// Image is one platform's manifest and config, both verified.
type Image struct {
	Node      *Node
	Manifest  *v1.Manifest
	RawConfig []byte
	Config    *Config
}

// Config is the part of an image config that we read.
type Config struct {
	OS, Architecture, Variant string
	Config                    struct {
		User, WorkingDir, StopSignal string
		Env, Entrypoint, Cmd         []string
		Volumes, ExposedPorts        map[string]struct{}
		Labels                       map[string]string
		Healthcheck                  struct{ Test []string }
	}
	RootFS struct {
		DiffIDs []v1.Hash `json:"diff_ids"`
	}
	History []struct {
		Created    string `json:"created"`
		CreatedBy  string `json:"created_by"`
		Comment    string `json:"comment"`
		EmptyLayer bool   `json:"empty_layer"`
	}
}

// Limits on a config. Real images stay far below them, and the kernel would not start a process far above them.
const (
	// maxPathsBytes bounds WORKDIR, HOME and the VOLUMEs together.
	maxPathsBytes = 32 << 10
	// maxStartBytes bounds the environment and the command together.
	maxStartBytes = 1 << 20
)

func (c *Config) checkLimits() error {
	settings := c.Config
	paths := append(slices.Collect(maps.Keys(settings.Volumes)), settings.WorkingDir)
	for _, pair := range settings.Env {
		if home, ok := strings.CutPrefix(pair, "HOME="); ok {
			paths = append(paths, home)
		}
	}
	switch {
	case len(strings.Join(paths, " ")) > maxPathsBytes:
		return limits.Exceeded("the paths of its VOLUMEs take more than %d KiB", maxPathsBytes>>10)
	case slices.ContainsFunc(paths, func(path string) bool { return len(path) > rootfs.MaxPath }):
		return limits.Exceeded("its WORKDIR, HOME or a VOLUME is longer than %d bytes", rootfs.MaxPath)
	case len(strings.Join(slices.Concat(settings.Env, settings.Entrypoint, settings.Cmd), " ")) > maxStartBytes:
		return limits.Exceeded("its environment and command take more than %d MiB", maxStartBytes>>20)
	}
	return nil
}

// Image reads the manifest at node, and its config.
func (l *Loader) Image(ctx context.Context, node *Node) (*Image, error) {
	if err := l.load(ctx, node); err != nil {
		return nil, err
	}
	manifest, err := parseManifest(node.Document)
	if err != nil {
		return nil, err
	}
	if err := checkRunnable(manifest); err != nil {
		return nil, err
	}
	doc, err := l.fetch(ctx, manifest.Config)
	if err != nil {
		return nil, err
	}
	config, err := Decode[Config](doc.Raw)
	if err != nil {
		return nil, fmt.Errorf("config %s: %w", Short(doc.Digest), err)
	}
	if err := config.checkLimits(); err != nil {
		return nil, fmt.Errorf("config %s: %w", Short(doc.Digest), err)
	}
	if got, want := len(config.RootFS.DiffIDs), len(manifest.Layers); got != want {
		return nil, fmt.Errorf("the manifest lists %d layers, but the config lists %d", want, got)
	}
	return &Image{Node: node, Manifest: manifest, RawConfig: doc.Raw, Config: config}, nil
}

func parseManifest(doc Document) (*v1.Manifest, error) {
	manifest, err := Decode[v1.Manifest](doc.Raw)
	if err != nil {
		return nil, fmt.Errorf("manifest %s: %w", Short(doc.Digest), err)
	}
	if len(manifest.Layers) > limits.Layers {
		return nil, fmt.Errorf("the image has %d layers, more than the limit of %d", len(manifest.Layers), limits.Layers)
	}
	for _, d := range append([]v1.Descriptor{manifest.Config}, manifest.Layers...) {
		if err := checkDescriptor(d); err != nil {
			return nil, fmt.Errorf("manifest %s: %w", Short(doc.Digest), err)
		}
	}
	return manifest, nil
}

func checkRunnable(manifest *v1.Manifest) error {
	if t := manifest.Config.MediaType; !t.IsConfig() && t != "" && t != "application/octet-stream" {
		return fmt.Errorf("%w: it is an artifact of type %s", ErrNotImage, cmp.Or(manifest.ArtifactType, string(t)))
	}
	for _, layer := range manifest.Layers {
		switch t := string(layer.MediaType); {
		case strings.HasSuffix(t, "+encrypted"):
			return errors.New("its layers are encrypted; decrypt it first with skopeo copy --decryption-key")
		case t != "" && !strings.Contains(t, ".tar"):
			return fmt.Errorf("%w: it holds a layer of type %s", ErrNotImage, t)
		}
	}
	return nil
}

// Platform is the one that the index gives, or else the config.
func (img *Image) Platform() Platform {
	if p, ok := StatedPlatform(img.Node.Descriptor); ok {
		return p
	}
	return Platform{cmp.Or(img.Config.OS, "linux"), cmp.Or(img.Config.Architecture, "amd64"), img.Config.Variant}
}

// Steps gives each layer's build step, as a Containerfile would spell it.
// They are empty where the history does not account for every layer, or for the step that made one.
func (img *Image) Steps() []string {
	var steps, writers []string
	for _, entry := range img.Config.History {
		step := instruction(entry.CreatedBy)
		keyword, _, _ := strings.Cut(step, " ")
		if slices.Contains([]string{"ADD", "COPY", "RUN"}, keyword) {
			writers = append(writers, step)
		}
		if entry.EmptyLayer {
			continue
		}
		// Without --layers, buildah makes one layer of a whole stage and books it on the last instruction.
		if len(writers) > 0 && slices.Contains(configInstructions, keyword) {
			if step = ""; len(writers) == 1 {
				step = writers[0]
			}
		}
		steps, writers = append(steps, step), nil
	}
	if len(steps) != len(img.Manifest.Layers) {
		return make([]string, len(img.Manifest.Layers))
	}
	return steps
}

// configInstructions change no file.
var configInstructions = strings.Fields("ARG CMD ENTRYPOINT ENV EXPOSE HEALTHCHECK LABEL MAINTAINER ONBUILD SHELL STOPSIGNAL USER")

// instruction undoes what builders wrap around a step: "RUN |1 ARG=x /bin/sh -c make # buildkit" was "RUN make".
func instruction(createdBy string) string {
	step := strings.TrimSpace(strings.TrimSuffix(createdBy, "# buildkit"))
	before, command, found := strings.Cut(strings.TrimPrefix(step, "RUN "), "/bin/sh -c ")
	if !found || before != "" && !strings.HasPrefix(before, "|") {
		return step
	}
	if other, ok := strings.CutPrefix(command, "#(nop)"); ok {
		return strings.TrimSpace(other)
	}
	return "RUN " + command
}

package overlay

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

var errRemote = errors.New("it refers to something remote")

// localFiles is the disk as kustomize sees it. kustomize has no switch against downloads and git, so a kustomization
// that would lead to either cannot be read.
type localFiles struct {
	filesys.FileSystem
	read []string
	// remote is the reference that was refused.
	remote string
	// checked holds the directories of plugin configs that were looked at.
	checked map[string]bool
	// amend, if set, changes the next kustomization that is read.
	amend func(*types.Kustomization)
}

func (f *localFiles) ReadFile(name string) ([]byte, error) {
	text, err := f.FileSystem.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f.read = append(f.read, name)
	var k types.Kustomization
	// The name is that of a link's target, so it does not tell whether this is a kustomization.
	if k.Unmarshal(text) != nil || k.Kind != "" && k.Kind != types.KustomizationKind && k.Kind != types.ComponentKind {
		return text, nil
	}
	if f.check(&k, filepath.Dir(name)); f.remote != "" {
		return nil, errRemote
	}
	if amend := f.amend; amend != nil {
		f.amend = nil
		amend(&k)
		return json.Marshal(k)
	}
	return text, nil
}

func (f *localFiles) check(k *types.Kustomization, dir string) {
	k = new(*k)
	k.FixKustomization()
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	paths := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, plugins, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // kustomize still reads it
		paths = append(paths, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // kustomize still reads it
		paths = append(paths, string(patch))
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		paths = append(paths, sourcePaths(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		paths = append(paths, sourcePaths(generator.KvPairSources)...)
	}
	f.refuse(paths)
	for _, entry := range plugins {
		if f.remote == "" {
			f.checkPlugins(entry, dir)
		}
	}
}

// pluginConfig holds the fields by which kustomize's own plugins name files.
type pluginConfig struct {
	types.KvPairSources
	Path, TargetFilePath string
	Paths                []string
	Replacements         []struct{ Path string }
}

// checkPlugins looks at plugin configs, which stand in the entry itself, in a file, or come out of another kustomization.
func (f *localFiles) checkPlugins(entry, dir string) {
	text, path := []byte(entry), entry
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, entry)
	}
	var configs []*resource.Resource
	if content, err := f.FileSystem.ReadFile(path); err == nil {
		text = content
	} else if f.IsDir(path) && !f.checked[path] {
		f.checked[path] = true
		if built, err := f.build(path); err == nil {
			configs = built.Resources()
		}
	}
	if listed, err := provider.NewDepProvider().GetResourceFactory().SliceFromBytes(bytes.Clone(text)); err == nil {
		configs = append(configs, listed...)
	}
	for _, config := range configs {
		var c pluginConfig
		if text, err := config.AsYAML(); err == nil && config.GetApiVersion() == konfig.BuiltinPluginApiVersion {
			_ = yaml.Unmarshal(text, &c) // kustomize reports a field of the wrong type
		}
		for _, replacement := range c.Replacements {
			c.Paths = append(c.Paths, replacement.Path)
		}
		f.refuse(slices.Concat(sourcePaths(c.KvPairSources), c.Paths, []string{c.Path, c.TargetFilePath}))
	}
}

func sourcePaths(sources types.KvPairSources) []string {
	paths := slices.Concat(sources.FileSources, sources.EnvSources)
	for _, source := range sources.FileSources {
		_, path, _ := strings.Cut(source, "=")
		paths = append(paths, path)
	}
	return paths
}

func (f *localFiles) refuse(paths []string) {
	for _, path := range paths {
		address, err := url.Parse(path)
		if err == nil && (address.Scheme == "http" || address.Scheme == "https") {
			address.User, address.RawQuery = nil, "" // either may hold a token
			f.remote = address.String()
		} else if repository := new(resource.Origin).Append(path).Repo; repository != "" {
			f.remote = repository
		}
	}
}

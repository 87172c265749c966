// Package overlay builds a kustomization with kustomize's own code. It fetches nothing and runs no plugin.
package overlay

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/uidready/uidready/scanner/shellquote"
)

// Built is what a kustomization makes.
type Built struct {
	Manifests []Manifest
	// Read holds the files that went into it, by absolute paths without links.
	Read []string
}

// Manifest is one object.
type Manifest struct {
	// File is the one that first defines it.
	File string
	// Name and Namespace are those by which a patch in the kustomization finds it: before namePrefix and namespace apply.
	Name, Namespace string
	Text            []byte
}

// File returns the kustomization file of a directory, or "" if it has none.
func File(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// building guards kustomize's schema, which is a global variable.
var building sync.Mutex

// Build makes what "kustomize build" does. Errors are in its words.
func Build(dir string) (*Built, error) {
	building.Lock()
	defer building.Unlock()
	disk := &localFiles{FileSystem: filesys.MakeFsOnDisk(), checked: map[string]bool{}}
	objects, err := disk.build(dir)
	if err != nil {
		return nil, explain(err, disk.remote, dir)
	}
	built := &Built{Read: disk.read}
	traced := trace(disk, dir)
	for _, object := range objects.Resources() {
		m, found := traced[object.CurId()]
		if !found {
			m = Manifest{File: File(dir), Name: object.GetName(), Namespace: object.GetNamespace()}
		}
		text, err := object.AsYAML()
		if err != nil {
			return nil, err
		}
		m.Text = slices.Concat([]byte("---\n"), text)
		built.Manifests = append(built.Manifests, m)
	}
	return built, nil
}

func (f *localFiles) build(dir string) (objects resmap.ResMap, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashed on this input: %v", cause)
		}
	}()
	// kustomize would take a relative name such as github.com/shop/web for a repository.
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as the command has it
	objects, err = krusty.MakeKustomizer(options).Run(f, absolute)
	if f.remote != "" {
		return nil, errRemote
	}
	return objects, err
}

// trace builds again, with two additions that must not reach the result: kustomize notes where each object is from,
// and a last patch copies its metadata aside.
func trace(disk *localFiles, dir string) map[resid.ResId]Manifest {
	const aside = "metadataWhenPatched"
	disk.amend = func(k *types.Kustomization) {
		k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
		k.Patches = append(k.Patches, types.Patch{Target: &types.Selector{}, Patch: `[{"op": "copy", "from": "/metadata", "path": "/` + aside + `"}]`})
	}
	objects, err := disk.build(dir)
	if err != nil {
		return nil
	}
	traced := map[resid.ResId]Manifest{}
	for _, object := range objects.Resources() {
		m := Manifest{File: File(dir)}
		if origin, _ := object.GetOrigin(); origin != nil {
			file := cmp.Or(origin.Path, origin.ConfiguredIn)
			if !filepath.IsAbs(file) {
				file = filepath.Join(dir, file)
			}
			if info, err := os.Stat(file); err == nil && !info.IsDir() {
				m.File = file
			}
		}
		m.Name, _ = object.GetString(aside + ".name")
		m.Namespace, _ = object.GetString(aside + ".namespace")
		traced[object.CurId()] = m
	}
	return traced
}

func explain(err error, remote, dir string) error {
	text, flags := err.Error(), ""
	switch {
	case remote != "":
		text = "it refers to " + remote + ", and nothing is fetched here"
	case strings.Contains(text, "--enable-helm"):
		text, flags = "it has kustomize run Helm, and no program is run here", "--enable-helm "
	case strings.Contains(text, "external plugins disabled"):
		text, flags = "it uses a plugin or function, and none is run here", "--enable-alpha-plugins --enable-exec "
	default:
		return err
	}
	return errors.New(text + "; if you trust it, run: kustomize build " + flags + shellquote.Join(dir) + " | uidready audit -")
}

package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/testimages"
)

// pushGenerated pushes an image that runs as a user of its own, with any more layers on top.
func (b *bench) pushGenerated(repository string, layers []testimages.Layer, more ...v1.Layer) (pushed, error) {
	img, err := testimages.Image{User: "1500", Cmd: []string{"/bin/true"}, Layers: layers}.Build()
	if err == nil {
		img, err = mutate.AppendLayers(img, more...)
	}
	if err != nil {
		return pushed{}, err
	}
	return b.registry.push(b.ctx, repository, img)
}

// fleet scans 100 images on four bases, all at the same moment.
func (b *bench) fleet() error {
	const images, bases = 100, 4
	args, layers := []string{"--jobs", fmt.Sprint(images)}, map[string]bool{}
	for i := range images {
		var runtime []testimages.Entry
		for file := range 2000 {
			runtime = append(runtime, testimages.File(fmt.Sprintf("opt/runtime-%d/%d", i%bases, file), 0o644, "library"))
		}
		img, err := b.pushGenerated(fmt.Sprint("fleet/app-", i), []testimages.Layer{
			testimages.Base(), testimages.Step("COPY runtime", runtime...), testimages.Step("COPY app", testimages.File("app", 0o644, fmt.Sprint(i))),
		})
		if err != nil {
			return err
		}
		args = append(args, img.reference)
		for _, layer := range img.layers {
			layers[layer.Digest.String()] = true
		}
	}
	downloads, err := b.registry.downloads(func() error {
		_, err := b.race(b.coldScan("uidready, 100 images at once, cold", args...))
		return err
	})
	if err != nil {
		return err
	}
	sum := 0
	for digest := range layers {
		sum += downloads[digest]
	}
	b.results.target("100 images on shared bases index each layer once",
		fmt.Sprintf("%.4g downloads of %d layers", float64(sum)/float64(b.runs), len(layers)), sum == len(layers)*b.runs)
	return nil
}

// manyEntries compares images of 100,000 and a million entries.
func (b *bench) manyEntries() error {
	var contestants []contestant
	for _, count := range []int{100_000, 1_000_000} {
		file := filepath.Join(b.scratch, fmt.Sprint("entries-", count))
		if err := writeModules(file, count); err != nil {
			return err
		}
		layer, err := tarball.LayerFromFile(file, tarball.WithMediaType(types.OCILayer))
		if err != nil {
			return err
		}
		img, err := b.pushGenerated(filepath.Base(file), []testimages.Layer{testimages.Base()}, layer)
		if err != nil {
			return err
		}
		contestants = append(contestants, b.coldScan(fmt.Sprintf("uidready, %d entries, cold", count), img.reference))
	}
	costs, err := b.race(contestants...)
	if err != nil {
		return err
	}
	peak, times := costs[1].peakMB, costs[1].seconds/costs[0].seconds
	b.results.target("A million entries stay under 500 MB", fmt.Sprintf("%.0f MB", peak), peak < 500)
	b.results.target("They take at most 12 times as long as 100,000", fmt.Sprintf("%.1f times", times), times <= 12)
	return nil
}

// writeModules writes a layer shaped like node_modules: small files, nine to a directory, owned by the image's user.
func writeModules(name string, count int) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	for i := 0; i < count && err == nil; i++ {
		dir := fmt.Sprintf("app/node_modules/package-%d/lib-%d", i/1000, i/10%100)
		e := testimages.Dir(dir, 0o755)
		if i%10 > 0 {
			e = testimages.File(fmt.Sprintf("%s/module-%d.js", dir, i%10), 0o644, fmt.Sprintf("exports.id = %d\n", i))
		}
		e.Header.Size, e.Header.Uid, e.Header.Gid = int64(len(e.Content)), testimages.AppID, testimages.AppID
		if err = archive.WriteHeader(&e.Header); err == nil {
			_, err = archive.Write([]byte(e.Content))
		}
	}
	return errors.Join(err, archive.Close(), zipped.Close(), file.Close())
}

// warmFix fixes an image in which only the second of three layers holds a file to ship again.
func (b *bench) warmFix() error {
	img, err := b.pushGenerated("broken", []testimages.Layer{
		testimages.Base(),
		testimages.Step("COPY data", testimages.Dir("data", 0o755), testimages.File("data/state", 0o644, "state")),
		testimages.Step("COPY notes", testimages.File("notes", 0o644, "notes")),
	})
	if err != nil {
		return err
	}
	cacheDir := filepath.Join(b.scratch, "fix-cache")
	if _, err := b.uidready(b.scratch, cacheDir, "scan", img.reference); err != nil {
		return err
	}
	downloads, err := b.registry.downloads(func() error {
		_, err := b.uidready(b.scratch, cacheDir, "fix", img.reference, "--writable", "/data", "--to", b.registry.host+"/fixed:latest")
		return err
	})
	if err != nil {
		return err
	}
	holder, others := total(downloads, img.layers[1:2]), total(downloads, slices.Concat(img.layers[:1], img.layers[2:]))
	b.results.target("A warm fix downloads only the layers that hold files it ships again",
		fmt.Sprintf("that layer: %d; the others: %d", holder, others), holder == 1 && others == 0)
	return nil
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"
)

// bigImage measures cold and warm scans of the image that -image names.
func (b *bench) bigImage() error {
	location, isLayout := strings.CutPrefix(b.image, "oci:")
	if !isLayout {
		return errors.New("name the big image with -image oci:DIR[:TAG]")
	}
	if err := need("igzip", "trivy", "dockle"); err != nil {
		return err
	}
	dir, tag, _ := strings.Cut(location, ":")
	img, err := stackFromLayout(dir, tag)
	if err != nil {
		return fmt.Errorf("read %s: %w", b.image, err)
	}
	big, err := b.registry.push(b.ctx, "big", img)
	if err != nil {
		return err
	}
	var size int64
	for _, layer := range big.layers {
		size += layer.Size
	}
	costs, err := b.race(
		b.coldScan(fmt.Sprintf("uidready, cold (%d layers, %d MB)", len(big.layers), size/1e6), big.reference),
		b.igzip("igzip, two at a time, inflate only", layerFiles(dir, big.layers)...), b.trivy(big.reference), b.dockle(big.reference),
	)
	if err != nil {
		return err
	}
	cold, igzip, peer := costs[0], costs[1].seconds, min(costs[2].seconds, costs[3].seconds)
	b.results.target("A cold scan takes at most 2.0 times igzip's time", fmt.Sprintf("%.2f times", cold.seconds/igzip), cold.seconds <= 2*igzip)
	b.results.target("It is at least 2.3 times as fast as the fastest peer", fmt.Sprintf("%.2f times", peer/cold.seconds), peer >= 2.3*cold.seconds)
	b.results.target("It peaks under 120 MB", fmt.Sprintf("%.0f MB", cold.peakMB), cold.peakMB < 120)
	if err := b.warmScan(big, cold); err != nil {
		return err
	}
	return b.oneLayer(img)
}

// oneLayer measures the big image squashed, as model servers and squashed builds are.
func (b *bench) oneLayer(img v1.Image) error {
	file := filepath.Join(b.scratch, "squashed.tar.gz")
	defer os.Remove(file)
	img, err := squash(img, file)
	if err != nil {
		return fmt.Errorf("squash %s: %w", b.image, err)
	}
	one, err := b.registry.push(b.ctx, "squashed", img)
	if err != nil {
		return err
	}
	costs, err := b.race(
		b.coldScan(fmt.Sprintf("uidready, cold (1 layer, %d MB)", one.layers[len(one.layers)-1].Size/1e6), one.reference),
		b.igzip("igzip, that layer, inflate only", file),
	)
	if err != nil {
		return err
	}
	cold, igzip := costs[0], costs[1].seconds
	b.results.target("Of one large layer, it takes under 1.5 times igzip's time", fmt.Sprintf("%.2f times", cold.seconds/igzip), cold.seconds < 1.5*igzip)
	b.results.target("That peaks under 120 MB", fmt.Sprintf("%.0f MB", cold.peakMB), cold.peakMB < 120)
	return nil
}

func (b *bench) warmScan(big pushed, cold cost) error {
	scan := func(dir string) (cost, error) {
		return b.uidready(dir, filepath.Join(b.scratch, "warm-cache"), "scan", big.reference)
	}
	if _, err := scan(b.scratch); err != nil {
		return err
	}
	var costs []cost
	downloads, err := b.registry.downloads(func() (err error) {
		costs, err = b.race(contestant{"uidready, warm", scan})
		return err
	})
	if err != nil {
		return err
	}
	layers, share := total(downloads, big.layers), costs[0].seconds/cold.seconds
	b.results.target("A warm scan downloads no layer", fmt.Sprintf("%d layers", layers), layers == 0)
	b.results.target("It takes under a tenth of the cold time", fmt.Sprintf("%.3f of it", share), share < 0.1)
	return nil
}

// layerFiles lists the files of a layout's layers, the largest first.
func layerFiles(layoutDir string, layers []v1.Descriptor) (files []string) {
	for _, layer := range slices.SortedFunc(slices.Values(layers), func(a, b v1.Descriptor) int { return cmp.Compare(b.Size, a.Size) }) {
		files = append(files, filepath.Join(layoutDir, "blobs", layer.Digest.Algorithm, layer.Digest.Hex))
	}
	return files
}

// igzip only inflates the files, two at a time.
func (b *bench) igzip(name string, files ...string) contestant {
	return contestant{name, func(dir string) (sum cost, err error) {
		var mu sync.Mutex
		var group errgroup.Group
		group.SetLimit(2)
		start := time.Now()
		for _, file := range files {
			group.Go(func() error {
				took, err := b.measure(dir, "igzip", "-dc", file)
				mu.Lock()
				defer mu.Unlock()
				sum.cpuSeconds, sum.peakMB = sum.cpuSeconds+took.cpuSeconds, max(sum.peakMB, took.peakMB)
				return err
			})
		}
		err = group.Wait()
		sum.seconds = time.Since(start).Seconds()
		return sum, err
	}}
}

// trivy runs the checks that are nearest to ours, those on the image's configuration. They need no database.
func (b *bench) trivy(reference string) contestant {
	return contestant{"Trivy", func(dir string) (cost, error) {
		return b.measure(dir, "trivy", "image", "--scanners", "misconfig", "--image-config-scanners", "misconfig",
			"--skip-db-update", "--skip-java-db-update", "--skip-check-update", "--skip-vex-repo-update", "--skip-version-check",
			"--disable-telemetry", "--offline-scan", "--image-src", "remote", "--insecure", "--quiet", reference)
	}}
}

func (b *bench) dockle(reference string) contestant {
	return contestant{"dockle", func(dir string) (cost, error) {
		return b.measure(dir, "dockle", "--insecure", "--nonssl", "--timeout", "10m", reference)
	}}
}

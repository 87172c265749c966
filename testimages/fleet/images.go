package main

import (
	"context"
	"encoding/hex"
	"fmt"
	"math/rand/v2"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/testimages"
)

// Each base has about the entries and bytes of a slim Debian. Every image adds a layer of its own.
const (
	bases       = 5
	baseFiles   = 6000
	baseBytes   = 72 << 20
	appFiles    = 200
	appBytes    = 1 << 20
	tagsPerRepo = 10
)

// kinds are what the images do at their start, and the field of the summary that must count them.
var kinds = []struct{ script, field string }{
	{"date > /tmp/started", "ready"},
	{"date > /srv/data/started", "curableByFix"},
	{"mkdir -p /tmp/cache", "ready"},
	{"su app -c 'sleep 1'", "needPerson"},
}

// pushFleet pushes distinct images, and returns the counts that their summary has to show.
func pushFleet(host string, images int) (map[string]int, error) {
	pusher, err := remote.NewPusher()
	if err != nil {
		return nil, err
	}
	baseLayers := make([]v1.Layer, bases)
	for i := range baseLayers {
		if baseLayers[i], err = pushBase(pusher, host, i); err != nil {
			return nil, err
		}
	}
	want := map[string]int{"images": images}
	var workers errgroup.Group
	workers.SetLimit(4)
	for i := range images {
		want[kinds[i%len(kinds)].field]++
		workers.Go(func() error {
			repository := i / tagsPerRepo
			image, err := application(baseLayers[repository%bases], i)
			if err != nil {
				return err
			}
			tag, err := name.NewTag(fmt.Sprintf("%s/fleet/app-%d:v%d", host, repository, i%tagsPerRepo))
			if err != nil {
				return err
			}
			return remote.Write(tag, image)
		})
	}
	return want, workers.Wait()
}

// pushBase uploads a base layer once, and returns it in a form that other repositories mount.
func pushBase(pusher *remote.Pusher, host string, number int) (v1.Layer, error) {
	base := testimages.Base()
	base.Entries = append(base.Entries, testimages.Dir("/srv/data", 0o755))
	base.Entries = append(base.Entries, filler("/usr/share/base", baseFiles, baseBytes, -1-number)...)
	layer, _, err := onlyLayer(testimages.Image{Layers: []testimages.Layer{base}})
	if err != nil {
		return nil, err
	}
	tag, err := name.NewTag(fmt.Sprintf("%s/base:%d", host, number))
	if err != nil {
		return nil, err
	}
	return &remote.MountableLayer{Layer: layer, Reference: tag}, pusher.Upload(context.Background(), tag.Context(), layer)
}

func application(base v1.Layer, number int) (v1.Image, error) {
	script := "#!/bin/sh\nset -e\n" + kinds[number%len(kinds)].script + "\n"
	entries := []testimages.Entry{testimages.Dir("/opt", 0o755), testimages.Dir("/opt/app", 0o755), testimages.File("/opt/app/run.sh", 0o755, script)}
	layer, config, err := onlyLayer(testimages.Image{
		User: "1001", Env: []string{"HOME=/tmp"}, Cmd: []string{"/opt/app/run.sh"},
		Layers: []testimages.Layer{{Entries: append(entries, filler("/opt/app/lib", appFiles, appBytes, number)...)}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(config,
		mutate.Addendum{Layer: base, History: v1.History{CreatedBy: "ADD rootfs.tar /"}},
		mutate.Addendum{Layer: layer, History: v1.History{CreatedBy: "COPY app /opt/app"}})
}

// onlyLayer builds an image of one layer, and returns that layer and the image without it.
func onlyLayer(description testimages.Image) (v1.Layer, v1.Image, error) {
	whole, err := description.Build()
	if err != nil {
		return nil, nil, err
	}
	layers, err := whole.Layers()
	if err != nil {
		return nil, nil, err
	}
	description.Layers = nil
	config, err := description.Build()
	return layers[0], config, err
}

// filler makes files that compress about two to one.
func filler(dir string, files, bytes, seed int) []testimages.Entry {
	random := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)})
	entries := []testimages.Entry{testimages.Dir(dir, 0o755)}
	content := make([]byte, bytes/files/2)
	for i := range files {
		const perDir = 20
		if i%perDir == 0 {
			entries = append(entries, testimages.Dir(fmt.Sprintf("%s/%d", dir, i/perDir), 0o755))
		}
		_, _ = random.Read(content) // It never fails.
		entries = append(entries, testimages.File(fmt.Sprintf("%s/%d/%d.dat", dir, i/perDir, i), 0o644, hex.EncodeToString(content)))
	}
	return entries
}

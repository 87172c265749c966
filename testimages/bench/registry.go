package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// registry is a docker-registry on loopback.
type registry struct {
	host, logFile string
	stop          func()
}

func startRegistry(ctx context.Context, dir string) (*registry, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &registry{host: listener.Addr().String(), logFile: filepath.Join(dir, "access.log")}
	_ = listener.Close()
	configFile := filepath.Join(dir, "registry.yml")
	config := fmt.Sprintf("version: 0.1\nlog:\n  level: error\nstorage:\n  filesystem:\n    rootdirectory: %q\nhttp:\n  addr: %s\n",
		filepath.Join(dir, "registry"), r.host)
	if err := os.WriteFile(configFile, []byte(config), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(r.logFile)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, "docker-registry", "serve", configFile)
	cmd.Stdout = log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	r.stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	for range 300 {
		if conn, err := net.Dial("tcp", r.host); err == nil {
			return r, conn.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	r.stop()
	return nil, fmt.Errorf("docker-registry does not listen on %s", r.host)
}

// pushed is an image in the registry.
type pushed struct {
	reference string
	layers    []v1.Descriptor
}

func (r *registry) push(ctx context.Context, repository string, img v1.Image) (pushed, error) {
	reference, err := name.ParseReference(r.host+"/"+repository+":latest", name.Insecure)
	if err != nil {
		return pushed{}, err
	}
	manifest, err := img.Manifest()
	if err != nil {
		return pushed{}, err
	}
	return pushed{reference.String(), manifest.Layers}, remote.Write(reference, img, remote.WithContext(ctx))
}

var blobDownload = regexp.MustCompile(`"GET /v2/\S+/blobs/(sha256:[0-9a-f]+)`)

// downloads counts, from the access log, how often each blob is fetched while do runs.
func (r *registry) downloads(do func() error) (map[string]int, error) {
	before, err := r.settledLog()
	if err != nil {
		return nil, err
	}
	if err := do(); err != nil {
		return nil, err
	}
	after, err := r.settledLog()
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, match := range blobDownload.FindAllSubmatch(after[len(before):], -1) {
		counts[string(match[1])]++
	}
	// Even a warm run fetches a config.
	if len(counts) == 0 {
		return nil, fmt.Errorf("%s shows no download at all, so none can be counted", r.logFile)
	}
	return counts, nil
}

// settledLog waits a moment, as a request is logged after it has been answered.
func (r *registry) settledLog() ([]byte, error) {
	time.Sleep(300 * time.Millisecond)
	return os.ReadFile(r.logFile)
}

func total(downloads map[string]int, layers []v1.Descriptor) (sum int) {
	for _, layer := range layers {
		sum += downloads[layer.Digest.String()]
	}
	return sum
}

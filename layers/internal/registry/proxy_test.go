package registry

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/testimages"
)

var brisk = Patience{Attempts: 4, FirstWait: time.Millisecond, LongestWait: 5 * time.Second, Stall: time.Minute}

// proxy stands before a registry, and lets a fault answer in its place.
type proxy struct {
	t        *testing.T
	host     string
	upstream string

	mu   sync.Mutex
	seen []*http.Request
}

// fault reports whether it has answered.
type fault func(p *proxy, w http.ResponseWriter, r *http.Request) bool

func newProxy(t *testing.T, upstream string, f fault) *proxy {
	p := &proxy{t: t, upstream: upstream}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.seen = append(p.seen, r.Clone(context.Background()))
		p.mu.Unlock()
		if f == nil || !f(p, w, r) {
			_, _ = w.Write(p.forward(w, r))
		}
	}))
	p.host = server.Listener.Addr().String()
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// forward sends the upstream's status and headers, and returns its body.
func (p *proxy) forward(w http.ResponseWriter, r *http.Request) []byte {
	out := r.Clone(r.Context())
	out.RequestURI, out.URL.Scheme, out.URL.Host = "", "http", p.upstream
	resp, err := http.DefaultTransport.RoundTrip(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	return body
}

func (p *proxy) count(matches func(*http.Request) bool) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.seen {
		if matches(r) {
			n++
		}
	}
	return n
}

func is(method, part string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Method == method && strings.Contains(r.URL.String(), part) }
}

const always = 1 << 30

// first answers the first n matching requests.
func first(n int, matches func(*http.Request) bool, answer func(*proxy, http.ResponseWriter, *http.Request)) fault {
	return func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
		if !matches(r) || p.count(matches) > n {
			return false
		}
		answer(p, w, r)
		return true
	}
}

func status(code int, header ...string) func(*proxy, http.ResponseWriter, *http.Request) {
	return func(_ *proxy, w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
	}
}

// partly sends at most n bytes of the answer, and then cuts the connection or goes silent.
func partly(n int, silent bool) func(*proxy, http.ResponseWriter, *http.Request) {
	return func(p *proxy, w http.ResponseWriter, r *http.Request) {
		body := p.forward(w, r)
		_, _ = w.Write(body[:min(n, len(body))])
		_ = http.NewResponseController(w).Flush()
		if len(body) <= n {
			return
		}
		if silent {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
}

// noisyImage has one layer of about 200 KB that does not compress.
func noisyImage(t *testing.T) (image testimages.Image, layerDigest string) {
	t.Helper()
	noise := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	image = testimages.Image{Layers: []testimages.Layer{testimages.Step("COPY noise", testimages.File("/noise", 0o644, string(noise)))}}
	built, err := image.Build()
	must(t, err)
	manifest, err := built.Manifest()
	must(t, err)
	return image, manifest.Layers[0].Digest.String()
}

func adviceOf(obstacle Obstacle, _ bool) string {
	return map[Obstacle]string{NeedsLogin: "give a login", UntrustedCertificate: "give a CA", PlainHTTP: "allow HTTP"}[obstacle]
}

func mustName(t *testing.T, s string) imageref.Name {
	t.Helper()
	name, err := imageref.ParseName(s)
	must(t, err)
	return name
}

// pull reads and verifies all of an image.
func pull(t *testing.T, c *Client, name string) (*oci.Bundle, error) {
	t.Helper()
	repository, root, err := c.Pull(t.Context(), mustName(t, name))
	if err != nil {
		return nil, err
	}
	loader := oci.Loader{Store: repository}
	tree, err := loader.Tree(t.Context(), root)
	if err != nil {
		return nil, err
	}
	bundle, err := oci.Collect(t.Context(), repository, tree)
	if err != nil {
		return nil, err
	}
	for _, blob := range bundle.Blobs {
		if err := oci.Copy(t.Context(), new(bytes.Buffer), repository, blob); err != nil {
			return nil, err
		}
	}
	return bundle, nil
}

// newHome hides the machine's logins and settings.
func newHome(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "DOCKER_CONFIG", "DOCKER_AUTH_CONFIG", "REGISTRY_AUTH_FILE", "CONTAINERS_REGISTRIES_CONF", "REGISTRIES_CONFIG_PATH"} {
		t.Setenv(name, "")
		os.Unsetenv(name) // docker-registry takes any REGISTRY_ variable for a setting
	}
	writeFile(t, home, ".config/containers/registries.conf", "")
	return home
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func authJSON(host, login string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks that err says each of the parts, or is nil if there are none.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if (err == nil) != (len(parts) == 0) {
		t.Fatalf("error = %v, want %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q does not say %q", err, part)
		}
	}
}

package registry

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/testimages"
)

// anonymousTokens lets anybody in who has asked for a token, at the given realm or else its own.
func anonymousTokens(realm string) fault {
	return func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"token": "t"}`)
		case r.Header.Get("Authorization") != "Bearer t":
			status(401, "WWW-Authenticate", `Bearer realm="http://`+cmp.Or(realm, p.host)+`/token"`)(p, w, r)
		default:
			return false
		}
		return true
	}
}

func either(faults ...fault) fault {
	return func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
		return slices.ContainsFunc(faults, func(f fault) bool { return f(p, w, r) })
	}
}

func redirectTo(host, query string) func(*proxy, http.ResponseWriter, *http.Request) {
	return func(p *proxy, w http.ResponseWriter, r *http.Request) {
		status(307, "Location", "http://"+host+r.URL.Path+query)(p, w, r)
	}
}

func hasLogin(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("Authorization"), "Basic") }

// ECR Public does this.
func TestRefusedHeadOfABlob(t *testing.T) {
	newHome(t)
	head := is("HEAD", "/blobs/")
	p := newProxy(t, registryWithImage(t), either(first(always, head, status(401)), anonymousTokens("")))
	c := NewClient(Options{})
	bundle, err := pull(t, c, p.host+"/shop/web:1")
	must(t, err)
	must(t, bundle.Store.Confirm(t.Context(), bundle.Blobs[0]))
	heads := p.count(head)
	must(t, bundle.Store.Confirm(t.Context(), bundle.Blobs[0]))
	if p.count(head) != heads {
		t.Error("HEAD was tried again")
	}
	must(t, c.Push(t.Context(), mustName(t, p.host+"/shop/web:2"), bundle, imageref.Name{}))
}

// Quay does this.
func TestTokenServerThatKnowsNoCatalogScope(t *testing.T) {
	newHome(t)
	p := newProxy(t, registryWithImage(t), either(first(always, is("GET", "scope=registry"), status(400)), anonymousTokens("")))
	got, err := NewClient(Options{}).Catalog(t.Context(), imageref.Name{Host: p.host})
	if err != nil || !slices.Equal(got, []string{"shop/web"}) {
		t.Errorf("catalog = %q, %v", got, err)
	}
}

func TestVanityHost(t *testing.T) {
	home := newHome(t)
	back := newProxy(t, registryWithImage(t), anonymousTokens(""))
	everything := newProxy(t, "", first(always, is("GET", "/"), redirectTo(back.host, "")))
	_, err := pull(t, NewClient(Options{}), everything.host+"/shop/web:1")
	must(t, err)

	guarded := newProxy(t, "", either(requireBasic, first(always, is("GET", "/shop/"), redirectTo(back.host, "")), first(always, is("GET", "/"), status(200))))
	writeFile(t, home, ".docker/config.json", authJSON(guarded.host, goodLogin))
	_, err = pull(t, NewClient(Options{}), guarded.host+"/shop/web:1")
	must(t, err)
	if n := back.count(hasLogin); n > 0 {
		t.Errorf("the other host got the login %d times", n)
	}
}

// Nexus does this.
func TestSlowPullThroughProxy(t *testing.T) {
	newHome(t)
	upstream := registryWithImage(t)
	patience := brisk
	patience.Stall, patience.FirstByte = 500*time.Millisecond, time.Minute
	var told atomic.Int32
	options := Options{Patience: patience, Waiting: func(string, time.Duration) { told.Add(1) }}
	slow := newProxy(t, upstream, func(p *proxy, _ http.ResponseWriter, r *http.Request) bool {
		if blob := is("GET", "/blobs/"); blob(r) && p.count(blob) <= 2 {
			time.Sleep(2 * patience.Stall)
		}
		return false
	})
	_, err := pull(t, NewClient(options), slow.host+"/shop/web:1")
	must(t, err)
	if told.Load() == 0 {
		t.Error("the wait was not told of")
	}

	options.Patience.FirstByte = time.Second
	dead := newProxy(t, upstream, first(always, is("GET", "/blobs/"), func(_ *proxy, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	_, err = pull(t, NewClient(options), dead.host+"/shop/web:1")
	wantError(t, err, "never began", "nothing moved for 1s", "proxy")
}

func TestATagsDigestIsTheOneWeCompute(t *testing.T) {
	newHome(t)
	upstream := registryWithImage(t)
	want, err := pull(t, NewClient(Options{}), upstream+"/shop/web:1")
	must(t, err)
	other := "sha256:" + strings.Repeat("0", 64)
	for _, mediaType := range []string{string(want.Root().MediaType), "application/vnd.docker.distribution.manifest.v1+prettyjws"} {
		p := newProxy(t, upstream, first(always, is("GET", "/manifests/"), func(_ *proxy, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Docker-Content-Digest", other)
			w.Header().Set("Content-Type", mediaType)
			_, _ = w.Write(want.Root().Raw)
		}))
		got, err := pull(t, NewClient(Options{}), p.host+"/shop/web:1")
		must(t, err)
		if got.Root().Digest != want.Root().Digest {
			t.Errorf("digest = %s, want %s", got.Root().Digest, want.Root().Digest)
		}
		_, err = pull(t, NewClient(Options{}), p.host+"/shop/web@"+other)
		wantError(t, err, "does not match")
	}
}

func TestLoginFromVariableAndWildcard(t *testing.T) {
	newHome(t)
	host := newProxy(t, registryWithImage(t), requireBasic).host
	t.Setenv("DOCKER_AUTH_CONFIG", authJSON(strings.Replace(host, "127", "*", 1), goodLogin))
	_, err := pull(t, NewClient(Options{}), host+"/shop/web:1")
	must(t, err)
	_, err = pull(t, NewClient(Options{AuthFile: writeFile(t, t.TempDir(), "auth.json", "{}")}), host+"/shop/web:1")
	wantError(t, err, "anonymously")
	t.Setenv("DOCKER_AUTH_CONFIG", "{")
	_, err = pull(t, NewClient(Options{}), host+"/shop/web:1")
	wantError(t, err, "could not use $DOCKER_AUTH_CONFIG: line 1 is not valid JSON")
}

// Disconnected sites have these. The addresses are only names here: every connection goes to a server of this test.
func TestTokenServerAndStorageAtPrivateAddresses(t *testing.T) {
	newHome(t)
	const tokens, storage = "10.0.0.5:80", "192.168.0.6:80"
	upstream := registryWithImage(t)
	tokenServer, store := newProxy(t, "", anonymousTokens("")), newProxy(t, upstream, nil)
	front := newProxy(t, upstream, either(anonymousTokens(tokens),
		first(always, is("GET", "/blobs/"), redirectTo(storage, "?signed")),
		first(always, is("HEAD", "/blobs/"), status(404)),
		first(always, is("POST", "/uploads/"), status(202, "Location", "http://"+storage+"/v2/shop/web/blobs/uploads/1"))))
	servers := map[string]string{tokens: tokenServer.host, storage: store.host, "registry.test:443": front.host, "registry.test:80": front.host}
	c := NewClient(Options{SkipTLSVerify: true, Patience: brisk, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		return dialOnly(servers[address])(ctx, network, address)
	}})
	bundle, err := pull(t, c, "registry.test/shop/web:1")
	must(t, err)
	must(t, c.Push(t.Context(), mustName(t, "registry.test/shop/web:2"), bundle, imageref.Name{}))
	if tokenServer.count(is("GET", "/token")) == 0 || store.count(is("GET", "/blobs/")) == 0 || store.count(is("PATCH", "/uploads/")) == 0 {
		t.Error("the servers at private addresses were not used")
	}
}

func TestPushQuirks(t *testing.T) {
	newHome(t)
	bundle, err := pull(t, NewClient(Options{}), registryWithImage(t)+"/shop/web:1")
	must(t, err)
	push := func(f fault, bundle *oci.Bundle) (*proxy, error) {
		p := newProxy(t, testimages.Registry(t), f)
		if err := NewClient(Options{Patience: brisk}).Push(t.Context(), mustName(t, p.host+"/copy:1"), bundle, imageref.Name{}); err != nil {
			return p, err
		}
		_, err := pull(t, NewClient(Options{}), p.host+"/copy:1")
		return p, err
	}
	_, err = push(first(always, is("PATCH", "/"), status(501)), bundle)
	must(t, err)
	_, err = push(first(always, is("PUT", "/manifests/"), status(201, "Docker-Content-Digest", "sha256:"+strings.Repeat("0", 64))), bundle)
	wantError(t, err, "changed the manifest")

	root := bundle.Root()
	referrer := *bundle
	referrer.Manifests = []oci.Document{oci.NewDocument(root.MediaType, fmt.Appendf(nil, `{"subject":{"digest":%q},%s`, root.Digest, root.Raw[1:]))}
	p, err := push(nil, &referrer)
	must(t, err)
	if n := p.count(is("PUT", "/manifests/")); n != 1 {
		t.Errorf("%d manifests were sent for one with a subject", n)
	}
}

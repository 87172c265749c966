package registry

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/testimages"
)

func TestFaults(t *testing.T) { testFaults(t, testimages.Registry(t)) }

// testFaults runs against the in-process registry and against the real one.
func testFaults(t *testing.T, upstream string) {
	newHome(t)
	image, layerDigest := noisyImage(t)
	image.Push(t, upstream+"/shop/web:1")
	t.Run("pull", func(t *testing.T) { testPullFaults(t, upstream, layerDigest) })
	t.Run("push", func(t *testing.T) { testPushFaults(t, upstream) })
	t.Run("redirect", func(t *testing.T) { testRedirect(t, upstream) })
	t.Run("expiring token", func(t *testing.T) { testExpiringToken(t, upstream, layerDigest) })
	t.Run("pages", func(t *testing.T) { testPages(t, upstream) })
}

func testPullFaults(t *testing.T, upstream, layerDigest string) {
	layer, manifest := is("GET", layerDigest), is("GET", "/manifests/")
	ranged := func(r *http.Request) bool { return r.Header.Get("Range") != "" }
	altered := func(change func([]byte) []byte) func(*proxy, http.ResponseWriter, *http.Request) {
		return func(p *proxy, w http.ResponseWriter, r *http.Request) {
			body := change(p.forward(headersOnly{w}, r))
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			_, _ = w.Write(body)
		}
	}
	tests := []struct {
		name      string
		fault     fault
		stalls    bool
		wantError []string
		wantRange bool
		atLeast   time.Duration
	}{
		{name: "cut once", fault: first(1, layer, partly(50_000, false)), wantRange: true},
		{name: "cut more often than there are attempts", fault: first(always, layer, partly(20_000, false)), wantRange: true},
		{name: "cut where ranges are ignored", fault: func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
			r.Header.Del("Range")
			return first(2, layer, partly(50_000, false))(p, w, r)
		}},
		{name: "cut where ranges are refused", fault: func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
			return first(always, ranged, status(416))(p, w, r) || first(1, layer, partly(50_000, false))(p, w, r)
		}},
		{name: "cut at the same place for ever", fault: func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
			r.Header.Del("Range")
			return first(always, layer, partly(50_000, false))(p, w, r)
		}, wantError: []string{"after 50000 of", "connection was cut", "tried 4 times"}},
		{name: "manifest cut", fault: first(1, manifest, partly(10, false))},
		{name: "stall once", fault: first(1, layer, partly(50_000, true)), stalls: true, wantRange: true},
		{name: "stall for ever", fault: first(always, layer, partly(0, true)), stalls: true, wantError: []string{"stalled"}},
		{name: "no answer", fault: first(always, manifest, func(_ *proxy, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
			stalls: true, wantError: []string{"stalled", "tried 2 times"}},
		{name: "429", fault: first(1, layer, status(429, "Retry-After", "1")), atLeast: time.Second},
		{name: "429 for hours", fault: first(always, manifest, status(429, "Retry-After", "21600")), wantError: []string{"429", "wait 6h0m0s"}},
		{name: "429 until a date", fault: first(always, manifest, status(429, "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))),
			wantError: []string{"429", "asks to wait"}},
		{name: "5xx for a while", fault: first(3, layer, status(502))},
		{name: "5xx on first contact", fault: first(2, is("GET", "/v2/"), status(503))},
		{name: "5xx for ever", fault: first(always, layer, status(500)), wantError: []string{"500 Internal Server Error", "tried 4 times"}},
		{name: "missing blob", fault: first(always, layer, status(404)), wantError: []string{layerDigest[:19], "is missing"}},
		{name: "wrong digest", fault: first(always, layer, altered(func(b []byte) []byte { b[1000]++; return b })), wantError: []string{"does not match its digest"}},
		{name: "too short", fault: first(always, layer, altered(func(b []byte) []byte { return b[:1000] })), wantError: []string{"wrong size: 1000 bytes"}},
		{name: "too long", fault: first(always, layer, altered(func(b []byte) []byte { return append(b, 0) })), wantError: []string{"wrong size"}},
		{name: "huge manifest", fault: first(always, manifest, altered(func([]byte) []byte { return bytes.Repeat([]byte(" "), 5<<20) })),
			wantError: []string{"limit of 4 MiB"}},
		{name: "redirect loop", fault: first(always, layer, func(_ *proxy, w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		}),
			wantError: []string{"more than 10 redirects"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			patience := brisk
			if tt.stalls {
				patience.Stall = time.Second
			}
			p := newProxy(t, upstream, tt.fault)
			start := time.Now()
			_, err := pull(t, NewClient(Options{Patience: patience}), p.host+"/shop/web:1")
			wantError(t, err, tt.wantError...)
			if tt.wantRange && p.count(ranged) != p.count(layer)-1 {
				t.Errorf("%d of %d requests for the layer asked for a range, want all but the first", p.count(ranged), p.count(layer))
			}
			if took := time.Since(start); took < tt.atLeast {
				t.Errorf("came back after %s, before Retry-After had passed", took)
			}
		})
	}
}

// headersOnly lets a fault change the headers after forward.
type headersOnly struct{ http.ResponseWriter }

func (headersOnly) WriteHeader(int) {}

func testPushFaults(t *testing.T, upstream string) {
	bundle, err := pull(t, NewClient(Options{}), upstream+"/shop/web:1")
	must(t, err)
	upload := func(r *http.Request) bool { return r.Method == http.MethodPatch && r.ContentLength > 100_000 }
	tests := []struct {
		name      string
		fault     fault
		wantError []string
	}{
		{"cut", first(2, upload, func(_ *proxy, _ http.ResponseWriter, r *http.Request) {
			_, _ = io.CopyN(io.Discard, r.Body, 1000)
			panic(http.ErrAbortHandler)
		}), nil},
		{"busy", first(2, is("PUT", "/manifests/"), status(503)), nil},
		{"full", first(always, upload, status(507)), []string{"sending blob", "507 Insufficient Storage"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			// The in-process registry shares blobs between repositories, which would leave nothing to upload.
			p := newProxy(t, upstream, func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
				return first(always, is("HEAD", "/blobs/"), status(404))(p, w, r) || tt.fault(p, w, r)
			})
			name := "/pushed/" + tt.name + ":1"
			wantError(t, NewClient(Options{Patience: brisk}).Push(t.Context(), mustName(t, p.host+name), bundle, imageref.Name{}), tt.wantError...)
			_, err := pull(t, NewClient(Options{}), upstream+name)
			if tt.wantError == nil {
				must(t, err)
			} else {
				wantError(t, err, "image not found")
			}
		})
	}
}

func testRedirect(t *testing.T, upstream string) {
	storage := newProxy(t, upstream, first(1, is("GET", "signature"), status(403)))
	p := newProxy(t, upstream, func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
		return requireBasic(p, w, r) || first(always, func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/blobs/") },
			status(307, "Location", "http://"+storage.host+r.URL.Path+"?signature=hush"))(p, w, r)
	})
	c := NewClient(Options{AuthFile: writeFile(t, t.TempDir(), "auth.json", authJSON(p.host, goodLogin))})
	_, err := pull(t, c, p.host+"/shop/web:1")
	wantError(t, err, storage.host, "403")
	if strings.Contains(err.Error(), "hush") {
		t.Errorf("the error shows the signed URL: %v", err)
	}
	bundle, err := pull(t, c, p.host+"/shop/web:1")
	must(t, err)
	must(t, bundle.Store.Confirm(t.Context(), bundle.Blobs[0]))
	if n := storage.count(is("GET", "/blobs/")); n != 3 {
		t.Errorf("storage got %d requests, want 3", n)
	}
	if n := storage.count(func(r *http.Request) bool { return r.Header.Get("Authorization") != "" }); n > 0 {
		t.Errorf("storage got the login %d times", n)
	}
}

func testExpiringToken(t *testing.T, upstream, layerDigest string) {
	tokens := newTokenServer(t, 2)
	p := newProxy(t, upstream, func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
		return tokens.require(p, w, r) || first(always, is("GET", layerDigest), partly(40_000, false))(p, w, r)
	})
	_, err := pull(t, NewClient(Options{AuthFile: writeFile(t, t.TempDir(), "auth.json", authJSON(p.host, goodLogin))}), p.host+"/shop/web:1")
	must(t, err)
	if len(tokens.uses) < 4 {
		t.Errorf("%d tokens were used, so none expired in mid-layer", len(tokens.uses))
	}
}

func testPages(t *testing.T, upstream string) {
	tags := []string{"a", "b", "c", "d", "e"}
	for _, tag := range tags {
		testimages.Image{}.Push(t, upstream+"/paged/many:"+tag)
	}
	testimages.Image{}.Push(t, upstream+"/paged-not/one:1")
	// Neither registry pages tags by itself.
	paged := func(next func(last string) string) fault {
		return first(always, is("GET", "/tags/list"), func(_ *proxy, w http.ResponseWriter, r *http.Request) {
			rest := tags[slices.Index(tags, r.FormValue("last"))+1:]
			if len(rest) > 2 {
				rest = rest[:2]
				w.Header().Set("Link", fmt.Sprintf(`<%s?n=2&last=%s>; rel="next"`, r.URL.Path, next(rest[1])))
			}
			fmt.Fprintf(w, `{"tags": ["%s", "../not a tag"]}`, strings.Join(rest, `","`))
		})
	}
	c := NewClient(Options{})
	got, err := c.Tags(t.Context(), mustName(t, newProxy(t, upstream, paged(func(last string) string { return last })).host+"/paged/many"))
	if err != nil || !slices.Equal(got, tags) {
		t.Errorf("tags = %q, %v", got, err)
	}
	_, err = c.Tags(t.Context(), mustName(t, newProxy(t, upstream, paged(func(string) string { return "b" })).host+"/paged/many"))
	wantError(t, err, "does not end")
	_, err = c.Tags(t.Context(), mustName(t, upstream+"/paged/none"))
	wantError(t, err, "repository not found")

	got, err = c.Catalog(t.Context(), imageref.Name{Host: upstream, Path: "paged"})
	if err != nil || !slices.Equal(got, []string{"paged/many"}) {
		t.Errorf("catalog = %q, %v", got, err)
	}
}

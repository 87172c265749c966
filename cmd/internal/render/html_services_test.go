//go:build services

package render

import (
	_ "embed"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/uidready/uidready/testimages/services"
)

// driver opens the reports in frames, uses them as a reader does, and prints what it sees.
//
//go:embed testdata/driver.html
var driver string

func TestHTMLInChromium(t *testing.T) {
	pages := map[string]string{"/": driver, "/fleet": rendered(t, "html", fleet()), "/hostile": rendered(t, "html", hostileFleet(hostile)), "/favicon.ico": ""}
	var mu sync.Mutex
	var requested []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requested = append(requested, r.URL.Path)
		_, _ = io.WriteString(w, pages[r.URL.Path])
	}))
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it.
	}
	dom := services.Run(t, "chromium", args...)

	const want = `bar: admin 25%, both 25%, person 25%, unread 25%
workloads: Deployment shop/api, StatefulSet shop/db, DaemonSet logs/agent, Deployment shop/gateway
in a namespace: shop/api shop/db shop/gateway (3 of 4)
and rejected: shop/db (1 of 4)
rejected anywhere: shop/db logs/agent (2 of 4)
for fix and patch: shop/api (1 of 4)
its image's finding shown: true
its command shown: true
at first: web api job db gone
by errors: api web job db gone
by errors again: job db gone web api
by name: api db gone job web
filtered by "PORT 80": api (1 of 5)
filtered by verdict: api web (2 of 5)
evidence shown: false
evidence shown after a click: true
fix shown: true
hostile: title "uidready report", 1 script, 0 images, 0 links, text kept: true
`
	if got := regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindStringSubmatch(dom); got == nil || html.UnescapeString(got[1]) != want {
		t.Errorf("the browser saw:\n%s", got)
	}
	mu.Lock()
	defer mu.Unlock()
	if slices.ContainsFunc(requested, func(path string) bool { _, known := pages[path]; return !known }) {
		t.Errorf("a report loaded something: %q", requested)
	}
}

package layers_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/uidready/uidready/testimages"
)

// flipTime changes the time in a gzip header, which leaves a layer readable and its digest wrong.
type flipTime struct{ http.ResponseWriter }

func (w flipTime) Write(p []byte) (int, error) {
	if strings.HasPrefix(string(p), "\x1f\x8b") {
		p[4]++
	}
	return w.ResponseWriter.Write(p)
}

func TestNoSnapshotOfUnverifiedBytes(t *testing.T) {
	host := testimages.Registry(t)
	sampleImage(false).Push(t, host+"/app:1")
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { proxy.ServeHTTP(flipTime{w}, r) }))
	defer server.Close()
	_, err := openOne(t, server.Listener.Addr().String()+"/app:1", "").Images[0].Snapshot(t.Context(), nil)
	checkSays(t, err, "does not match its digest")
}

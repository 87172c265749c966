package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// guard stands under every request that a registry causes, those to its token server and blob storage too.
// It refuses places that a registry must not send us to, ends stalls, and makes errors of passing failures.
type guard struct {
	host *host
	next http.RoundTripper
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.host.permits(req.URL); err != nil {
		return nil, permanent{err}
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	w := newWatchdog(ctx, cancel, req.URL.Host, g.host.patience.Stall)
	req = req.Clone(ctx)
	req.Header.Set("User-Agent", "uidready")
	if body, isUpload := req.Body.(*uploadBody); isUpload {
		req.Body = watchedUpload{body, w}
	}
	resp, err := g.next.RoundTrip(req)
	w.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, w.explain(err)
	}
	resp.Body = watchedBody{resp.Body, w}
	if isPassing(resp.StatusCode) {
		defer resp.Body.Close()
		return nil, newStatusError(resp)
	}
	return resp, nil
}

// permits decides where this registry's redirects, token realm and links may lead.
func (h *host) permits(u *url.URL) error {
	if u.Scheme != "https" && (u.Scheme != "http" || !h.allowsPlainHTTP(u.Host)) {
		return fmt.Errorf("%s refers to %s://%s, but only a loopback registry may use plain HTTP without --tls-verify=false", h.name, u.Scheme, u.Host)
	}
	if u.Host == h.address() {
		return nil
	}
	address, _ := netip.ParseAddr(u.Hostname())
	if address = address.Unmap(); address.IsLinkLocalUnicast() || address.IsUnspecified() || isLoopback(u.Host) && !isLoopback(h.name) {
		return fmt.Errorf("%s refers to %s, an address of this machine or its link, which is not followed", h.name, u.Host)
	}
	return nil
}

func (h *host) allowsPlainHTTP(hostPort string) bool { return h.insecure || isLoopback(hostPort) }

func isLoopback(hostPort string) bool {
	name := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	address, _ := netip.ParseAddr(name)
	return address.IsLoopback() || name == "localhost" || strings.HasSuffix(name, ".localhost")
}

const maxRedirects = 10

// followRedirect keeps the login for the registry alone. Go's own rule would pass it to another port or a subdomain.
func followRedirect(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return permanent{fmt.Errorf("more than %d redirects", maxRedirects)}
	}
	if sameOrigin(req.URL, via[0].URL) {
		return nil
	}
	if req.Method == http.MethodHead {
		// The redirect is the answer: the blob is there. Storage may have signed the URL for GET only.
		return http.ErrUseLastResponse
	}
	req.Header.Del("Authorization")
	req.Header.Del("Referer")
	return nil
}

func sameOrigin(a, b *url.URL) bool {
	origin := func(u *url.URL) string {
		usualPort := map[string]string{"https": ":443", "http": ":80"}[u.Scheme]
		return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	}
	return origin(a) == origin(b)
}

// stallError is a server that has gone silent.
type stallError struct {
	host  string
	limit time.Duration
}

func (e stallError) Error() string {
	return fmt.Sprintf("%s stalled: nothing moved for %s", e.host, e.limit)
}

// watchdog cancels a request on which we have waited too long. It runs only while we wait for the server.
type watchdog struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	limit  time.Duration
	timer  *time.Timer
}

func newWatchdog(ctx context.Context, cancel context.CancelCauseFunc, host string, limit time.Duration) *watchdog {
	return &watchdog{ctx, cancel, limit, time.AfterFunc(limit, func() { cancel(stallError{host, limit}) })}
}

func (w *watchdog) explain(err error) error {
	if stall, ok := errors.AsType[stallError](context.Cause(w.ctx)); ok {
		return stall
	}
	return err
}

type watchedBody struct {
	io.ReadCloser
	*watchdog
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	b.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// A registry may take long to verify and store a blob once it has all of it: it gets one more stall limit for each part of this size.
const storedPerStall = 100 << 20

type watchedUpload struct {
	*uploadBody
	*watchdog
}

func (u watchedUpload) Read(p []byte) (int, error) {
	u.timer.Stop() // the source's slowness is not this server's
	n, err := u.uploadBody.Read(p)
	wait := u.limit
	if err != nil {
		wait *= time.Duration(2 + u.blob.Size/storedPerStall)
	}
	u.timer.Reset(wait)
	return n, err
}

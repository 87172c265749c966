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

// firstByteKey is the context's key for how long a server may take to begin its answer, where that is not the stall limit.
type firstByteKey struct{}

// RoundTrip stands under every request that a registry causes, those to its token server and blob storage too.
// It refuses places that a registry must not send us to, ends stalls, and makes errors of passing failures.
func (h *host) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := h.permits(req.URL); err != nil {
		return nil, permanent{err}
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	firstByte, _ := ctx.Value(firstByteKey{}).(time.Duration)
	w := &watchdog{ctx: ctx, cancel: cancel, host: req.URL.Host, stall: h.patience.Stall, limit: max(firstByte, h.patience.Stall)}
	w.timer = time.AfterFunc(w.limit, func() { cancel(errStalled) })
	req = req.Clone(ctx)
	req.Header.Set("User-Agent", "uidready")
	if body, isUpload := req.Body.(*uploadBody); isUpload {
		req.Body = watchedUpload{body, w}
	}
	resp, err := h.network.RoundTrip(req)
	w.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, w.explain(err)
	}
	resp.Body = watchedBody{resp.Body, w}
	if isPassing(resp.StatusCode) {
		return nil, refusal(resp)
	}
	return resp, nil
}

// permits decides where this registry's redirects, token realm and links may lead.
func (h *host) permits(u *url.URL) error {
	if u.Scheme != "https" && (u.Scheme != "http" || !h.allowsPlainHTTP(u.Host)) {
		return obstacleError{fmt.Errorf("%s refers to %s://%s, but only a loopback registry may use plain HTTP unasked", h.name, u.Scheme, u.Host), PlainHTTP}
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

// followRedirect has no login to take off a request, as the authorizer adds that below it, by origin.
func followRedirect(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return permanent{fmt.Errorf("more than %d redirects", maxRedirects)}
	}
	if req.Method == http.MethodHead && req.URL.RawQuery != "" && origin(req.URL) != origin(via[0].URL) {
		// The redirect is the answer: the blob is there. Storage may have signed the URL for GET only.
		return http.ErrUseLastResponse
	}
	req.Header.Del("Referer")
	return nil
}

func origin(u *url.URL) string {
	usualPort := map[string]string{"https": ":443", "http": ":80"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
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
	timer  *time.Timer
	host   string
	// limit becomes stall with the first byte of the answer's body.
	limit, stall time.Duration
}

var errStalled = errors.New("stalled")

func (w *watchdog) explain(err error) error {
	if errors.Is(context.Cause(w.ctx), errStalled) {
		return stallError{w.host, w.limit}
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
	if n > 0 {
		b.limit = b.stall
	}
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
	wait := u.stall
	if err != nil {
		wait *= time.Duration(2 + u.blob.Size/storedPerStall)
	}
	u.timer.Reset(wait)
	return n, err
}

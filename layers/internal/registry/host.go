package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/semaphore"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/mirrors"
)

type hostKey struct {
	name     string
	insecure bool
}

// host is the connection to one registry.
type host struct {
	hostKey
	patience Patience
	network  http.RoundTripper

	// turn guards what follows, which no longer changes once base is set.
	turn      *semaphore.Weighted
	base      *url.URL
	challenge *transport.Challenge
	// failure stands until retryAt, so that a dead mirror does not cost every image of a fleet its timeout.
	failure error
	retryAt time.Time
}

// failureMemory is how many times longer a failure to connect is remembered than it took.
const failureMemory = 10

func (c *Client) host(endpoint mirrors.Endpoint) (*host, error) {
	key := hostKey{endpoint.Name.Host, endpoint.Insecure || c.options.SkipTLSVerify}
	c.mu.Lock()
	defer c.mu.Unlock()
	if h, ok := c.hosts[key]; ok {
		return h, nil
	}
	config, err := tlsConfig(key.name, c.options.CertDir)
	if err != nil {
		return nil, err
	}
	config.InsecureSkipVerify = key.insecure
	network := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     time.Minute,
		// Blobs must arrive as stored. Each also gets an HTTP/1.1 connection of its own, so one that stalls holds up no other.
		DisableCompression: true,
	}
	if c.options.Dial != nil {
		network.Proxy, network.DialContext = nil, c.options.Dial
	}
	c.hosts[key] = &host{hostKey: key, patience: c.options.Patience, network: network, turn: semaphore.NewWeighted(1)}
	return c.hosts[key], nil
}

// reach finds out, once, which scheme the registry speaks and how it wants a login.
// The library would ask again for each repository, and would try plain HTTP on any private network.
func (h *host) reach(ctx context.Context) error {
	if err := h.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer h.turn.Release(1)
	start := time.Now()
	if h.base != nil || start.Before(h.retryAt) {
		return h.failure
	}
	err := h.patience.retry(ctx, func() error {
		err := h.ping(ctx, "https")
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		_, answered := errors.AsType[*statusError](err)
		if err != nil && !untrusted && !answered && h.allowsPlainHTTP(h.address()) {
			// A server that does speak TLS answers plain HTTP with a 400, and then the first failure is the one to tell.
			if plainErr := h.ping(ctx, "http"); !hasStatus(plainErr, http.StatusBadRequest) {
				err = plainErr
			}
		}
		if isUnreachable(err) {
			return permanent{err}
		}
		return err
	})
	if h.failure = h.describe(err); ctx.Err() == nil && isUnreachable(err) {
		h.retryAt = time.Now().Add(failureMemory * time.Since(start))
	}
	return h.failure
}

func (h *host) address() string {
	if h.name == imageref.DockerHub {
		return "registry-1.docker.io"
	}
	return h.name
}

func (h *host) ping(ctx context.Context, scheme string) error {
	base := &url.URL{Scheme: scheme, Host: h.address(), Path: "/v2/"}
	resp, err := (&http.Client{Transport: h, CheckRedirect: followRedirect}).Do((&http.Request{URL: base, Header: http.Header{}}).WithContext(ctx))
	if err != nil {
		return withoutURL(err)
	}
	if answer := refusal(resp); answer.status == http.StatusBadRequest {
		return answer
	}
	// Whatever else it answers, the request that matters will tell more.
	h.base, h.challenge = base, challengeOf(resp)
	return nil
}

func (h *host) describe(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return obstacleError{fmt.Errorf("the certificate of %s is not trusted (%w)", h.name, untrusted.Err), UntrustedCertificate}
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return obstacleError{fmt.Errorf("%s speaks plain HTTP, which only a loopback registry may unasked", h.name), PlainHTTP}
	}
	if _, answered := errors.AsType[*statusError](err); answered || err == nil {
		return err
	}
	return fmt.Errorf("cannot reach %s: %w", h.name, err)
}

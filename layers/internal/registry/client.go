// Package registry pulls from and pushes to registries, and outlasts their passing faults.
//
// It takes names and the token exchange from go-containerregistry, but makes its own requests: the library's
// client cannot resume a blob, ignores Retry-After, and allows plain HTTP on private networks.
package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/logins"
	"github.com/uidready/uidready/layers/internal/mirrors"
)

// Options configure a Client.
type Options struct {
	AuthFile, CertDir string
	SkipTLSVerify     bool
	// Patience is DefaultPatience if it is zero.
	Patience Patience
	// Dial, unless it is nil, replaces the network and its proxies.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client is safe for concurrent use. It shares connections and tokens between images.
type Client struct {
	options  Options
	keychain *logins.Keychain
	config   func() (mirrors.Config, error)

	mu       sync.Mutex
	hosts    map[hostKey]*host
	sessions map[sessionKey]*session
}

type hostKey struct {
	name     string
	insecure bool
}

type sessionKey struct {
	host   *host
	scopes string
}

// NewClient reads no file and asks no server yet.
func NewClient(options Options) *Client {
	if options.Patience == (Patience{}) {
		options.Patience = DefaultPatience
	}
	return &Client{
		options:  options,
		keychain: logins.New(options.AuthFile),
		config: sync.OnceValues(func() (mirrors.Config, error) {
			if options.AuthFile != "" {
				if err := logins.Check(options.AuthFile); err != nil {
					return mirrors.Config{}, err
				}
			}
			return mirrors.Load()
		}),
		hosts:    map[hostKey]*host{},
		sessions: map[sessionKey]*session{},
	}
}

// Check fails if the auth file that was named, or registries.conf, cannot be read.
func (c *Client) Check() error {
	_, err := c.config()
	return err
}

// host is the connection to one registry.
type host struct {
	name     string
	insecure bool
	patience Patience
	http     *http.Client

	// turn guards what follows. It is a channel, so that waiting for it can be cancelled.
	turn      chan struct{}
	base      *url.URL
	challenge challenge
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
	h := &host{name: key.name, insecure: key.insecure, patience: c.options.Patience, turn: make(chan struct{}, 1)}
	transport := &http.Transport{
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
		transport.Proxy, transport.DialContext = nil, c.options.Dial
	}
	h.http = &http.Client{CheckRedirect: followRedirect, Transport: guard{h, transport}}
	c.hosts[key] = h
	return h, nil
}

// reach finds out, once, which scheme the registry speaks and how it wants a login.
func (h *host) reach(ctx context.Context) (*url.URL, challenge, error) {
	if err := take(ctx, h.turn); err != nil {
		return nil, challenge{}, err
	}
	defer func() { <-h.turn }()
	if h.base != nil {
		return h.base, h.challenge, nil
	}
	start := time.Now()
	if start.Before(h.retryAt) {
		return nil, challenge{}, h.failure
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
	if err != nil {
		if h.failure = h.explain(err); ctx.Err() == nil && isUnreachable(err) {
			h.retryAt = time.Now().Add(failureMemory * time.Since(start))
		}
		return nil, challenge{}, h.failure
	}
	return h.base, h.challenge, nil
}

func (h *host) address() string {
	if h.name == imageref.DockerHub {
		return "registry-1.docker.io"
	}
	return h.name
}

func (h *host) ping(ctx context.Context, scheme string) error {
	base := &url.URL{Scheme: scheme, Host: h.address(), Path: "/v2/"}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, base.String(), nil)
	if err != nil {
		return err
	}
	resp, err := h.do(req)
	if err != nil {
		return err
	}
	defer discard(resp)
	if resp.StatusCode == http.StatusBadRequest {
		return newStatusError(resp)
	}
	// Whatever else it answers, the request that matters will tell more.
	h.base, h.challenge = base, challengeOf(resp)
	return nil
}

// do sends one request. Its errors leave out the URL, which after a redirect may be a signed one.
func (h *host) do(req *http.Request) (*http.Response, error) {
	resp, err := h.http.Do(req)
	return resp, withoutURL(err)
}

func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// explain adds the next step to a failure to connect.
func (h *host) explain(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s is not trusted (%w); give its CA with --cert-dir, or pass --tls-verify=false", h.name, untrusted.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s speaks plain HTTP, which only a loopback registry may without --tls-verify=false", h.name)
	}
	if _, answered := errors.AsType[*statusError](err); answered {
		return err
	}
	return fmt.Errorf("cannot reach %s: %w", h.name, err)
}

func take(ctx context.Context, turn chan struct{}) error {
	select {
	case turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

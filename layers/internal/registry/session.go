package registry

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/logins"
	"github.com/uidready/uidready/layers/internal/mirrors"
)

type sessionKey struct {
	host   *host
	scopes string
}

// session carries the library's requests about one repository.
type session struct {
	host       *host
	repository name.Repository
	http       *http.Client
	// noHead is set once the registry has served a blob whose HEAD it refused.
	noHead atomic.Bool
}

func (c *Client) session(ctx context.Context, endpoint mirrors.Endpoint, scopes ...string) (*session, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	h, err := c.host(endpoint)
	if err != nil {
		return nil, err
	}
	registry, err := name.NewRegistry(h.address())
	if err != nil {
		return nil, err
	}
	if err := h.reach(ctx); err != nil {
		return nil, err
	}
	path := endpoint.Name.Path
	key := sessionKey{h, path + " " + strings.Join(scopes, " ")}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[key] == nil {
		find := func(ctx context.Context) logins.Found {
			return c.keychain.Find(ctx, h.name, path, config.CredentialHelpers...)
		}
		client := &http.Client{Transport: newAuthorizer(h, path, scopes, find), CheckRedirect: followRedirect}
		c.sessions[key] = &session{host: h, repository: registry.Repo(path), http: client}
	}
	return c.sessions[key], nil
}

// direct is a session with the registry that is named, and none of its mirrors.
func (c *Client) direct(ctx context.Context, name imageref.Name, scopes ...string) (*session, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	endpoint, err := config.Direct(name)
	if err != nil {
		return nil, err
	}
	return c.session(ctx, endpoint, scopes...)
}

func repositoryScope(path, actions string) string { return "repository:" + path + ":" + actions }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// through has the library send its requests to t. A transport.Wrapper tells it that logins and retries are taken care of.
func (s *session) through(t roundTripper) []remote.Option {
	wrapper, _ := transport.FromToken(s.repository.Registry, authn.Anonymous, t, &transport.Challenge{}, nil) // only a bearer challenge can fail
	return []remote.Option{remote.WithTransport(wrapper), remote.WithRetryBackoff(remote.Backoff{Steps: 1}), remote.WithPageSize(0)}
}

// puller is cheap, so each use has its own, and no open blob waits for the library's limit on others.
func (s *session) puller(t roundTripper) *remote.Puller {
	puller, _ := remote.NewPuller(s.through(t)...) // these options cannot fail
	return puller
}

// send makes one request, and follows its redirects: the library would refuse those to a private network.
// Any answer but a success is an error.
func (s *session) send(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if req.URL.Host == s.host.base.Host { // behind a proxy that ends TLS, a registry may believe that it speaks HTTP
		req.URL.Scheme = s.host.base.Scheme
	}
	resp, err := s.http.Do(req)
	switch {
	case err != nil:
		return nil, withoutURL(err)
	case req.Method == http.MethodHead && resp.StatusCode/100 == 3: // see followRedirect
		resp.StatusCode = http.StatusOK
	case resp.StatusCode/100 != 2:
		return nil, refusal(resp)
	}
	return resp, nil
}

// fetch gets a small body whole, and retries faults.
func (s *session) fetch(req *http.Request, limit int64) (resp *http.Response, body []byte, err error) {
	err = s.host.patience.retry(req.Context(), func() error {
		if resp, err = s.send(req); err != nil { //nolint:bodyclose // Closed below.
			return err
		}
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, limit+1))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if int64(len(body)) > limit {
		return nil, nil, fmt.Errorf("the answer of %s is larger than the limit of %d MiB", s.host.name, limit>>20)
	}
	resp.Request, resp.Body = req, io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}

// answer stands in for a server's.
func answer(req *http.Request, status int, header http.Header) *http.Response {
	return &http.Response{Request: req, StatusCode: status, Header: header, Body: http.NoBody}
}

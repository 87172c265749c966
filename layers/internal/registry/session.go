package registry

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/internal/logins"
	"github.com/uidready/uidready/layers/internal/mirrors"
)

// session makes requests about one repository, with the login that works for it.
type session struct {
	host     *host
	base     *url.URL
	path     string
	scopes   []string
	keychain *logins.Keychain
	// helpers are the credential helpers of registries.conf.
	helpers []string
	// firstChallenge is the registry's answer to the ping.
	firstChallenge challenge

	// turn guards grant.
	turn  chan struct{}
	grant *grant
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
	base, ch, err := h.reach(ctx)
	if err != nil {
		return nil, err
	}
	key := sessionKey{h, endpoint.Name.Path + " " + strings.Join(scopes, " ")}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[key] == nil {
		c.sessions[key] = &session{
			host: h, base: base, path: endpoint.Name.Path, scopes: scopes, keychain: c.keychain, helpers: config.CredentialHelpers,
			firstChallenge: ch, turn: make(chan struct{}, 1),
		}
	}
	return c.sessions[key], nil
}

func repositoryScope(path, actions string) string { return "repository:" + path + ":" + actions }

func (s *session) url(kind, id string) *url.URL {
	u := *s.base
	u.Path += s.path + "/" + kind + "/" + id
	return &u
}

type request struct {
	method string
	url    *url.URL
	header http.Header
	// body is called for each sending.
	body func() (io.ReadCloser, error)
	size int64
	// want lists the statuses that are not errors.
	want []int
}

// maxRenewals is above one because the token that another request fetched may itself be about to expire.
const maxRenewals = 3

// send makes one request, and again for as long as a fresh token or another login may help. It does not retry faults.
func (s *session) send(ctx context.Context, r request) (*http.Response, error) {
	g, err := s.authorize(ctx, s.firstChallenge, nil, noLogin)
	for renewals := 0; err == nil; {
		var resp *http.Response
		if resp, err = s.sendAs(ctx, r, g); err != nil {
			break
		}
		if slices.Contains(r.want, resp.StatusCode) {
			return resp, nil
		}
		refusal := newStatusError(resp)
		discard(resp)
		if !hasStatus(refusal, http.StatusUnauthorized, http.StatusForbidden) || !sameOrigin(resp.Request.URL, s.base) {
			return nil, refusal
		}
		ch := challengeOf(resp)
		if ch.scheme == "" {
			ch = g.challenge
		}
		// The same login gets another chance if its token may have expired.
		next := g.login
		if renewals++; renewals > maxRenewals || g.challenge.scheme != "bearer" {
			next, renewals = g.login+1, 0
		}
		if g, err = s.authorize(ctx, ch, g, next); err != nil && refusal.status == http.StatusForbidden {
			err = fmt.Errorf("%w: %w", refusal, err)
		}
	}
	return nil, err
}

func (s *session) sendAs(ctx context.Context, r request, g *grant) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), nil)
	if err != nil {
		return nil, permanent{err}
	}
	if r.header != nil {
		req.Header = r.header.Clone()
	}
	if r.size > 0 {
		req.GetBody, req.ContentLength = r.body, r.size
		if req.Body, err = r.body(); err != nil {
			return nil, permanent{err}
		}
	}
	if g.header != "" && sameOrigin(r.url, s.base) {
		req.Header.Set("Authorization", g.header)
	}
	return s.host.do(req)
}

// call makes a request whose answer has no body of interest, and retries faults.
func (s *session) call(ctx context.Context, r request) (header http.Header, err error) {
	err = s.host.patience.retry(ctx, func() error {
		resp, err := s.send(ctx, r)
		if err == nil {
			header = resp.Header
			discard(resp)
		}
		return err
	})
	return header, err
}

// fetch gets a small body whole, and retries faults. It returns one byte more than limit if there is more.
func (s *session) fetch(ctx context.Context, u *url.URL, accept string, limit int64) (body []byte, header http.Header, err error) {
	r := request{method: http.MethodGet, url: u, header: http.Header{"Accept": {accept}}, want: []int{http.StatusOK}}
	err = s.host.patience.retry(ctx, func() error {
		resp, err := s.send(ctx, r)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		header = resp.Header
		body, err = io.ReadAll(io.LimitReader(resp.Body, limit+1))
		return err
	})
	return body, header, err
}

package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/semaphore"

	"github.com/uidready/uidready/layers/internal/logins"
)

// authorizer answers challenges with the library's token exchange. The library's own transport knows one login only,
// heeds no challenge unless the ping had one, and turns down a token server at a private address.
type authorizer struct {
	host   *host
	path   string
	scopes []string
	find   func(context.Context) logins.Found
	// accepted holds, by origin, the attempt that last worked there.
	accepted sync.Map

	// turn guards tokens. Requests that fail together thus share one renewal.
	turn   *semaphore.Weighted
	tokens map[tokenKey]token
}

type attempt struct {
	challenge *transport.Challenge
	secret    authn.AuthConfig
}

type tokenKey struct {
	origin string
	secret authn.AuthConfig
}

type token struct {
	header  string
	expires time.Time
}

func newAuthorizer(h *host, path string, scopes []string, find func(context.Context) logins.Found) *authorizer {
	a := &authorizer{host: h, path: path, scopes: scopes, find: find, turn: semaphore.NewWeighted(1), tokens: map[tokenKey]token{}}
	if h.challenge.Scheme != "" {
		a.accepted.Store(origin(h.base), attempt{challenge: h.challenge})
	}
	return a
}

// RoundTrip tries each login in turn. A host that the registry refers to gets none, but may ask for an anonymous token.
func (a *authorizer) RoundTrip(req *http.Request) (*http.Response, error) {
	isRegistry := origin(req.URL) == origin(a.host.base)
	if req.Body != nil {
		defer req.Body.Close() // each sending has its own
	}
	known, _ := a.accepted.Load(origin(req.URL))
	last, asksForLogin := known.(attempt)
	if !asksForLogin {
		resp, err := a.sendWith(req, "")
		if err != nil || !isDenial(resp) {
			return resp, err
		}
		if last.challenge = challengeOf(resp); !isRegistry && !isBearer(last.challenge) {
			return resp, nil
		}
		resp.Body.Close()
	}
	var found logins.Found
	if isRegistry {
		found = a.find(req.Context())
	}
	candidates := slices.Clone(found.Logins)
	if len(candidates) == 0 {
		candidates = []logins.Login{{}}
	}
	if i := slices.IndexFunc(candidates, func(l logins.Login) bool { return l.Secret == last.secret }); i > 0 {
		candidates[0], candidates[i] = candidates[i], candidates[0]
	}
	var denial deniedError
	for _, login := range candidates {
		resp, err := a.try(req, attempt{last.challenge, login.Secret})
		var denied bool
		if denial, denied = errors.AsType[deniedError](err); !denied {
			return resp, err
		}
	}
	if !isRegistry {
		return nil, permanent{fmt.Errorf("%s refers to %s, which denied access without a login; name the image there", a.host.name, req.URL.Host)}
	}
	err := fmt.Errorf("%s denied access (unauthorized): %s; check the name, and log in with podman login or docker login", a.host.name, found)
	if hasStatus(denial.error, http.StatusForbidden) {
		err = fmt.Errorf("%w: %w", denial.error, err)
	}
	return nil, permanent{obstacleError{err, NeedsLogin}}
}

// deniedError is the no of a registry or its token server to one login.
type deniedError struct{ error }

// maxTokens is above two because the token that another request fetched may itself be about to expire.
const maxTokens = 4

// try sends a request with one login, and again for as long as a fresh token may help.
func (a *authorizer) try(req *http.Request, with attempt) (*http.Response, error) {
	for tokens, stale := 1, ""; ; tokens++ {
		header, err := a.header(req, with, stale)
		if err != nil {
			return nil, err
		}
		resp, err := a.sendWith(req, header)
		if err != nil {
			return nil, err
		}
		if !isDenial(resp) {
			a.accepted.Store(origin(req.URL), with)
			return resp, nil
		}
		if challenge := challengeOf(resp); challenge.Scheme != "" {
			with.challenge = challenge
		}
		if denial := refusal(resp); tokens == maxTokens || !isBearer(with.challenge) {
			return nil, deniedError{denial}
		}
		stale = header
	}
}

func (a *authorizer) sendWith(req *http.Request, header string) (_ *http.Response, err error) {
	req = req.Clone(req.Context())
	if header != "" {
		req.Header.Set("Authorization", header)
	}
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return a.host.RoundTrip(req)
}

// header gives an Authorization header other than stale.
func (a *authorizer) header(req *http.Request, with attempt, stale string) (string, error) {
	switch secret := with.secret; {
	case secret.RegistryToken != "":
		return "Bearer " + secret.RegistryToken, nil
	case !isBearer(with.challenge) && secret == authn.AuthConfig{}:
		return "", nil
	case !isBearer(with.challenge):
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(secret.Username+":"+secret.Password)), nil
	}
	if err := a.turn.Acquire(req.Context(), 1); err != nil {
		return "", err
	}
	defer a.turn.Release(1)
	key := tokenKey{origin(req.URL), with.secret}
	if t := a.tokens[key]; t.header != stale && time.Now().Before(t.expires) {
		return t.header, nil
	}
	scopes := a.scopes
	if asked := with.challenge.Parameters["scope"]; !strings.Contains(asked, ":"+a.path+":") && !slices.Contains(scopes, asked) {
		scopes = append(strings.Fields(asked), scopes...) // a proxy may know the repository by another name
	}
	t, err := a.exchange(req.Context(), with, scopes)
	if _, denied := errors.AsType[deniedError](err); denied && a.scopes[0] == catalogScope {
		t, err = a.exchange(req.Context(), with, nil) // Quay knows no scopes but those of repositories
	}
	a.tokens[key] = t
	return t.header, err
}

// exchange leaves the server's answer out of its errors, as that may hold a secret.
func (a *authorizer) exchange(ctx context.Context, with attempt, scopes []string) (token, error) {
	realm, err := url.Parse(with.challenge.Parameters["realm"])
	if err != nil || realm.Host == "" {
		return token{}, permanent{fmt.Errorf("%s names no valid token server", a.host.name)}
	}
	// The library is told of the token server alone, and our guard decides where requests may go.
	server, err := name.NewRegistry(realm.Host)
	if err != nil {
		return token{}, permanent{err}
	}
	offer := &transport.Challenge{Scheme: "bearer", Insecure: true, Parameters: with.challenge.Parameters}
	asked := time.Now()
	got, err := transport.Exchange(ctx, server, authn.FromConfig(with.secret), a.host, scopes, offer)
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return token{}, fmt.Errorf("asking for a token: %w", withoutURL(err))
	}
	if said, ok := errors.AsType[*transport.Error](err); ok {
		err = fmt.Errorf("asking for a token: %w", &statusError{host: realm.Host, status: said.StatusCode})
		if hasStatus(err, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden) {
			err = deniedError{err}
		}
		return token{}, err
	}
	if err != nil {
		return token{}, fmt.Errorf("the token server %s gave no token", realm.Host)
	}
	// The specification's default and least lifetime is a minute. A token that ends sooner is renewed on the 401.
	lifetime := time.Duration(min(max(got.ExpiresIn, 60), 3600)) * time.Second
	return token{"Bearer " + cmp.Or(got.AccessToken, got.Token), asked.Add(lifetime * 3 / 4)}, nil
}

// challengeOf has the library read a challenge, which it does only of a ping. Of several, one for a token counts.
func challengeOf(resp *http.Response) *transport.Challenge {
	offers := resp.Header.Values("WWW-Authenticate")
	if i := slices.IndexFunc(offers, func(offer string) bool { return strings.HasPrefix(strings.ToLower(offer), "bearer") }); i > 0 {
		offers = offers[i:]
	}
	challenge, _ := transport.Ping(context.Background(), name.Registry{}, roundTripper(func(ping *http.Request) (*http.Response, error) {
		return answer(ping, http.StatusUnauthorized, http.Header{"Www-Authenticate": offers}), nil
	}))
	return challenge
}

func isBearer(c *transport.Challenge) bool { return strings.EqualFold(c.Scheme, "bearer") }

func isDenial(resp *http.Response) bool {
	return resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden
}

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
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/uidready/uidready/layers/internal/logins"
)

// grant is an Authorization header, and the login that it came from.
type grant struct {
	header string
	// login is an index into the logins found.
	login   int
	expires time.Time
	// challenge is the one that it answers.
	challenge challenge
}

// noLogin comes before the first login: the registry has not asked for one.
const noLogin = -1

// errRefused is a token server's no.
var errRefused = errors.New("the login was refused")

// authorize returns the grant to use. It makes a new one if there is none, or only one that is stale or
// from a login before first. Requests that fail together thus share one renewal.
func (s *session) authorize(ctx context.Context, ch challenge, stale *grant, first int) (*grant, error) {
	if err := take(ctx, s.turn); err != nil {
		return nil, err
	}
	defer func() { <-s.turn }()
	if g := s.grant; g != nil {
		if g != stale && g.login >= first && (g.expires.IsZero() || time.Now().Before(g.expires)) {
			return g, nil
		}
		first = max(first, g.login)
		if stale == nil {
			ch = g.challenge
		}
	}
	s.grant = nil // so that a failure has the next request start again from the first login
	if ch.scheme == "" && stale == nil {
		s.grant = &grant{login: noLogin}
		return s.grant, nil
	}
	found := s.keychain.Find(ctx, s.host.name, s.path, s.helpers...)
	candidates := found.Logins
	if len(candidates) == 0 {
		candidates = []logins.Login{{}}
	}
	for i := max(first, 0); i < len(candidates); i++ {
		g, err := s.answer(ctx, ch, candidates[i].Secret)
		if errors.Is(err, errRefused) {
			continue
		}
		if err != nil {
			return nil, err
		}
		g.login, g.challenge = i, ch
		s.grant = g
		return g, nil
	}
	return nil, permanent{s.denied(found)}
}

func (s *session) answer(ctx context.Context, ch challenge, secret authn.AuthConfig) (*grant, error) {
	switch {
	case secret.RegistryToken != "":
		return &grant{header: "Bearer " + secret.RegistryToken}, nil
	case ch.scheme == "bearer":
		return s.fetchToken(ctx, ch, secret)
	case secret == authn.AuthConfig{}:
		return &grant{}, nil
	}
	return &grant{header: "Basic " + base64.StdEncoding.EncodeToString([]byte(secret.Username+":"+secret.Password))}, nil
}

func (s *session) fetchToken(ctx context.Context, ch challenge, secret authn.AuthConfig) (*grant, error) {
	realm, err := url.Parse(ch.realm)
	if err != nil || realm.Host == "" {
		return nil, permanent{fmt.Errorf("%s names no valid token server", s.host.name)}
	}
	// The library would turn down any token server at a private address, where those of disconnected
	// sites are. It is told of the token server alone, and our guard decides where requests may go.
	server, err := name.NewRegistry(realm.Host)
	if err != nil {
		return nil, permanent{err}
	}
	offer := &transport.Challenge{Scheme: "bearer", Insecure: true, Parameters: map[string]string{"realm": ch.realm, "service": ch.service}}
	login := authn.Anonymous
	if secret != (authn.AuthConfig{}) {
		login = authn.FromConfig(secret)
	}
	scopes := s.scopes
	if ch.scope != "" && !strings.Contains(ch.scope, ":"+s.path+":") && !slices.Contains(scopes, ch.scope) {
		// A proxy may know the repository by another name.
		scopes = append(strings.Fields(ch.scope), scopes...)
	}
	asked := time.Now()
	token, err := transport.Exchange(ctx, server, login, s.host.http.Transport, scopes, offer)
	if err != nil {
		return nil, tokenError(realm.Host, err)
	}
	// The specification's default and least lifetime is a minute. A token that ends sooner is renewed on the 401.
	lifetime := time.Duration(min(max(token.ExpiresIn, 60), 3600)) * time.Second
	return &grant{header: "Bearer " + cmp.Or(token.AccessToken, token.Token), expires: asked.Add(lifetime * 3 / 4)}, nil
}

// tokenError leaves out the server's answer, which may hold a secret.
func tokenError(server string, err error) error {
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return fmt.Errorf("asking for a token: %w", withoutURL(err))
	}
	answer, ok := errors.AsType[*transport.Error](err)
	switch {
	case !ok:
		return fmt.Errorf("the token server %s gave no token", server)
	case answer.StatusCode == http.StatusUnauthorized, answer.StatusCode == http.StatusForbidden, answer.StatusCode == http.StatusBadRequest:
		return errRefused
	}
	return fmt.Errorf("asking for a token: %w", &statusError{host: server, status: answer.StatusCode})
}

// denied says which logins were tried.
func (s *session) denied(found logins.Found) error {
	var tried []string
	for _, login := range found.Logins {
		tried = append(tried, login.String())
	}
	var why string
	switch {
	case len(tried) > 0:
		why = "tried " + strings.Join(tried, ", then ")
	case len(found.Searched) > 0:
		why = "tried anonymously, as there is no login for it in " + strings.Join(found.Searched, " or ")
	default:
		why = "tried anonymously, as no file of logins was found"
	}
	for _, problem := range found.Problems {
		why += "; could not use " + problem
	}
	return fmt.Errorf("%s denied access (unauthorized): %s; check the name, and log in with podman login or docker login, or pass --authfile", s.host.name, why)
}

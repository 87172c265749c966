package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/uidready/uidready/testimages"
)

const (
	goodLogin  = "alice:s3cret-pass"
	wrongLogin = "bob:wr0ng-pass"
)

func loginOf(r *http.Request) string {
	user, password, _ := r.BasicAuth()
	return user + ":" + password
}

func requireBasic(_ *proxy, w http.ResponseWriter, r *http.Request) bool {
	if loginOf(r) == goodLogin {
		return false
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
	w.WriteHeader(http.StatusUnauthorized)
	return true
}

// tokenServer gives tokens that last for a number of requests. Without a login they grant nothing.
type tokenServer struct {
	url  string
	mu   sync.Mutex
	uses map[string]int
}

func newTokenServer(t *testing.T, lifetime int) *tokenServer {
	s := &tokenServer{uses: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		token := fmt.Sprint("token", len(s.uses))
		switch loginOf(r) {
		case goodLogin:
			s.uses[token] = lifetime
		case ":":
			s.uses[token] = 0
		default:
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"token": %q}`, token)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *tokenServer) require(_ *proxy, w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); s.uses[token] > 0 {
		s.uses[token]--
		return false
	}
	w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="test"`, s.url))
	w.WriteHeader(http.StatusUnauthorized)
	return true
}

func TestLogins(t *testing.T) {
	upstream := testimages.Registry(t)
	testimages.Image{}.Push(t, upstream+"/shop/web:1")
	openPing := func(f fault) fault {
		return func(p *proxy, w http.ResponseWriter, r *http.Request) bool { return r.URL.Path != "/v2/" && f(p, w, r) }
	}
	for name, guard := range map[string]fault{
		"basic":            requireBasic,
		"token":            newTokenServer(t, always).require,
		"basic, open ping": openPing(requireBasic),
		"token, open ping": openPing(newTokenServer(t, always).require),
	} {
		t.Run(name, func(t *testing.T) { testLogins(t, newProxy(t, upstream, guard).host) })
	}
}

// testLogins needs shop/web:1 in a registry that admits goodLogin alone.
func testLogins(t *testing.T, host string) {
	const podman, docker, named = "containers/auth.json", ".docker/config.json", "named.json"
	tests := []struct {
		name      string
		files     map[string]string
		authFile  bool
		wantError []string
	}{
		{"podman's", map[string]string{podman: goodLogin}, false, nil},
		{"Docker's", map[string]string{docker: goodLogin}, false, nil},
		{"podman's beside a stale one of Docker's", map[string]string{podman: goodLogin, docker: wrongLogin}, false, nil},
		{"Docker's beside a stale one of podman's", map[string]string{podman: wrongLogin, docker: goodLogin}, false, nil},
		{"REGISTRY_AUTH_FILE", map[string]string{named: goodLogin, docker: wrongLogin}, false, nil},
		{"none", nil, false, []string{"denied access", "anonymously", "podman login"}},
		{"wrong", map[string]string{docker: wrongLogin}, false, []string{"denied access", `user "bob" from`, "config.json"}},
		{"--authfile alone counts", map[string]string{named: wrongLogin, docker: goodLogin}, true, []string{`user "bob" from`, named}},
		{"--authfile is missing", map[string]string{docker: goodLogin}, true, []string{"auth file", named}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			home := newHome(t)
			for name, login := range tt.files {
				writeFile(t, home, name, authJSON(host, login))
			}
			var options Options
			if tt.authFile {
				options.AuthFile = home + "/" + named
			} else {
				t.Setenv("REGISTRY_AUTH_FILE", home+"/"+named)
			}
			_, err := pull(t, NewClient(options), host+"/shop/web:1")
			wantError(t, err, tt.wantError...)
			if err != nil && strings.Contains(err.Error(), "-pass") {
				t.Errorf("the error shows a password: %v", err)
			}
		})
	}
}

func TestConfirmAsksTheRegistry(t *testing.T) {
	newHome(t)
	upstream := testimages.Registry(t)
	testimages.Image{}.Push(t, upstream+"/shop/web:1")
	for code, want := range map[int][]string{200: nil, 405: nil, 403: {"403", "denied access"}, 404: {"is missing"}} {
		bundle, err := pull(t, NewClient(Options{}), newProxy(t, upstream, func(p *proxy, w http.ResponseWriter, r *http.Request) bool {
			// Only once HEAD was tried, and 405 to that alone.
			head := is("HEAD", "/blobs/")
			return (head(r) || code != 405 && p.count(head) > 0) && first(always, is(r.Method, "/"), status(code))(p, w, r)
		}).host+"/shop/web:1")
		must(t, err)
		wantError(t, bundle.Store.Confirm(t.Context(), bundle.Blobs[0]), want...)
	}
}

func FuzzChallenge(f *testing.F) {
	f.Add(`Bearer realm="https://a/t",service=b, scope="repository:c:pull,push"`)
	f.Fuzz(func(t *testing.T, header string) {
		got := challengeOf(answer(nil, 401, http.Header{"Www-Authenticate": {`Basic realm=x`, `Bearer realm=y`, header}})) //nolint:bodyclose // It has none.
		if !isBearer(got) || got.Parameters["realm"] != "y" {
			t.Errorf("challenge = %+v", got)
		}
		if retryAfter(header).Hours() > 24*365*140 {
			t.Errorf("Retry-After %q is near overflow", header)
		}
	})
}

//go:build services

package registry

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

// htpasswd holds goodLogin.
const htpasswd = "alice:$2b$04$7lgRgNbJbmpw9DybO.wUv.PBjVU7WpBoioAwWtj51.TAS4PFCV7n.\n"

func TestFaultsBeforeRealRegistry(t *testing.T) { testFaults(t, services.Registry(t, "")) }

// pushWith puts shop/web:1 into a guarded registry, with our own client.
func pushWith(t *testing.T, host string, options Options) {
	newHome(t)
	image, _ := noisyImage(t)
	bundle, err := pull(t, NewClient(Options{}), image.Push(t, testimages.Registry(t)+"/source:1"))
	must(t, err)
	must(t, NewClient(options).Push(t.Context(), mustName(t, host+"/shop/web:1"), bundle, imageref.Name{}))
}

func loggedIn(t *testing.T, host string) Options {
	return Options{AuthFile: services.WriteTemp(t, "auth.json", authJSON(host, goodLogin))}
}

func TestRealBasicAuth(t *testing.T) {
	host := services.Registry(t, "auth:\n  htpasswd:\n    realm: test\n    path: "+services.WriteTemp(t, "htpasswd", htpasswd))
	pushWith(t, host, loggedIn(t, host))
	testLogins(t, host)
}

func TestRealTokenAuth(t *testing.T) {
	ca := newAuthority(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var access []string
		switch loginOf(r) {
		case goodLogin:
			for _, scope := range r.URL.Query()["scope"] {
				parts := strings.Split(scope, ":")
				access = append(access, fmt.Sprintf(`{"type":%q,"name":%q,"actions":["%s"]}`, parts[0], parts[1], strings.ReplaceAll(parts[2], ",", `","`)))
			}
		case ":":
		default:
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"token": %q}`, ca.signToken(strings.Join(access, ",")))
	}))
	defer server.Close()
	host := services.Registry(t, fmt.Sprintf("auth:\n  token:\n    realm: %s\n    service: test\n    issuer: test\n    rootcertbundle: %s",
		server.URL, services.WriteTemp(t, "ca.crt", ca.certText)))
	pushWith(t, host, loggedIn(t, host))
	testLogins(t, host)

	t.Run("mount and catalog", func(t *testing.T) {
		p := newProxy(t, host, nil)
		c := NewClient(loggedIn(t, p.host))
		bundle, err := pull(t, c, p.host+"/shop/web:1")
		must(t, err)
		must(t, c.Push(t.Context(), mustName(t, p.host+"/fixed/web:1"), bundle, mustName(t, p.host+"/shop/web")))
		if n := p.count(is("PUT", "/blobs/")); n > 0 {
			t.Errorf("%d blobs were uploaded, not mounted", n)
		}
		_, err = pull(t, c, p.host+"/fixed/web:1")
		must(t, err)
		got, err := c.Catalog(t.Context(), imageref.Name{Host: p.host})
		if err != nil || !slices.Equal(got, []string{"fixed/web", "shop/web"}) {
			t.Errorf("catalog = %q, %v", got, err)
		}
	})
}

func (ca authority) signToken(access string) string {
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	signed := encode(fmt.Sprintf(`{"typ":"JWT","alg":"ES256","x5c":[%q]}`, base64.StdEncoding.EncodeToString(ca.der))) + "." +
		encode(fmt.Sprintf(`{"iss":"test","aud":"test","sub":"alice","exp":%d,"access":[%s]}`, time.Now().Add(time.Hour).Unix(), access))
	sum := sha256.Sum256([]byte(signed))
	r, s, _ := ecdsa.Sign(rand.Reader, ca.key, sum[:])
	return signed + "." + encode(string(r.FillBytes(make([]byte, 32)))+string(s.FillBytes(make([]byte, 32))))
}

func TestRealPrivateCA(t *testing.T) {
	ca := newAuthority(t)
	host := services.Registry(t, fmt.Sprintf("  tls:\n    certificate: %s\n    key: %s",
		services.WriteTemp(t, "tls.crt", ca.certText), services.WriteTemp(t, "tls.key", ca.keyText)))
	pushWith(t, host, Options{SkipTLSVerify: true})
	testPrivateCA(t, host, ca)
}

func TestRealCatalogPages(t *testing.T) {
	newHome(t)
	host := services.Registry(t, "catalog:\n  maxentries: 2")
	want := []string{"shop/a", "shop/b", "shop/c", "shop/d", "shop/e"}
	for _, path := range want {
		testimages.Image{}.Push(t, host+"/"+path+":1")
	}
	p := newProxy(t, host, nil)
	got, err := NewClient(Options{}).Catalog(t.Context(), imageref.Name{Host: p.host, Path: "shop"})
	if pages := p.count(is("GET", "_catalog")); err != nil || !slices.Equal(got, want) || pages < 3 {
		t.Errorf("catalog = %q, %v, in %d pages", got, err, pages)
	}
}

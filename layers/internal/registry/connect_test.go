package registry

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uidready/uidready/testimages"
)

// authority is a self-signed certificate for 127.0.0.1, and so its own CA.
type authority struct {
	key               *ecdsa.PrivateKey
	der               []byte
	certText, keyText string
}

func newAuthority(t *testing.T) authority {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	must(t, err)
	keyDER, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return authority{key, der, encode("CERTIFICATE", der), encode("EC PRIVATE KEY", keyDER)}
}

func serveTLS(t *testing.T, ca authority, clientAuth tls.ClientAuthType) string {
	server := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registryWithImage(t)}))
	pair, err := tls.X509KeyPair([]byte(ca.certText), []byte(ca.keyText))
	must(t, err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: clientAuth}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func registryWithImage(t *testing.T) string {
	host := testimages.Registry(t)
	testimages.Image{}.Push(t, host+"/shop/web:1")
	return host
}

func TestPrivateCA(t *testing.T) {
	ca := newAuthority(t)
	testPrivateCA(t, serveTLS(t, ca, tls.NoClientCert), ca)
}

func testPrivateCA(t *testing.T, host string, ca authority) {
	home := newHome(t)
	try := func(options Options, want ...string) {
		t.Helper()
		_, err := pull(t, NewClient(options), host+"/shop/web:1")
		wantError(t, err, want...)
	}
	dirWith := func(content string) string { return filepath.Dir(writeFile(t, t.TempDir(), "ca.crt", content)) }
	try(Options{Advise: adviceOf}, "not trusted", "give a CA")
	try(Options{CertDir: dirWith(newAuthority(t).certText)}, "not trusted")
	try(Options{CertDir: dirWith("nonsense")}, "ca.crt holds no certificate")
	try(Options{CertDir: filepath.Join(home, "absent")}, "certificate directory", "absent")
	try(Options{CertDir: dirWith("\ufeff" + ca.certText)})
	try(Options{SkipTLSVerify: true})
	writeFile(t, home, ".config/containers/certs.d/"+host+"/ca.crt", ca.certText)
	try(Options{})
}

func TestClientCertificate(t *testing.T) {
	dir, ca := newHome(t), newAuthority(t)
	image := serveTLS(t, ca, tls.RequireAnyClientCert) + "/shop/web:1"
	writeFile(t, dir, "ca.crt", ca.certText)
	_, err := pull(t, NewClient(Options{CertDir: dir, Patience: brisk}), image)
	wantError(t, err, "cannot reach")
	writeFile(t, dir, "client.cert", ca.certText)
	writeFile(t, dir, "client.key", ca.keyText)
	_, err = pull(t, NewClient(Options{CertDir: dir}), image)
	must(t, err)
}

// dialOnly sends every connection to one of the test's own servers, whatever name it is for.
func dialOnly(address string) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
}

func TestPlainHTTPNeedsConsent(t *testing.T) {
	home := newHome(t)
	p := newProxy(t, registryWithImage(t), nil)
	options := Options{Dial: dialOnly(p.host), Advise: adviceOf}
	_, err := pull(t, NewClient(options), "registry.test/shop/web:1")
	wantError(t, err, "plain HTTP", "allow HTTP")
	if n := p.count(is("GET", "/")); n > 0 {
		t.Errorf("%d requests were sent in the clear", n)
	}
	_, err = pull(t, NewClient(Options{Dial: options.Dial, SkipTLSVerify: true}), "registry.test/shop/web:1")
	must(t, err)
	writeFile(t, home, ".config/containers/registries.conf", "[[registry]]\nlocation = 'registry.test'\ninsecure = true")
	_, err = pull(t, NewClient(options), "registry.test/shop/web:1")
	must(t, err)
}

func TestDeadHostIsNotDialledForEveryImage(t *testing.T) {
	newHome(t)
	var dials atomic.Int32
	c := NewClient(Options{Dial: func(context.Context, string, string) (net.Conn, error) {
		dials.Add(1)
		time.Sleep(200 * time.Millisecond)
		return nil, &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}
	}})
	for _, image := range []string{"registry.test/a:1", "registry.test/b:1"} {
		_, err := pull(t, c, image)
		wantError(t, err, "cannot reach registry.test")
	}
	if dials.Load() != 1 {
		t.Errorf("dialled %d times", dials.Load())
	}
}

// No request is made here: the rule is a function of two names.
func TestWhereARegistryMaySendUs(t *testing.T) {
	tests := []struct {
		registry, target string
		want             bool
	}{
		{"registry.test", "https://storage.test/blob", true},
		{"registry.test", "https://10.0.0.5/blob", true},
		{"registry.test", "http://storage.test/blob", false},
		{"10.0.0.5", "http://10.0.0.5/v2/", false},
		{"registry.test", "https://[fe80::1]/", false},
		{"registry.test", "http://localhost:1/", false},
		{"registry.test", "file:///blob", false},
		{"localhost:1", "http://127.0.0.1:2/token", true},
		{"localhost:1", "http://storage.test/token", false},
	}
	for _, tt := range tests {
		target, err := url.Parse(tt.target)
		must(t, err)
		if err := (&host{hostKey: hostKey{name: tt.registry}}).permits(target); (err == nil) != tt.want {
			t.Errorf("%s to %s: %v", tt.registry, tt.target, err)
		}
	}
}

func TestMirrors(t *testing.T) {
	home := newHome(t)
	primary, empty, mirror := newProxy(t, testimages.Registry(t), nil), testimages.Registry(t), testimages.Registry(t)
	testimages.Image{}.Push(t, mirror+"/cache/shop/web:1")
	writeFile(t, home, ".config/containers/registries.conf.d/site.conf", fmt.Sprintf(
		"[[registry]]\nlocation = %q\n[[registry.mirror]]\nlocation = %q\n[[registry.mirror]]\nlocation = %q", primary.host, empty, mirror+"/cache"))
	c := NewClient(Options{})

	bundle, err := pull(t, c, primary.host+"/shop/web:1")
	must(t, err)
	if n := primary.count(is("GET", "/")); n > 0 {
		t.Errorf("the registry got %d requests although a mirror has the image", n)
	}
	_, err = pull(t, c, primary.host+"/shop/web:2")
	wantError(t, err, "mirror "+empty, "mirror "+mirror+"/cache/shop/web", primary.host+" answered 404")

	name := mustName(t, primary.host+"/shop/web:3")
	must(t, c.Push(t.Context(), name, bundle, name))
	if primary.count(is("PUT", "/manifests/3")) != 1 {
		t.Error("the push did not go to the registry itself")
	}
}

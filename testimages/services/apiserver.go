package services

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"testing"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: admin
clusters:
  - {name: test, cluster: {server: "https://%s", certificate-authority: %q}}
users:
  - {name: admin, user: {token: %s}}
  - {name: guest, user: {token: %s}}
contexts:
  - {name: admin, context: {cluster: test, user: admin}}
  - {name: guest, context: {cluster: test, user: guest}}
`

// APIServer starts kube-apiserver with etcd on loopback, and points KUBECONFIG at it. No controller runs.
// The current context, admin, may do anything. The user of the context guest has no rights until a test binds some.
func APIServer(t testing.TB) {
	t.Helper()
	Need(t, "kube-apiserver")
	Need(t, "kubectl")
	store, peer := FreeAddress(t), "http://"+FreeAddress(t)
	Serve(t, Listens(store), "etcd", "--data-dir", t.TempDir(),
		"--listen-client-urls", "http://"+store, "--advertise-client-urls", "http://"+store,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	address, certs, admin, guest := FreeAddress(t), t.TempDir(), rand.Text(), rand.Text()
	host, port, _ := net.SplitHostPort(address)
	key := WriteTemp(t, "accounts.key", signingKey(t))
	t.Setenv("KUBECONFIG", WriteTemp(t, "kubeconfig", fmt.Sprintf(kubeconfig, address, filepath.Join(certs, "apiserver.crt"), admin, guest)))
	t.Setenv("KUBECACHEDIR", t.TempDir())
	Serve(t, func() bool { return exec.Command("kubectl", "get", "--raw", "/readyz").Run() == nil },
		"kube-apiserver", "--etcd-servers", "http://"+store, "--cert-dir", certs,
		"--bind-address", host, "--secure-port", port, "--advertise-address", host, "--endpoint-reconciler-type", "none",
		"--token-auth-file", WriteTemp(t, "tokens.csv", admin+",admin,1,system:masters\n"+guest+",guest,2\n"), "--authorization-mode", "RBAC",
		"--service-account-key-file", key, "--service-account-signing-key-file", key, "--service-account-issuer", "https://"+address,
		"--service-cluster-ip-range", "10.0.0.0/24", "--allow-privileged")
}

func signingKey(t testing.TB) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}))
}

// Kustomize returns what kubectl kustomize makes of manifests and a patch file.
func Kustomize(t testing.TB, manifests, patch string) string {
	t.Helper()
	config := fmt.Sprintf("resources: [%q]\npatches: [{path: %q}]\n", WriteTemp(t, "app.yaml", manifests), WriteTemp(t, "patch.yaml", patch))
	dir := filepath.Dir(WriteTemp(t, "kustomization.yaml", config))
	return Run(t, "kubectl", "kustomize", "--load-restrictor", "LoadRestrictionsNone", dir) + "\n"
}

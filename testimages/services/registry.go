package services

import (
	"fmt"
	"testing"
)

// Registry starts Debian's docker-registry on loopback and returns its host and port.
// moreConfig is appended to its YAML inside the "http" section, so it may start with "  tls:" or with "auth:".
func Registry(t testing.TB, moreConfig string) string {
	t.Helper()
	address := FreeAddress(t)
	config := fmt.Sprintf("version: 0.1\nstorage:\n  filesystem:\n    rootdirectory: %s\nhttp:\n  addr: %s\n%s\n",
		t.TempDir(), address, moreConfig)
	Serve(t, Listens(address), "docker-registry", "serve", WriteTemp(t, "registry.yml", config))
	return address
}

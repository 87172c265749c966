package needs_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/testimages"
)

func TestScriptsSeeThatTheyRunInAPod(t *testing.T) {
	script := func(name, text string, want ...string) scantest.Case {
		return scantest.Case{Name: name, Image: testimages.Image{Cmd: []string{"/bin/sh", "-ec", text}}, Want: want}
	}
	scantest.Run(t, scantest.Errors,
		script("a step outside a pod", `[ -n "$KUBERNETES_SERVICE_HOST" ] || date > /etc/a`),
		script("a step in a pod", `if [ "$KUBERNETES_PORT" ]; then date > /etc/a; fi`, "error unwritable-path /etc/a"),
		script("a step without a token", `[ -f /var/run/secrets/kubernetes.io/serviceaccount/token ] || date > /etc/a`),
	)
}

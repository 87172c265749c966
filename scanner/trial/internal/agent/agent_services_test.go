//go:build services

package agent

import (
	"testing"

	"github.com/uidready/uidready/testimages/services"
)

func TestAgentOnArm(t *testing.T) {
	exercise(t, attachHere(t, "arm64", services.Need(t, "qemu-aarch64")))
}

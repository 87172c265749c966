//go:build services

package trial_test

import (
	"os"
	"testing"

	"github.com/uidready/uidready/testimages/services"
)

// An Example cannot skip where no engine is installed, so this test runs it.
func TestTheExampleOfVerifyRuns(t *testing.T) {
	services.Podman(t)
	image := busybox(t, "echo x > /etc/started")
	image.User = "0"
	t.Chdir(t.TempDir())
	if err := image.WriteLayout("build", "web"); err != nil {
		t.Fatal(err)
	}
	printed, err := os.Create("printed")
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	stdout := os.Stdout
	os.Stdout = printed
	ExampleVerify()
	os.Stdout = stdout
	if got, _ := os.ReadFile("printed"); string(got) != "not-ready \n" {
		t.Errorf("it printed %q", got)
	}
}

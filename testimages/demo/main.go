// Command demo serves sample images from a registry in its own process, and has uidready scan, fix and rescan them.
//
//	go run ./testimages/demo bin/uidready
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/uidready/uidready/testimages"
)

func main() {
	tool := "bin/uidready"
	if len(os.Args) > 1 {
		tool = os.Args[1]
	}
	if err := demo(tool); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(tool string) error {
	if _, err := exec.LookPath(tool); err != nil {
		return fmt.Errorf("%w; run make build first", err)
	}
	registry, stop := testimages.ServeRegistry()
	defer stop()
	cache, err := os.MkdirTemp("", "uidready-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)

	for _, s := range samples {
		image := registry + "/shop/" + s.name
		if err := s.image.WriteRegistry(image); err != nil {
			return err
		}
		fmt.Printf("\n# %s\n", s.story)
		for _, step := range []struct {
			args []string
			exit int
		}{
			{[]string{"scan", image}, 1},
			{[]string{"fix", image, "--to", image + "-uid"}, 0},
			{[]string{"scan", image + "-uid"}, 0},
		} {
			if err := run(tool, cache, step.args, step.exit); err != nil {
				return err
			}
		}
	}
	fmt.Printf("\n# Each image failed the gate, and its repair passes. Try one of yours: %s scan IMAGE\n", tool)
	return nil
}

// run shows a command and its output, and fails unless it ends with the given exit code.
func run(tool, cache string, args []string, want int) error {
	line := "uidready " + strings.Join(args, " ")
	fmt.Printf("\n$ %s\n", line)
	cmd := exec.Command(tool, args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), "UIDREADY_CACHE_DIR="+cache)
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		return err
	}
	if got := cmd.ProcessState.ExitCode(); got != want {
		return fmt.Errorf("%s exited with %d, not %d", line, got, want)
	}
	return nil
}

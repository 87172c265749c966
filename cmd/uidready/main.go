// Command uidready tells whether a container image will run under an arbitrary UID,
// as OpenShift runs it, says why not, and repairs it.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/uidready/uidready/cmd/internal/cli"
)

func main() {
	// Parsing manifests makes far more garbage than reading layers: collected eagerly, 50,000 workloads take twice as long.
	if len(os.Args) < 2 || os.Args[1] != "audit" && os.Args[1] != "patch" {
		limitGarbage()
	}
	log.SetOutput(io.Discard) // Helm's code logs a chart's values, unmasked.
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup keeps its meaning
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal lets the command clean up. A second one ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Package engine moves images in and out of Docker and podman, as streams and temporary files.
package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// run runs an engine's program. A failure is told in the program's own last line.
func run(ctx context.Context, stdin io.Reader, stdout io.Writer, program string, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, stdout, &stderr, time.Second
	// Asked to stop, podman removes its own temporary files. It is killed if it does not stop.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	err := cmd.Run()
	switch said := strings.TrimSpace(stderr.String()); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on PATH; install it, or use an archive or a registry", program)
	case said != "":
		return fmt.Errorf("%s: %s", program, strings.TrimPrefix(said[strings.LastIndex(said, "\n")+1:], "Error: "))
	}
	return fmt.Errorf("%s: %w", program, err)
}

var errConsumerGone = errors.New("the reader has stopped")

// pipe feeds what produce writes to consume. When one fails so does the other, and the first cause is returned.
func pipe(ctx context.Context, produce func(context.Context, io.Writer) error, consume func(context.Context, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r, w := io.Pipe()
	produced := make(chan struct{})
	go func() {
		defer close(produced)
		err := produce(ctx, w)
		if err != nil {
			cancel(err) // before the stream ends, so that an engine cannot take a part for the whole
		}
		w.CloseWithError(err)
	}()
	err := consume(ctx, r)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // a tar may be padded, and its producer may yet fail
	}
	if err != nil {
		cancel(err)
	}
	r.CloseWithError(errConsumerGone)
	<-produced
	return context.Cause(ctx)
}

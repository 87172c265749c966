// Package engine calls podman and Docker through their command-line clients, which know the user's contexts and connections.
// It is not part of the promised API.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// The engines.
const (
	Podman = "podman"
	Docker = "docker"
)

// Client says how to call an engine.
type Client struct {
	Name string
	// Program is the client, if it is not the Name on PATH.
	Program string
	// Flags come before every command.
	Flags []string
	// Shielded keeps Ctrl-C from the client, which would leave its work half done. Only the context then stops it.
	Shielded bool
}

// Command prepares a call, for a caller that talks to the client while it runs.
func (c Client) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(c.Program, c.Name), slices.Concat(c.Flags, args)...)
	// Asked to stop, podman removes its own temporary files. It is killed if it does not stop.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Second
	if c.Shielded {
		cmd.SysProcAttr = ownProcessGroup()
	}
	return cmd
}

// Run makes a call. A failure is told in the client's own words.
func (c Client) Run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := c.Command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	err := cmd.Run()
	switch said := Complaint(stderr.String()); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on PATH; install it, or use an archive or a registry", c.Name)
	case said != "":
		err = errors.New(said)
	}
	return fmt.Errorf("%s %s: %w", c.Name, args[0], err)
}

// Complaint picks the line of a client's output that says what went wrong.
func Complaint(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range lines {
		if strings.HasPrefix(line, "Error") {
			return strings.TrimPrefix(line, "Error: ")
		}
	}
	return lines[len(lines)-1]
}

// Read makes a call and hands its output to read. An error of read ends the client, and is returned.
func (c Client) Read(ctx context.Context, read func(context.Context, io.Reader) error, args ...string) error {
	return pipe(ctx, func(ctx context.Context, w io.Writer) error { return c.Run(ctx, nil, w, args...) }, read)
}

// Save hands read an image as a Docker archive.
func (c Client) Save(ctx context.Context, image string, read func(context.Context, io.Reader) error) error {
	if c.needsSocket() {
		return saveBySocket(ctx, image, read)
	}
	return c.Read(ctx, read, "save", "--", image)
}

// loadGrace is how long a client may go on after its input was cut.
const loadGrace = 30 * time.Second

// Load gives the engine the archive that write produces, whose list of images must come last.
func (c Client) Load(ctx context.Context, write func(context.Context, io.Writer) error) error {
	return pipe(ctx, write, func(ctx context.Context, r io.Reader) error {
		if c.needsSocket() {
			return loadBySocket(ctx, r)
		}
		// An interruption ends the input, not the client: a daemon would finish the load after the caller had cleaned up.
		lingering, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(loadGrace, stop) })()
		return c.Run(lingering, r, nil, "load", "--quiet")
	})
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

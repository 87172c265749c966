package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/layers/engine"
)

// Container is a container that has been told to start.
type Container struct {
	engine *Engine
	Name   string
	// volumes are those that it has by name, which the engine does not remove with it.
	volumes  []string
	settings *settings
	// detach ends the client that relays the log; ended is closed when that client has gone.
	detach context.CancelFunc
	ended  chan struct{}
}

// Ending says how a container ended.
type Ending struct {
	Code        int
	OutOfMemory bool
	// NotStarted is set when the runtime could not execute the image's command. The reason is in the log.
	NotStarted bool
}

// imageFault matches a runtime's words for a command or user that cannot be used. Any other failure to start is the engine's.
var imageFault = regexp.MustCompile(`(?i)exec: \\*"|\bexec \S+: |exec container process|executable file|open executable|not executable|chdir|unable to find (user|group)|no matching entries in`)

// Start runs a container, and relays its output and any complaint of the engine to log.
func (e *Engine) Start(ctx context.Context, spec Spec, log io.Writer) (*Container, error) {
	vetted, err := e.vet(ctx, spec)
	if err != nil {
		return nil, err
	}
	// The client outlives ctx, or a daemon might make the container after we had looked for it to remove it.
	attached, detach := context.WithCancel(context.WithoutCancel(ctx))
	c := &Container{engine: e, Name: newName(), settings: e.settings.Load(), detach: detach, ended: make(chan struct{})}
	for range spec.ReadOnlyDirs {
		c.volumes = append(c.volumes, newName())
	}
	cmd := e.clientWith(c.settings).Command(attached, e.runArgs(c, spec, vetted)...)
	if e.Name == engine.Docker {
		cmd.Env = slices.DeleteFunc(os.Environ(), isProxySetting)
	}
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		detach()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // its status may be the client's or the container's; Ending asks the engine
		close(c.ended)
	}()
	return c, nil
}

// Ended is closed once the container has ended and its log is complete.
func (c *Container) Ended() <-chan struct{} { return c.ended }

type mount struct{ Type, Source string }

type inspection struct {
	Mounts []mount
	Config struct{ Env []string }
	State  struct {
		Running, OOMKilled bool
		ExitCode           int
		StartedAt          time.Time
	}
}

func (e *Engine) inspect(ctx context.Context, name string) (inspection, error) {
	out, err := e.output(ctx, "container", "inspect", name)
	if err != nil {
		return inspection{}, err
	}
	var found []inspection
	if err := json.Unmarshal(out, &found); err != nil || len(found) != 1 {
		return inspection{}, fmt.Errorf("%s inspect gave an answer that cannot be read", e.Name)
	}
	return found[0], nil
}

// Ending tells how a container ended, given the end of its log. It fails if the fault is the engine's.
func (c *Container) Ending(ctx context.Context, log string) (Ending, error) {
	found, err := c.engine.inspect(ctx, c.Name)
	if err != nil && !isGone(err) {
		return Ending{}, err
	}
	switch state := found.State; {
	case state.Running:
		return Ending{}, fmt.Errorf("%s lost the output of a running container", c.engine.Name)
	case state.StartedAt.Unix() > 0:
		return Ending{Code: state.ExitCode, OutOfMemory: state.OOMKilled}, nil
	case imageFault.MatchString(log):
		return Ending{NotStarted: true}, nil
	case err == nil && c.engine.adjust(c.settings, log): // the container was made, so it is the runtime that refused
		return Ending{}, fmt.Errorf("%s cannot start a container: %s; %w", c.engine.Name, engine.Complaint(log), ErrAdjusted)
	}
	return Ending{}, fmt.Errorf("%s cannot start a container: %s", c.engine.Name, engine.Complaint(log))
}

// Exec runs a command as the container's user and returns its exit status.
func (c *Container) Exec(ctx context.Context, command []string, output io.Writer) (int, error) {
	cmd := c.engine.Client().Command(ctx, append([]string{"exec", c.Name}, command...)...)
	cmd.Stdout, cmd.Stderr = output, output
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// Connect starts a program of the container and returns its standard input and output.
func (c *Container) Connect(ctx context.Context, program string) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := c.engine.Client().Command(ctx, "exec", "--interactive", "--workdir", "/", c.Name, program)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		cancel()
		return nil, err
	}
	return newPipe(cmd, input, output, cancel), nil
}

// Signal sends a signal, given by name or number, to the container's first process.
func (c *Container) Signal(ctx context.Context, signal string) error {
	_, err := c.engine.output(ctx, "kill", "--signal="+strings.ToUpper(signal), c.Name)
	return err
}

// Remove kills and removes the container, even after ctx has ended.
func (c *Container) Remove(ctx context.Context) error {
	defer c.detach()
	defer time.AfterFunc(30*time.Second, c.detach).Stop()
	// Until the client has gone, a container that is not there may be about to appear.
	for gone := false; ; {
		removed, err := c.engine.removeContainer(ctx, c.Name)
		if removed {
			<-c.ended
		}
		if (removed || gone) && len(c.volumes) > 0 {
			_, volumeErr := c.engine.output(context.WithoutCancel(ctx), append([]string{"volume", "rm", "--force"}, c.volumes...)...)
			err = errors.Join(err, volumeErr)
		}
		if removed || gone {
			return err
		}
		select {
		case <-c.ended:
			gone = true
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (e *Engine) removeContainer(ctx context.Context, name string) (removed bool, err error) {
	args := []string{"rm", "--force", "--volumes"}
	if e.Name == engine.Podman {
		args = append(args, "--time", "0")
	}
	out, err := e.output(context.WithoutCancel(ctx), append(args, name)...)
	if isGone(err) {
		return false, nil
	}
	return err == nil && len(out) > 0, err
}

var notFound = regexp.MustCompile(`(?i)no such (container|image|object)|image not known`)

// isGone reports whether an error says that a container or image does not exist.
func isGone(err error) bool {
	return err != nil && notFound.MatchString(err.Error())
}

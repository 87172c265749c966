package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Container is a container that has been told to start.
type Container struct {
	engine *Engine
	name   string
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
var imageFault = regexp.MustCompile(`(?i)exec: \\*"|exec container process|executable file|open executable|chdir|unable to find (user|group)|no matching entries in`)

// Start creates and starts a container, and relays its output and any complaint of the engine to log.
func (e *Engine) Start(ctx context.Context, spec Spec, log io.Writer) (*Container, error) {
	c := &Container{engine: e, name: NewName(), detach: func() {}, ended: make(chan struct{})}
	if err := c.start(ctx, spec, log); err != nil {
		close(c.ended)
		return nil, errors.Join(err, c.Remove(ctx))
	}
	return c, nil
}

func (c *Container) start(ctx context.Context, spec Spec, log io.Writer) error {
	if err := c.create(ctx, spec); err != nil {
		return err
	}
	attached, detach := context.WithCancel(context.WithoutCancel(ctx))
	cmd := c.engine.command(attached, "start", "--attach", c.name)
	cmd.Stdout, cmd.Stderr, c.detach = log, log, detach
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // its status may be the client's or the container's; Ending asks the engine
		close(c.ended)
	}()
	return nil
}

// create makes the container and checks that the engine's configuration has added nothing of the host.
func (c *Container) create(ctx context.Context, spec Spec) error {
	// Not interrupted, or a daemon might create the container after we had looked for it to remove it.
	if _, err := c.engine.output(context.WithoutCancel(ctx), c.engine.createArgs(c.name, spec)...); err != nil {
		return err
	}
	made, err := c.inspect(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(made.Mounts, func(m mount) bool { return m.Type == "bind" }); i >= 0 {
		return fmt.Errorf("%s is set to mount %s in every container, and the image is not trusted: name a containers.conf without it in CONTAINERS_CONF",
			c.engine.Name, made.Mounts[i].Source)
	}
	if added := spec.foreign(made.Config.Env); len(added) > 0 && spec.unset == nil && c.engine.Name == Podman {
		if err := c.engine.remove(ctx, "rm", "--volumes", c.name); err != nil {
			return err
		}
		spec.unset = added
		return c.create(ctx, spec)
	}
	return nil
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

func (c *Container) inspect(ctx context.Context) (inspection, error) {
	out, err := c.engine.output(ctx, "container", "inspect", c.name)
	if err != nil {
		return inspection{}, err
	}
	var found []inspection
	if err := json.Unmarshal(out, &found); err != nil || len(found) != 1 {
		return inspection{}, fmt.Errorf("%s inspect gave an answer that cannot be read", c.engine.Name)
	}
	return found[0], nil
}

// Ending tells how a container ended, given the end of its log. It fails if the fault is the engine's.
func (c *Container) Ending(ctx context.Context, log string) (Ending, error) {
	found, err := c.inspect(ctx)
	switch state := found.State; {
	case err != nil:
		return Ending{}, err
	case state.Running:
		return Ending{}, fmt.Errorf("%s lost the output of a running container", c.engine.Name)
	case state.StartedAt.Unix() > 0:
		return Ending{Code: state.ExitCode, OutOfMemory: state.OOMKilled}, nil
	case imageFault.MatchString(log):
		return Ending{NotStarted: true}, nil
	}
	return Ending{}, fmt.Errorf("%s cannot start a container: %s", c.engine.Name, complaint(log))
}

// Exec runs a command as the container's user and returns its exit status.
func (c *Container) Exec(ctx context.Context, command []string, output io.Writer) (int, error) {
	cmd := c.engine.command(ctx, append([]string{"exec", c.name}, command...)...)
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
	cmd := c.engine.command(ctx, "exec", "--interactive", "--workdir", "/", c.name, program)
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
	_, err := c.engine.output(ctx, "kill", "--signal="+strings.ToUpper(signal), c.name)
	return err
}

// Remove kills and removes the container, even after ctx has ended.
func (c *Container) Remove(ctx context.Context) error {
	args := []string{"rm", "--force", "--volumes"}
	if c.engine.Name == Podman {
		args = append(args, "--time", "0")
	}
	err := c.engine.remove(ctx, append(args, c.name)...)
	// The client tidies up after the container, so it gets a moment to end by itself.
	defer time.AfterFunc(5*time.Second, c.detach).Stop()
	<-c.ended
	c.detach()
	return err
}

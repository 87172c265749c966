// Package sandbox runs a container that is not trusted under podman or Docker, and looks into it.
package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uidready/uidready/layers/engine"
)

// commandLimit bounds a command that should take a moment, so that a stuck engine cannot hold us forever.
const commandLimit = 2 * time.Minute

// Engine is a container engine that has answered.
type Engine struct {
	Name    string
	Version string
	// Arch is that of the engine's machine, as Go spells it.
	Arch string
	// IDs is the number of user and group IDs, from 0, that a container can use.
	IDs int64
	// Unlimited is set when the engine cannot limit a container's memory and processes.
	Unlimited bool

	program  string
	remote   bool
	settings atomic.Pointer[settings]
	vetting  vetting
}

// Find returns the named engine or, for "", the first of podman and Docker that works.
func Find(ctx context.Context, name string) (*Engine, error) {
	names := []string{engine.Podman, engine.Docker}
	if name != "" {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown engine %q: choose podman or docker", name)
		}
		names = []string{name}
	}
	var reasons []string
	for _, name := range names {
		program, err := exec.LookPath(name)
		if err != nil {
			reasons = append(reasons, name+" is not on PATH")
			continue
		}
		e := &Engine{Name: name, program: program}
		e.settings.Store(defaultSettings())
		if err = e.identify(ctx); err != nil && runtimeFault.MatchString(err.Error()) && e.adjust(e.settings.Load(), err.Error()) {
			err = e.identify(ctx)
		}
		if err == nil {
			return e, nil
		}
		reasons = append(reasons, err.Error())
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("no container engine works (%s): install podman (https://podman.io) or Docker, or start the Docker daemon; scan needs neither",
		strings.Join(reasons, "; "))
}

// info holds what we read of `podman info` (Host, Version) or of `docker info` (the rest).
type info struct {
	Host *struct {
		Arch              string
		CgroupControllers []string
		CgroupVersion     string
		ServiceIsRemote   bool
		Security          struct{ Rootless bool }
		IDMappings        struct{ UIDMap, GIDMap []struct{ Size int64 } }
	}
	Version struct{ Version string }

	ServerVersion, Architecture, OSType string
	ServerErrors, SecurityOptions       []string
	MemoryLimit, PidsLimit              bool
}

func (e *Engine) identify(ctx context.Context) error {
	out, err := e.output(ctx, "info", "--format", "{{json .}}")
	var answer info
	if decodeErr := json.Unmarshal(out, &answer); len(answer.ServerErrors) > 0 {
		return fmt.Errorf("%s info: %s", e.Name, answer.ServerErrors[0])
	} else if err != nil {
		return err
	} else if decodeErr != nil {
		return fmt.Errorf("read %s info: %w", e.Name, decodeErr)
	}
	e.IDs = math.MaxInt32 + 1
	if answer.Host != nil {
		// The docker command may be podman under another name.
		e.fromPodman(answer)
		return nil
	}
	if answer.OSType != "linux" {
		return errors.New("docker does not run Linux containers")
	}
	e.fromDocker(answer)
	return nil
}

func (e *Engine) fromPodman(answer info) {
	host := answer.Host
	e.Name, e.Version, e.Arch, e.remote = engine.Podman, answer.Version.Version, host.Arch, host.ServiceIsRemote
	if !host.Security.Rootless {
		return
	}
	e.Unlimited = host.CgroupVersion == "v1" || !slices.Contains(host.CgroupControllers, "memory") || !slices.Contains(host.CgroupControllers, "pids")
	for _, mapping := range [][]struct{ Size int64 }{host.IDMappings.UIDMap, host.IDMappings.GIDMap} {
		var mapped int64
		for _, span := range mapping {
			mapped += span.Size
		}
		e.IDs = min(e.IDs, mapped)
	}
}

func (e *Engine) fromDocker(answer info) {
	e.Version, e.Unlimited = answer.ServerVersion, !answer.MemoryLimit || !answer.PidsLimit
	e.Arch = strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(answer.Architecture)
	if slices.Contains(answer.SecurityOptions, "name=rootless") || slices.Contains(answer.SecurityOptions, "name=userns") {
		e.IDs = 1 << 16 // Docker does not tell; this is the least that it accepts.
	}
}

// newName returns a name for a container or an image that nothing else has.
func newName() string { return "uidready-" + strings.ToLower(rand.Text()[:16]) }

// Client returns the way to call the engine.
func (e *Engine) Client() engine.Client { return e.clientWith(e.settings.Load()) }

func (e *Engine) clientWith(s *settings) engine.Client {
	client := engine.Client{Name: e.Name, Program: e.program, Shielded: true}
	if s.runc {
		client.Flags = []string{"--runtime", "runc"}
	}
	if e.Name == engine.Podman && e.Version != "" && !e.remote {
		// By default podman mounts the host's subscription secrets.
		client.Flags = append(client.Flags, "--default-mounts-file", os.DevNull)
	}
	return client
}

func (e *Engine) output(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	var stdout bytes.Buffer
	err := e.Client().Run(ctx, nil, &stdout, args...)
	return stdout.Bytes(), err
}

package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/agent"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

// The limits of each run, where Options sets none.
const (
	DefaultRunTimeout = 90 * time.Second
	DefaultMemory     = 2 << 30
)

// Options says how to run an image. The zero value is ready to use.
type Options struct {
	// Engine is "podman" or "docker"; "" takes the first of them that works.
	Engine string
	// UIDRange is START/SIZE or START-END, as in a namespace's annotation; "" is 10,000 UIDs from the profile's.
	// A pod that has a UID runs under that alone.
	UIDRange string
	// Probe is a command that must succeed in the container. It goes to /bin/sh if the image has one.
	Probe string
	// ProbeHTTP is PORT or PORT/PATH, where a GET must give a status below 400.
	ProbeHTTP string
	// With names companions, such as a database. Each run gets them afresh on its loopback, as their own users.
	With []string
	// WithEnv holds the companions' variables.
	WithEnv []report.EnvVar
	// Client reads the images of companions and init containers. Locate, if set, says where a name is to be read.
	Client *layers.Client
	Locate func(name string) string
	// FindVolumes makes the root read-only, and finds and proves the volumes that this takes.
	FindVolumes bool
	// RunTimeout bounds the start and the checks of each run.
	RunTimeout time.Duration
	// Memory bounds each container, in bytes.
	Memory int64
	// Progress, if set, is told of each step.
	Progress func(step string)

	// These are set by Prepare.
	engine      *sandbox.Engine
	agent       []byte
	first, last int64
	requests    []report.Probe
}

// Prepare checks the options and finds the engine. Verify does so itself; calling Prepare first
// reports a mistake before any image is fetched, and asks the engine only once for many images.
func (o Options) Prepare(ctx context.Context) (_ Options, err error) {
	if o.RunTimeout < 0 || o.Memory < 0 {
		return o, errors.New("the limits on time and memory cannot be negative")
	}
	o.RunTimeout, o.Memory = cmp.Or(o.RunTimeout, DefaultRunTimeout), cmp.Or(o.Memory, DefaultMemory)
	if o.first, o.last, err = parseRange(o.UIDRange); err != nil {
		return o, err
	}
	if o.requests, err = parseRequest(o.ProbeHTTP); err != nil {
		return o, err
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	if o.Client == nil {
		o.Client = layers.NewClient(layers.Options{})
	}
	if o.Locate == nil {
		o.Locate = func(name string) string { return name }
	}
	if o.engine == nil {
		if o.engine, err = sandbox.Find(ctx, o.Engine); err != nil {
			return o, err
		}
	}
	o.agent, err = agent.Program(o.engine.Arch)
	return o, err
}

func parseRange(text string) (first, last int64, err error) {
	if text == "" {
		return 0, 0, nil
	}
	block, err := platform.ParseRange(text)
	if err != nil || block.Min < 1 || block.Max > math.MaxInt32 {
		return 0, 0, fmt.Errorf("UID range %q is not START/SIZE or START-END within 1 to %d; write it like 1000680000/10000", text, math.MaxInt32)
	}
	return block.Min, block.Max, nil
}

func parseRequest(text string) ([]report.Probe, error) {
	if text == "" {
		return nil, nil
	}
	number, rest, _ := strings.Cut(strings.TrimPrefix(text, ":"), "/")
	port, portErr := strconv.ParseUint(number, 10, 16)
	target, targetErr := url.Parse("http://localhost/" + rest)
	if portErr != nil || port == 0 || targetErr != nil || strings.Contains(target.RequestURI(), " ") {
		return nil, fmt.Errorf("HTTP probe %q is not PORT/PATH; write it like 8080/healthz", text)
	}
	return []report.Probe{{Port: int(port), Scheme: "http", Path: target.RequestURI()}}, nil
}

package trial

import (
	"errors"
	"slices"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// addChecks gives a plan the image's HEALTHCHECK, the pod's probes and hook, and the user's probes.
func (t *trial) addChecks(plan *watch.Plan, c *platform.Container) error {
	// A HEALTHCHECK is about the image's own command.
	if test := c.Image.Config.Healthcheck; len(test) > 1 && len(c.Pod.Entrypoint) == 0 {
		args := test[1:]
		if test[0] == "CMD-SHELL" {
			args = []string{"/bin/sh", "-c", test[1]}
		}
		plan.Commands = append(plan.Commands, watch.Command{Kind: watch.Health, Name: "HEALTHCHECK", Args: args})
	}
	plan.Requests = slices.Clone(t.options.requests)
	for _, probe := range c.Pod.Probes {
		command := watch.Command{Kind: watch.Probe, Name: "the " + probe.Name, Args: probe.Command}
		switch plan.Patience = max(plan.Patience, time.Duration(probe.Seconds)*time.Second); {
		case probe.Port > 0:
			plan.Requests = append(plan.Requests, probe)
		case len(probe.Command) > 0 && probe.Name == report.PostStart:
			command.Kind, command.Name = watch.Hook, "the postStart hook"
			plan.Hooks = append(plan.Hooks, command)
		case len(probe.Command) > 0:
			plan.Commands = append(plan.Commands, command)
		}
	}
	if t.options.Probe == "" {
		return nil
	}
	args := []string{"/bin/sh", "-c", t.options.Probe}
	if c.Tree.Resolve(args[0]).Node == nil {
		var err error
		if args, err = shell.Fields(t.options.Probe, func(name string) string { return c.Env[name] }); err != nil || len(args) == 0 {
			return errors.New("the image has no /bin/sh, so the probe must be one program and its arguments; or use --probe-http")
		}
	}
	plan.Commands = append(plan.Commands, watch.Command{Kind: watch.Probe, Name: "the probe", Args: args})
	return nil
}

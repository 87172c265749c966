package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/layers/engine"
)

// vetting is what only a container can tell of this podman.
type vetting struct {
	sync.Mutex
	done bool
	// flags suit its version, and added names the variables that its containers.conf adds. No flag turns those off.
	flags, added []string
}

// vet returns the flags that this podman needs for a spec. It fails if podman mounts something of the host in every container.
func (e *Engine) vet(ctx context.Context, spec Spec) ([]string, error) {
	e.vetting.Lock()
	defer e.vetting.Unlock()
	if !e.vetting.done && e.Name == engine.Podman {
		// podman 5 renamed the mode, and each version refuses the other's word. It is the client's version that counts.
		err := e.probe(ctx, spec, "anonymous")
		if err != nil && strings.Contains(err.Error(), "anonymous") {
			err = e.probe(ctx, spec, "bind")
		}
		if err != nil {
			return nil, err
		}
	}
	flags := slices.Clone(e.vetting.flags)
	for _, name := range e.vetting.added {
		if spec.setting(name) == name {
			flags = append(flags, "--unsetenv", name)
		}
	}
	return flags, nil
}

// probe looks at a container that is never started.
func (e *Engine) probe(ctx context.Context, spec Spec, volumeMode string) (err error) {
	name, flags := newName(), []string{"--image-volume", volumeMode, "--http-proxy=false"}
	if !e.remote {
		flags = append(flags, "--env-host=false")
	}
	defer func() {
		_, removeErr := e.removeContainer(ctx, name)
		err = errors.Join(err, removeErr)
	}()
	args := append([]string{"create", "--name", name, "--pull", "never", "--network", "none", "--user", "0"}, flags...)
	if _, err := e.output(context.WithoutCancel(ctx), append(args, spec.Image.Name)...); err != nil {
		return err
	}
	made, err := e.inspect(ctx, name)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(made.Mounts, func(m mount) bool { return m.Type == "bind" }); i >= 0 {
		return fmt.Errorf("podman is set to mount %s in every container, and the image is not trusted: name a containers.conf without it in CONTAINERS_CONF", made.Mounts[i].Source)
	}
	for _, setting := range made.Config.Env {
		if variable, _, _ := strings.Cut(setting, "="); spec.setting(variable) == variable && variable != "HOSTNAME" && variable != "TERM" {
			e.vetting.added = append(e.vetting.added, variable)
		}
	}
	e.vetting.done, e.vetting.flags = true, flags
	return nil
}

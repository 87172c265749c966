package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// vetting is what podman's containers.conf adds to every container. No flag turns that off.
type vetting struct {
	sync.Mutex
	done  bool
	added []string
}

// vet looks, once, at a container that is never started. It fails if the engine mounts something
// of the host in it, and returns the names of the variables that the engine adds.
func (e *Engine) vet(ctx context.Context, spec Spec) (added []string, err error) {
	e.vetting.Lock()
	defer e.vetting.Unlock()
	if e.vetting.done || e.Name != Podman {
		return e.vetting.added, nil
	}
	name := NewName()
	defer func() {
		_, removeErr := e.removeContainer(ctx, name)
		err = errors.Join(err, removeErr)
	}()
	args := append([]string{"create", "--name", name, "--pull", "never", "--network", "none", "--user", "0"}, e.withoutHostEnv()...)
	if _, err := e.output(context.WithoutCancel(ctx), append(args, spec.Image.Name)...); err != nil {
		return nil, err
	}
	made, err := e.inspect(ctx, name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(made.Mounts, func(m mount) bool { return m.Type == "bind" }); i >= 0 {
		return nil, fmt.Errorf("podman is set to mount %s in every container, and the image is not trusted: name a containers.conf without it in CONTAINERS_CONF", made.Mounts[i].Source)
	}
	for _, setting := range made.Config.Env {
		if variable, _, _ := strings.Cut(setting, "="); spec.setting(variable) == variable && variable != "HOSTNAME" && variable != "TERM" {
			added = append(added, variable)
		}
	}
	e.vetting.done, e.vetting.added = true, added
	return added, nil
}

func (e *Engine) withoutHostEnv() []string {
	if e.remote {
		return []string{"--http-proxy=false"}
	}
	return []string{"--http-proxy=false", "--env-host=false"}
}

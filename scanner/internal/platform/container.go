// Package platform models what CRI-O and containerd set up for a container before its command starts.
// scan judges this model, and verify makes podman or Docker reproduce it.
package platform

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/protect"
	"github.com/uidready/uidready/scanner/report"
)

// DefaultPath is PATH where nothing sets it.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Container is an image as one pod starts it.
type Container struct {
	Profile report.Profile
	Pod     report.Pod
	// Image is the image alone, merged by the profile's extractor.
	Image *layers.Snapshot
	// Tree is what the process sees: the image with the runtime's additions and the pod's mounts.
	Tree     *rootfs.Tree
	Accounts Accounts

	// Identity is the process's.
	Identity rootfs.Identity
	// Login is the name that the UID has in /etc/passwd; empty when it has none.
	Login string
	// NoLoginBecause says why Login is empty.
	NoLoginBecause PasswdGap
	// InjectedPasswd is the file that the runtime mounts over /etc/passwd; empty when it mounts none.
	InjectedPasswd string
	// Own is the image's own user, as Docker would run it.
	Own User

	// Env holds HOME and PATH in any case. HomeIsSet tells whether the image or the pod chose HOME.
	Env       map[string]string
	HomeIsSet bool
	Argv      []string
	// ArgvSource names where Argv's first word comes from: "ENTRYPOINT", "CMD" or the pod's "command" or "args".
	ArgvSource string
	WorkDir    string
	// FirstOpenPort is the lowest that needs no capability.
	FirstOpenPort int
	// MadeVolumes are the VOLUMEs that the image lacks and CRI-O makes for the UID, links resolved.
	MadeVolumes []string
	// Masker hides the secrets of the image's and the pod's environment too.
	Masker secrets.Masker

	mounts []Mount
	guards *protect.Guards
}

// Guards knows the places of Tree that no repair opens.
func (c *Container) Guards() *protect.Guards {
	if c.guards == nil {
		var env []string
		for name, value := range c.Env {
			env = append(env, name+"="+value)
		}
		c.guards = protect.New(c.Tree, env)
	}
	return c.guards
}

// Setup works out the container that a pod gets from an image. The empty profile is restricted-v2.
func Setup(ctx context.Context, image *layers.Snapshot, profile report.Profile, pod report.Pod) (*Container, error) {
	profile = cmp.Or(profile, report.RestrictedV2)
	traits, ok := profiles[profile]
	if !ok {
		return nil, fmt.Errorf("unknown profile %q: use %s, %s or %s", profile, report.RestrictedV2, report.RestrictedV3, report.Kubernetes)
	}
	if !traits.crio {
		image = image.As(rootfs.Containerd)
	}
	accounts, err := ReadAccounts(ctx, image)
	if err != nil {
		return nil, err
	}
	c := &Container{
		Profile: profile, Pod: pod, Image: image, Tree: image.Tree.Clone(), Accounts: accounts,
		Own:           accounts.User(image.Config.User),
		WorkDir:       path.Join("/", cmp.Or(pod.WorkingDir, image.Config.WorkingDir)),
		FirstOpenPort: traits.firstOpenPort,
	}
	if pod.FirstUnprivilegedPort != nil {
		c.FirstOpenPort = *pod.FirstUnprivilegedPort
	}
	c.setArgv()
	c.setEnv()
	c.setIdentity(traits)
	c.setPasswd(traits)
	c.setFilesystem(traits)
	return c, nil
}

func (c *Container) setArgv() {
	entrypoint, args := c.Image.Config.Entrypoint, c.Image.Config.Cmd
	entrypointSource, argsSource := "ENTRYPOINT", "CMD"
	if len(c.Pod.Entrypoint) > 0 {
		entrypoint, args, entrypointSource = c.Pod.Entrypoint, nil, "command"
	}
	if len(c.Pod.Args) > 0 {
		args, argsSource = c.Pod.Args, "args"
	}
	if slices.Equal(entrypoint, []string{""}) { // how a build or a flag clears it
		entrypoint = nil
	}
	c.Argv, c.ArgvSource = slices.Concat(entrypoint, args), entrypointSource
	if len(entrypoint) == 0 {
		c.ArgvSource = argsSource
	}
}

func (c *Container) setEnv() {
	c.Env = map[string]string{"PATH": DefaultPath}
	var hidden []string
	for _, pair := range c.Image.Config.Env {
		name, value, _ := strings.Cut(pair, "=")
		c.Env[name] = value
		if secrets.IsSecret(name, value) {
			hidden = append(hidden, value)
		} else {
			hidden = append(hidden, secrets.Within(pair)...)
		}
	}
	if home := c.Env["HOME"]; home != "" {
		c.Own.Home = home
	}
	for _, variable := range c.Pod.Env {
		c.Env[variable.Name] = variable.Text()
		switch {
		case variable.Unknown:
		case variable.Private && !secrets.IsPlainPath(variable.Name, variable.Value), secrets.IsSecret(variable.Name, variable.Value):
			hidden = append(hidden, variable.Value)
		default:
			hidden = append(hidden, secrets.Within(variable.Value)...)
		}
	}
	for _, mount := range c.Pod.Mounts {
		for _, file := range mount.Files {
			if file.Private {
				hidden = append(append(hidden, file.Content), secrets.Unusual(file.Content)...)
			}
		}
	}
	c.HomeIsSet = c.Env["HOME"] != ""
	c.Masker = secrets.Masker{PublicPrefix: c.existingPrefix}
	c.Hide(hidden...)
}

// Hide makes Masker hide more values.
func (c *Container) Hide(values ...string) {
	// The name of an account is all over a report and its paths. To hide it there would tell that it is a password.
	c.Masker = c.Masker.With(slices.DeleteFunc(values, c.Accounts.hasUser)...)
}

// existingPrefix returns the longest start of a path that is in the image.
func (c *Container) existingPrefix(name string) string {
	name = name[:min(len(name), rootfs.MaxPath)]
	for name != "" && c.Image.Tree.ResolveParent(name).Node == nil {
		name = name[:max(0, strings.LastIndexByte(name, '/'))]
	}
	return name
}

// CRIO reports whether the profile's runtime is CRI-O rather than containerd.
func (c *Container) CRIO() bool { return profiles[c.Profile].crio }

// Package runimage makes an engine reproduce the platform's model of a container. It uses no mount of the host:
// what CRI-O or the pod would add to the image comes in one temporary layer.
package runimage

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

// grantable are CRI-O's default capabilities. An image that is not trusted gets no others, whatever its pod adds.
var grantable = strings.Fields("CHOWN DAC_OVERRIDE FSETID FOWNER SETGID SETUID SETPCAP NET_BIND_SERVICE KILL")

// Own returns the spec that starts c as the image's own user, with the engine's default capabilities.
// extra holds more files by path, their content in Kept.
func Own(ctx context.Context, c *platform.Container, extra map[string]*rootfs.Entry) (sandbox.Spec, error) {
	passwd := c.Tree.Resolve(platform.PasswdFile)
	if c.NoLoginBecause != platform.PasswdWritable || c.Identity.UID == 0 {
		return common(ctx, c, extra)
	}
	// podman gives the own user an entry here too, and images rely on that.
	accounts, err := c.Image.Content(ctx, passwd.Node)
	if err != nil {
		return sandbox.Spec{}, err
	}
	entry := *passwd.Node.Entry
	entry.Kept = fmt.Appendf(bytes.TrimRight(slices.Clone(accounts), "\n"), "\n%d:x:%[1]d:%d::%s:/bin/sh\n", c.Identity.UID, c.Identity.Groups[0], c.Env["HOME"])
	extra = maps.Clone(extra)
	extra[passwd.Path] = &entry
	return common(ctx, c, extra)
}

func common(ctx context.Context, c *platform.Container, extra map[string]*rootfs.Entry) (sandbox.Spec, error) {
	layer, err := writeLayer(ctx, c, extra)
	config := v1.Config{User: c.Image.Config.User, Cmd: c.Argv, WorkingDir: c.WorkDir, StopSignal: c.Image.Config.StopSignal}
	env := c.StartEnv()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name != "" && !strings.Contains(env[name], report.UnknownText) {
			config.Env = append(config.Env, name+"="+env[name])
		}
	}
	return sandbox.Spec{Image: sandbox.NewImage(layer, config)}, err
}

// Restricted returns the spec that starts c as its pod would.
func Restricted(ctx context.Context, c *platform.Container, extra map[string]*rootfs.Entry) (sandbox.Spec, error) {
	spec, err := common(ctx, c, extra)
	spec.Image.Config.User = User(c)
	spec.Groups = slices.Compact(slices.Sorted(slices.Values(c.Identity.Groups)))
	spec.Restricted, spec.Capabilities = true, capabilities(c)
	spec.FirstUnprivilegedPort = c.FirstOpenPort
	spec.ReadOnly, spec.Image.Config.Volumes = c.Pod.ReadOnlyRoot, map[string]struct{}{}
	for _, mount := range directoryMounts(c) {
		covered := slices.ContainsFunc(spec.ReadOnlyDirs, func(dir string) bool { return rootfs.Within(mount.Path, dir) })
		if mount.ReadOnly {
			spec.ReadOnlyDirs = append(spec.ReadOnlyDirs, mount.Path)
		} else if spec.ReadOnly || covered {
			// It gets an anonymous volume, named in the config because in a flag a colon would make the image's text a path of the host.
			spec.Image.Config.Volumes[mount.Path] = struct{}{}
		}
	}
	return spec, err
}

// User spells the container's identity as UID:GID.
func User(c *platform.Container) string {
	return fmt.Sprintf("%d:%d", c.Identity.UID, c.Identity.Groups[0])
}

// capabilities returns what to add after dropping all. podman would make them ambient, which no cluster does,
// so a UID other than 0 gets only those that a file of the image could raise.
func capabilities(c *platform.Container) []string {
	added := slices.DeleteFunc(slices.Clone(grantable), func(name string) bool { return !c.Bounds(name) })
	if c.Identity.UID == 0 || len(added) == 0 {
		return added
	}
	var onFiles []string
	c.Tree.Walk("/", func(_ string, node *rootfs.Node) bool {
		onFiles = append(onFiles, platform.CapabilitiesOf(node.Entry).Permitted...)
		return true
	})
	return slices.DeleteFunc(added, func(name string) bool { return !slices.Contains(onFiles, name) })
}

// Withheld returns the capabilities that the pod adds and a trial does not.
func Withheld(c *platform.Container) []string {
	return slices.DeleteFunc(slices.Clone(c.Pod.Capabilities), func(name string) bool { return slices.Contains(grantable, name) })
}

// directoryMounts returns the volumes that are directories, the outer ones first.
func directoryMounts(c *platform.Container) (mounts []*platform.Mount) {
	paths := slices.Clone(c.Image.Config.Volumes)
	for _, mount := range c.Pod.Mounts {
		paths = append(paths, mount.Path)
	}
	for _, name := range slices.Sorted(slices.Values(paths)) {
		at := c.Tree.Resolve(name)
		mount := c.MountAt(at.Path)
		if mount != nil && mount.Path == at.Path && at.Node.IsDir() && !byEngine(at.Path) && !slices.Contains(mounts, mount) {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

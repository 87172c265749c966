package fixups

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/fixups/internal/plan"
	"github.com/uidready/uidready/fixups/internal/policy"
	"github.com/uidready/uidready/layers/rootfs"
)

// read returns what a scan sees of a file, or nothing where there is none.
func (pl *planner) read(ctx context.Context, p *plan.Plan, name string) ([]byte, error) {
	n := p.Tree.Resolve(name).Node
	if n == nil || n.Type != rootfs.File {
		return nil, nil
	}
	return pl.base.Content(ctx, n)
}

// accounts returns those who must keep access, and the numeric form of --user.
func (pl *planner) accounts(ctx context.Context, p *plan.Plan) (accounts *policy.Accounts, user string, err error) {
	passwd, err := pl.read(ctx, p, "/etc/passwd")
	if err != nil {
		return nil, "", err
	}
	group, err := pl.read(ctx, p, "/etc/group")
	if err != nil {
		return nil, "", err
	}
	accounts = policy.NewAccounts(passwd, group, p.Config.User, sync.OnceValue(pl.startText))
	for _, target := range pl.targets {
		if uid := target.Options.Pod.UID; uid != nil {
			if account, listed := accounts.ByUID(uint32(*uid)); listed {
				accounts.Keep(account)
			}
		}
	}
	if pl.options.User == "" {
		return accounts, "", nil
	}
	if user, err = accounts.Numeric(pl.options.User); err == nil {
		err = accounts.RunAs(user)
	}
	if err != nil {
		return nil, "", fmt.Errorf("--user %s: %w; give a number, such as 1001", pl.options.User, err)
	}
	return accounts, user, nil
}

// homes returns the values of HOME: that of the image's own user, and those that its pods set.
func (pl *planner) homes(p *plan.Plan, accounts *policy.Accounts) []string {
	own, _ := plan.Getenv(p.Config.Env, "HOME")
	homes := []string{cmp.Or(own, accounts.Own.Home)}
	for _, target := range pl.targets {
		for _, variable := range target.Options.Pod.Env {
			if variable.Name == "HOME" {
				homes = append(homes, variable.Value)
			}
		}
	}
	return homes
}

func (pl *planner) pods(accounts *policy.Accounts) (pods plan.Pods) {
	for _, target := range pl.targets {
		pod := target.Options.Pod
		for _, mount := range pod.Mounts {
			pods.Mounts = append(pods.Mounts, mount.Path)
		}
		if pod.UID != nil {
			account, listed := accounts.ByUID(uint32(*pod.UID))
			pods.HaveOwnHome = pods.HaveOwnHome || listed && account.Home != accounts.Own.Home
		}
	}
	return pods
}

// startText returns the text in which an image may name an account to switch to: its config, scripts and settings.
func (pl *planner) startText() []string {
	config := pl.base.Config
	texts := append(slices.Clone(config.Env), strings.Join(slices.Concat(config.Entrypoint, config.Cmd), " "))
	for _, file := range pl.files {
		texts = append(texts, string(file.Entry.Kept))
	}
	pl.base.Tree.Walk("/", func(name string, n *rootfs.Node) bool {
		if len(n.Kept) > 0 {
			texts = append(texts, string(n.Kept))
		} else if n.Sensitive != nil {
			texts = append(texts, string(n.Sensitive.Masked))
		}
		return name != "/var/lib/dpkg" // install scripts name every account, and never run again
	})
	return texts
}

func (pl *planner) policy(ctx context.Context, p *plan.Plan, homes []string) (*policy.Policy, error) {
	// The image runs elsewhere too, with its own search paths. A pod's PGDATA may lie below the image's, though.
	env := slices.DeleteFunc(slices.Clone(p.Config.Env), func(variable string) bool { return strings.HasPrefix(variable, "PGDATA=") })
	for _, target := range pl.targets {
		inPod := slices.Clone(p.Config.Env)
		for _, variable := range target.Options.Pod.Env {
			inPod = append(inPod, variable.Name+"="+variable.Value)
		}
		for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PGDATA"} {
			value, _ := plan.Getenv(inPod, name)
			env = append(env, name+"="+value)
		}
	}
	for _, name := range loaderConfigs(p.Tree) {
		content, err := pl.read(ctx, p, name)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			if line, _, _ = strings.Cut(line, "#"); path.IsAbs(strings.TrimSpace(line)) {
				env = append(env, "LD_LIBRARY_PATH="+strings.TrimSpace(line))
			}
		}
	}
	return policy.New(p.Tree, policy.Image{Env: env, Volumes: p.Config.Volumes, Homes: homes, Secrets: pl.secrets}), nil
}

// loaderConfigs returns the files in which glibc and musl find their library directories.
func loaderConfigs(tree *rootfs.Tree) []string {
	names := []string{"/etc/ld.so.conf"}
	for _, pattern := range []string{"/etc/ld.so.conf.d/*.conf", "/etc/ld-musl-*.path"} {
		dir, base := path.Split(pattern)
		if n := tree.Resolve(dir).Node; n != nil {
			for _, name := range n.Names() {
				if matches, _ := path.Match(base, name); matches {
					names = append(names, dir+name)
				}
			}
		}
	}
	return names
}

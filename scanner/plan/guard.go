package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
	"github.com/uidready/uidready/scanner/protect"
	"github.com/uidready/uidready/scanner/report"
)

// Guard sets the safety rules from the image as it is by now. Call it before the first change, and again after the user's own edits.
func (p *Plan) Guard(ctx context.Context) error {
	image := p.image.With(p.Tree, p.Config)
	accounts, err := platform.ReadAccounts(ctx, image)
	if err != nil {
		return err
	}
	libraryDirs, err := p.libraryDirs(ctx)
	if err != nil {
		return err
	}
	switchesTo := sync.OnceValue(func() []uint32 { return needs.SwitchesTo(ctx, image, p.pods, p.recipes) })
	p.users = policy.NewUsers(accounts, p.Config.User, switchesTo)

	// The image runs elsewhere too, with its own search paths. A pod's PGDATA may lie below the image's, though.
	env := slices.DeleteFunc(slices.Clone(p.Config.Env), func(variable string) bool { return strings.HasPrefix(variable, "PGDATA=") })
	homes := []string{p.ownHome()}
	for _, pod := range p.pods {
		if account, listed := p.accountOf(pod); listed {
			p.users.Keep(account)
		}
		env = append(env, "PGDATA="+p.getenv(pod, "PGDATA"))
		for _, variable := range pod.Env {
			env = append(env, variable.Name+"="+variable.Value)
		}
		homes = append(homes, p.getenv(pod, "HOME"))
	}
	guards := protect.New(p.Tree, env, libraryDirs...)
	p.policy = policy.New(p.Tree, guards, policy.Image{Volumes: p.Config.Volumes, Homes: homes, Secrets: p.history.secrets})
	return nil
}

// accountOf returns the account of the image that a pod names as its UID.
func (p *Plan) accountOf(pod report.Pod) (account platform.User, listed bool) {
	if pod.UID != nil {
		account = p.users.ByUID(uint32(*pod.UID))
	}
	return account, account.Name != ""
}

// getenv returns the value that a variable has in a pod.
func (p *Plan) getenv(pod report.Pod, name string) string {
	value, _ := lookupEnv(p.Config.Env, name)
	for _, variable := range pod.Env {
		if variable.Name == name {
			value = cmp.Or(variable.Value, variable.Excerpt)
		}
	}
	return value
}

// libraryDirs returns the directories that the configs of glibc's and musl's loaders name.
func (p *Plan) libraryDirs(ctx context.Context) (dirs []string, err error) {
	for _, pattern := range []string{"/etc/ld.so.conf", "/etc/ld.so.conf.d/*.conf", "/etc/ld-musl-*.path"} {
		parent := p.Tree.Resolve(path.Dir(pattern))
		if parent.Node == nil {
			continue
		}
		for _, base := range parent.Node.Names() {
			if matches, _ := path.Match(path.Base(pattern), base); !matches {
				continue
			}
			n := p.Tree.Resolve(join(parent.Path, base)).Node
			if n == nil || n.Type != rootfs.File {
				continue
			}
			content, err := p.image.Content(ctx, n)
			if err != nil {
				return nil, err
			}
			for line := range strings.Lines(string(content)) {
				line, _, _ = strings.Cut(line, "#")
				dirs = append(dirs, strings.Split(strings.TrimSpace(line), ":")...)
			}
		}
	}
	return dirs, nil
}

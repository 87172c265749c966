package plan

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
	"github.com/uidready/uidready/scanner/protect"
	"github.com/uidready/uidready/scanner/report"
)

// newHome is HOME for an image whose user has no home.
const newHome = "/home/uidready"

func (p *Plan) homeIsSet() bool {
	home, _ := lookupEnv(p.Config.Env, "HOME")
	return home != ""
}

// ownHome is HOME as the image's own user has it.
func (p *Plan) ownHome() string {
	home, _ := lookupEnv(p.Config.Env, "HOME")
	return cmp.Or(home, p.users.Own.Home)
}

// setHome gives every UID the HOME of the image's own user, so that volumes, profiles and packages stay where they
// were. Only an image with no home gets a new one. It reports false if HOME has to stay as it is.
func (p *Plan) setHome(c cause) bool {
	home := p.ownHome()
	r := p.resolve(home)
	_, decided := p.settings["HOME"]
	switch isHome := p.policy.IsHome(r.Path); {
	case !p.homeIsSet() && slices.ContainsFunc(p.pods, p.hasOtherHome):
		p.leave("HOME", "not set: a pod runs as another account of the image, which would lose its home")
		return false
	case isHome && !p.homeIsSet() && p.rootIsHome():
		p.note("HOME", "stays /, since a volume or a directory there was set up for it")
		return false
	case isHome:
		if !p.homeIsSet() {
			p.SetEnv("HOME", home, c.reason)
		}
		p.openHome(r, c)
	case slices.Contains(p.volumes(), r.Path):
		p.leave("HOME", "stays "+home+", since a volume lies there")
		return false
	case !decided:
		p.makeHome(r, c)
	}
	return true
}

func (p *Plan) hasOtherHome(pod report.Pod) bool {
	account, listed := p.accountOf(pod)
	return listed && account.Home != p.users.Own.Home
}

// volumes returns the resolved paths of the image's volumes and the pods'.
func (p *Plan) volumes() []string {
	paths := slices.Clone(p.Config.Volumes)
	for _, pod := range p.pods {
		for _, mount := range pod.Mounts {
			paths = append(paths, mount.Path)
		}
	}
	for i, name := range paths {
		paths[i] = p.Tree.Resolve(path.Join("/", name)).Path
	}
	return paths
}

// rootIsHome reports whether someone has prepared for the HOME of "/" that an unknown UID gets, as with a volume at /.cache.
func (p *Plan) rootIsHome() bool {
	root := p.image.Tree.Lookup("/")
	return slices.ContainsFunc(p.volumes(), func(name string) bool { return strings.HasPrefix(name, "/.") }) ||
		slices.ContainsFunc(root.Names(), func(name string) bool {
			n := root.Child(name)
			return isHidden(name) && n.Type == rootfs.Dir && policy.RootGroupAccess(n.Entry).Has(rootfs.Write)
		})
}

func isHidden(base string) bool { return base[0] == '.' }

// openHome lets group 0 add to a home and use its caches.
func (p *Plan) openHome(r rootfs.Resolution, c cause) {
	if r.Node == nil {
		p.create(r, rootfs.Dir, c)
		return
	}
	c.addOnly = true
	p.grant(r.Path, withWrite(r.Node, rootfs.Write), c)
	p.openCaches(r.Path, c.reason)
}

// makeHome makes a home for an image that has none. Links lead to what the old HOME held, its volumes included.
func (p *Plan) makeHome(old rootfs.Resolution, c cause) {
	home := newHome
	for n := 2; p.Tree.ResolveParent(home).Node != nil; n++ {
		home = newHome + strconv.Itoa(n)
	}
	targets := p.contentsOf(old)
	if p.users.Own.Name == "" && !p.homeIsSet() {
		// podman gives a UID with no account its working directory as a home.
		targets = append(targets, p.volumesIn(p.Tree.Resolve(path.Join("/", p.Config.WorkingDir)).Path)...)
	}
	r := p.resolve(home)
	if r.Node != nil || p.create(r, rootfs.Dir, c) == nil {
		return
	}
	p.note("HOME", "was "+p.ownHome()+", which is no home; now "+home+", for the image's own user too")
	p.SetEnv("HOME", home, c.reason)
	dir := p.Tree.Lookup(r.Path)
	for _, target := range targets {
		link := &rootfs.Entry{Type: rootfs.Symlink, Link: target, Mode: 0o777, UID: dir.UID, ModTime: dir.ModTime}
		p.put(join(r.Path, path.Base(target)), link, rootfs.NoLayer, c.reason)
	}
	if old.Node != nil {
		p.openCaches(old.Path, c.reason)
	}
}

// contentsOf returns the paths that a program may have used in a directory that stood in for a home.
func (p *Plan) contentsOf(dir rootfs.Resolution) []string {
	paths := p.volumesIn(dir.Path)
	if dir.Node == nil {
		return paths
	}
	for _, base := range dir.Node.Names() {
		name := join(dir.Path, base)
		isSystems := p.policy.IsSystem(name) || pathkind.IsShared(name) || protect.Storable(name) != nil
		if isHidden(base) || !isSystems || !pathkind.IsShared(dir.Path) {
			paths = append(paths, name)
		}
	}
	return paths
}

// volumesIn returns the entries of a directory that are volumes or lead to one.
func (p *Plan) volumesIn(dir string) (paths []string) {
	for _, volume := range p.volumes() {
		if rest, inside := strings.CutPrefix(volume, join(dir, "")); inside && rest != "" && protect.Storable(volume) == nil {
			top, _, _ := strings.Cut(rest, "/")
			paths = append(paths, join(dir, top))
		}
	}
	return paths
}

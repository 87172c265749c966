package plan

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/fixups/internal/policy"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/protect"
)

// newHome is HOME for an image whose user has no home.
const newHome = "/home/uidready"

// Pods is what the pods that run an image have come to rely on.
type Pods struct {
	// Mounts are the paths of their volumes.
	Mounts []string
	// HaveOwnHome is set when one runs as an account of the image with a home of its own.
	HaveOwnHome bool
}

func (p *Plan) homeIsSet() bool {
	home, _ := Getenv(p.Config.Env, "HOME")
	return home != ""
}

// ownHome is HOME as the image's own user has it.
func (p *Plan) ownHome() string {
	home, _ := Getenv(p.Config.Env, "HOME")
	return cmp.Or(home, p.accounts.Own.Home)
}

// setHome gives every UID the HOME of the image's own user, so that volumes, profiles and packages stay where they
// were. Only an image with no home gets a new one. It reports false if HOME has to stay as it is.
func (p *Plan) setHome(c cause) bool {
	home := p.ownHome()
	r := p.resolve(home)
	_, decided := p.settings["HOME"]
	switch isHome := p.policy.IsHome(r.Path); {
	case !p.homeIsSet() && p.pods.HaveOwnHome:
		p.note("HOME", "not set: a pod runs as another account of the image, which would lose its home")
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
		p.note("HOME", "stays "+home+", since a volume lies there")
		return false
	case !decided:
		p.makeHome(r, c)
	}
	return true
}

// volumes returns the resolved paths of the image's volumes and the pods'.
func (p *Plan) volumes() []string {
	var paths []string
	for _, name := range slices.Concat(p.Config.Volumes, p.pods.Mounts) {
		paths = append(paths, p.Tree.Resolve(path.Join("/", name)).Path)
	}
	return paths
}

// rootIsHome reports whether someone has prepared for the HOME of "/" that an unknown UID gets, as with a volume at /.cache.
func (p *Plan) rootIsHome() bool {
	root := p.base.Lookup("/")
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
	names := p.contentsOf(old)
	r := p.resolve(home)
	if r.Node != nil || p.create(r, rootfs.Dir, c) == nil {
		return
	}
	p.note("HOME", "was "+p.ownHome()+", which is no home; now "+home+", for the image's own user too")
	p.SetEnv("HOME", home, c.reason)
	dir := p.Tree.Lookup(r.Path)
	for _, name := range names {
		link := &rootfs.Entry{Type: rootfs.Symlink, Link: join(old.Path, name), Mode: 0o777, UID: dir.UID, ModTime: dir.ModTime}
		p.put(join(r.Path, name), link, rootfs.NoLayer, c.reason)
	}
	if old.Node != nil {
		p.openCaches(old.Path, c.reason)
	}
}

// contentsOf returns the names that a program may have used in a directory that stood in for a home.
func (p *Plan) contentsOf(dir rootfs.Resolution) []string {
	var names []string
	if dir.Node != nil {
		names = slices.DeleteFunc(slices.Clone(dir.Node.Names()), func(base string) bool {
			name := join(dir.Path, base)
			isSystems := p.policy.IsSystem(name) || protect.Shared(name) || protect.Storable(name) != nil
			return !isHidden(base) && isSystems && protect.Shared(dir.Path)
		})
	}
	for _, volume := range p.volumes() {
		if rest, inside := strings.CutPrefix(volume, join(dir.Path, "")); inside && rest != "" && protect.Storable(volume) == nil {
			top, _, _ := strings.Cut(rest, "/")
			names = append(names, top)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

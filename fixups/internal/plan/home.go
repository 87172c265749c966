package plan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/fixups/internal/policy"
	"github.com/uidready/uidready/layers/rootfs"
)

// newHome is HOME for an image whose user has none that may be opened.
const newHome = "/home/uidready"

// noHomes are what distributions give to accounts that are meant to have no home.
var noHomes = []string{"/nonexistent", "/dev/null", "/var/empty", "/none"}

// skeleton is what useradd and shells leave in any home.
var skeleton = []string{".bashrc", ".profile", ".bash_profile", ".bash_logout", ".bash_history", ".cshrc", ".tcshrc", ".wget-hsts"}

// erlangCookie and npmCache are of use only to their owner, and their programs make them anew where they are missing.
const erlangCookie, npmCache = ".erlang.cookie", ".npm"

// setHome gives HOME a writable place. The home of the image's user comes first, since it may hold packages or settings.
func (p *Plan) setHome(c cause) {
	_, decided := p.settings["HOME"]
	home, _ := Getenv(p.Config.Env, "HOME")
	isSet := decided || path.IsAbs(home) && home != "/"
	if !isSet {
		home = p.accounts.Own.Home
	}
	r := p.resolve(home)
	// Whoever may write to a home can replace the application in it. A known need is then served inside the home
	// once the rescan shows it; a guess gets another home.
	holdsApp := p.holdsApplication(r)
	mustLeave := holdsApp && c.intent == policy.Guessed || r.Node != nil && r.Node.Child(erlangCookie) != nil && c.intent == policy.Known
	if !p.suitsAsHome(home, r) || mustLeave && !isSet {
		if !decided {
			p.moveHome(r, c)
		}
		return
	}
	if !isSet {
		p.SetEnv("HOME", home, c.reason)
	}
	switch {
	case r.Node == nil:
		p.create(r, rootfs.Dir, c)
	case holdsApp:
		p.note(r.Path, staysReadOnly)
	default:
		p.grant(r.Path, withWrite(r.Node, rootfs.Write), c)
	}
}

func (p *Plan) holdsApplication(home rootfs.Resolution) bool {
	switch {
	case home.Node == nil:
		return false
	case p.policy.IsState(home.Path):
		return holds(policy.Code, home.Path, home.Node)
	}
	return holds(policy.Config, home.Path, home.Node)
}

// isHome reports whether the image's config makes a resolved path HOME.
func (p *Plan) isHome(name string) bool {
	home, _ := Getenv(p.Config.Env, "HOME")
	return path.IsAbs(home) && p.Tree.Resolve(home).Path == name
}

func (p *Plan) suitsAsHome(home string, r rootfs.Resolution) bool {
	return path.IsAbs(home) && !strings.ContainsAny(home, ":\r\n") && !slices.Contains(noHomes, home) &&
		!r.Broken && !rootfs.Within(r.Path, "/etc") &&
		(r.Node == nil || r.Node.Type == rootfs.Dir) && !p.policy.IsShared(r.Path) && p.policy.Write(r.Path, r.Node, policy.Known) == nil
}

// moveHome makes a new home, with a link to each thing of value in the old one.
func (p *Plan) moveHome(old rootfs.Resolution, c cause) {
	home := newHome
	for n := 2; p.Tree.ResolveParent(home).Node != nil; n++ {
		home = newHome + strconv.Itoa(n)
	}
	r := p.resolve(home)
	if r.Node != nil || p.create(r, rootfs.Dir, c) == nil {
		return
	}
	p.SetEnv("HOME", home, c.reason)
	p.note("HOME", "now "+home+", for the image's own user too")
	if old.Node == nil {
		return
	}
	dir := p.Tree.Lookup(r.Path)
	for _, name := range old.Node.Names() {
		// Of a home such as / or /usr/sbin, only the hidden names are the account's.
		if slices.Contains(skeleton, name) || name[0] != '.' && p.policy.IsSystem(old.Path) {
			continue
		}
		if name == erlangCookie || name == npmCache {
			p.note(join(old.Path, name), "not linked into the new HOME: only its owner could use it, so its program will make a new one")
			continue
		}
		link := &rootfs.Entry{Type: rootfs.Symlink, Link: join(old.Path, name), Mode: 0o777, UID: dir.UID, ModTime: dir.ModTime}
		p.put(join(r.Path, name), link, rootfs.NoLayer, c.reason)
	}
}

package policy

import (
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// guard is why a tree never becomes writable.
type guard struct {
	reason string
	// critical trees decide who is who and what root runs. The links in them are guarded too.
	critical bool
}

var (
	accountGuard  = guard{"it is an account or login file", true}
	cronGuard     = guard{"cron runs what it holds, and skips files with loose modes", true}
	loaderGuard   = guard{"it decides which libraries every program loads", true}
	programsGuard = guard{"it belongs to a system directory of programs or libraries", false}
	serviceGuard  = guard{"root runs what it holds", false}
)

// etcGuards match names directly in /etc, whether or not they exist.
var etcGuards = []struct {
	names *regexp.Regexp
	guard guard
}{
	{regexp.MustCompile(`^((passwd|group|g?shadow|sub[ug]id)[-+]?|(profile|pam|sudo|doas|bash|zsh|csh|login\.).*|` +
		`security|securetty|shells|environment|nologin|nsswitch\.conf|skel|ssh|tcb|shinit)$`), accountGuard},
	{regexp.MustCompile(`^(cron.*|anacrontab|periodic|at\.(allow|deny))$`), cronGuard},
	{regexp.MustCompile(`^ld[.-](so|musl)`), loaderGuard},
	{regexp.MustCompile(`^(init|init\.d|inittab|rc.?\.d|rc\.local|systemd|alternatives|apt|dpkg|apk|dnf|yum|yum\.repos\.d|rpm)$`), serviceGuard},
}

// sharedDirs gives the least intent that opens each directory of the whole system.
// Those that hold homes need the user's word: whoever may write there can replace a login file.
var sharedDirs = map[string]Intent{
	"/run": Known, "/var/run": Known, "/run/lock": Known, "/var/lock": Known, "/var/log": Known, "/var/cache": Known,
	"/opt": Known, "/srv": Known, "/mnt": Known, "/media": Known, "/var/opt": Known, "/var/local": Known,
	"/var/mail": Known, "/usr/src": Known,
	"/home": Declared, "/root": Declared, "/usr/local/etc": Declared, "/etc/default": Declared, "/etc/sysconfig": Declared,
}

// New returns the policy for a tree. It follows the tree's links, so that a place is protected under every name.
func New(tree *rootfs.Tree, image Image) *Policy {
	p := &Policy{
		tree: tree, keys: image.Keys, etc: tree.Resolve("/etc").Path,
		guarded: map[string]guard{}, sealed: map[string]*Refusal{}, shared: map[string]Intent{},
		searched: map[string]bool{}, hashes: map[string]bool{},
	}
	p.volumes, p.clusters = p.resolveAll(image.Volumes), p.resolveAll(image.Env["PGDATA"])
	for name, least := range sharedDirs {
		resolved := tree.Resolve(name).Path
		p.shared[resolved] = max(p.shared[resolved], least)
	}
	p.guardSystem()
	p.guardSearchPaths(image)
	for name := range strings.FieldsSeq("/ /etc /usr /usr/local /usr/share /usr/local/share /var /var/lib /var/spool /boot") {
		p.sealed[tree.Resolve(name).Path] = refuseTree("it is a system directory, in which any file could then be replaced")
	}
	return p
}

func (p *Policy) resolveAll(names []string) map[string]bool {
	resolved := map[string]bool{}
	for _, name := range names {
		if path.IsAbs(name) {
			resolved[p.tree.Resolve(name).Path] = true
		}
	}
	return resolved
}

func (p *Policy) guardSystem() {
	if etc := p.tree.Lookup(p.etc); etc != nil {
		for _, name := range etc.Names() {
			if g, found := etcGuard(name); found {
				p.guard(path.Join(p.etc, name), g)
			}
		}
	}
	p.guard("/var/spool/cron", cronGuard)
	for name := range strings.FieldsSeq("/var/lib/dpkg /var/lib/rpm") {
		p.guard(name, serviceGuard)
	}
	for _, prefix := range []string{"/", "/usr", "/usr/local"} {
		for name := range strings.FieldsSeq("bin sbin lib lib32 lib64 libx32 libexec") {
			p.guard(path.Join(prefix, name), programsGuard)
		}
	}
	for name := range strings.FieldsSeq("shadow shadow- gshadow gshadow- security/opasswd tcb sudoers sudoers.d doas.conf doas.d") {
		p.hashes[p.tree.Resolve("/etc/"+name).Path] = true
	}
}

func etcGuard(name string) (guard, bool) {
	for _, rule := range etcGuards {
		if rule.names.MatchString(name) {
			return rule.guard, true
		}
	}
	return guard{}, false
}

// guard protects the tree that a name leads to, and seals each directory on the way:
// whoever may write to one of them can put another tree in its place.
func (p *Policy) guard(top string, g guard) {
	for todo := []string{top}; len(todo) > 0; todo = todo[1:] {
		r := p.tree.Resolve(todo[0])
		onTheWay := refuse("it leads to " + top + ", which could then be replaced")
		for _, step := range r.Searched {
			p.sealed[step.Path] = onTheWay
		}
		for dir := r.Path; dir != "/"; {
			dir = path.Dir(dir)
			p.sealed[dir] = onTheWay
		}
		if p.guarded[r.Path].critical {
			continue
		}
		p.guarded[r.Path] = g
		if g.critical {
			p.tree.Walk(r.Path, func(name string, n *rootfs.Node) bool {
				if n.Type == rootfs.Symlink {
					todo = append(todo, name)
				}
				return name == r.Path || !p.guarded[name].critical
			})
		}
	}
}

func (p *Policy) guardSearchPaths(image Image) {
	dirs := image.LibraryDirs
	for _, list := range append(image.Env["PATH"], image.Env["LD_LIBRARY_PATH"]...) {
		dirs = append(dirs, strings.Split(list, ":")...)
	}
	p.searched = p.resolveAll(dirs)
	for dir := range p.searched {
		p.sealed[dir] = refuse("it is on PATH or the library path")
	}
	for _, list := range image.Env["LD_PRELOAD"] {
		for library := range p.resolveAll(strings.Fields(strings.ReplaceAll(list, ":", " "))) {
			p.guarded[library] = loaderGuard
		}
	}
}

// guardOf returns the guard of the nearest guarded tree that holds a path.
func (p *Policy) guardOf(name string) (guard, bool) {
	for {
		if g, found := p.guarded[name]; found {
			return g, true
		}
		if name == "/" {
			return guard{}, false
		}
		parent := path.Dir(name)
		if parent == p.etc {
			if g, found := etcGuard(path.Base(name)); found {
				return g, true
			}
		}
		name = parent
	}
}

func (p *Policy) holdsHashes(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if p.hashes[name] {
			return true
		}
	}
	return false
}

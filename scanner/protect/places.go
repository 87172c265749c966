package protect

import (
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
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
	{regexp.MustCompile(`^((passwd|group|g?shadow|sub[ug]id)[-+]?|(profile|pam|sudo|sudoers|doas|bash|bashrc|[ckz]sh)([._-].*)?|login\..*|` +
		`z(shrc|shenv|profile|login)|kshrc|fish|s?hosts\.equiv|update-motd\.d|authselect|sssd|polkit-1|` +
		`security|securetty|shells|environment|nologin|nsswitch\.conf|skel|ssh|tcb|shinit)$`), accountGuard},
	{regexp.MustCompile(`^((f|in)?cron(tabs?|d)?([._-].*)?|anacrontab|periodic|at\.(allow|deny))$`), cronGuard},
	{regexp.MustCompile(`^ld[.-](so|musl)`), loaderGuard},
	{regexp.MustCompile(`^(init|init\.d|inittab|rc.?\.d|rc\.local|systemd|alternatives|apt|dpkg|apk|dnf|yum|yum\.repos\.d|rpm)$`), serviceGuard},
}

// New finds the protected places of a tree. It follows the tree's links, so that a place is protected under every name.
// env holds NAME=VALUE pairs, of which each value of PATH, LD_LIBRARY_PATH, LD_PRELOAD and PGDATA counts.
// libraryDirs are those that the loader's config adds.
func New(tree *rootfs.Tree, env []string, libraryDirs ...string) *Guards {
	g := &Guards{
		tree: tree, etc: tree.Resolve("/etc").Path,
		guarded: map[string]guard{}, sealed: map[string]*Refusal{}, hashes: map[string]bool{},
	}
	values := map[string][]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = append(values[name], value)
	}
	g.clusters = g.resolveAll(values["PGDATA"])
	g.guardSystem()
	g.guardSearchPaths(values, libraryDirs)
	for _, name := range pathkind.Frame.Dirs() {
		g.sealed[tree.Resolve(name).Path] = refuseTree("it is a system directory, in which any file could then be replaced")
	}
	return g
}

func (g *Guards) resolveAll(names []string) map[string]bool {
	resolved := map[string]bool{}
	for _, name := range names {
		if path.IsAbs(name) {
			resolved[g.tree.Resolve(name).Path] = true
		}
	}
	return resolved
}

func (g *Guards) guardSystem() {
	if etc := g.tree.Lookup(g.etc); etc != nil {
		for _, name := range etc.Names() {
			if why, found := etcGuard(name); found {
				g.guard(path.Join(g.etc, name), why)
			}
		}
	}
	g.guard("/var/spool/cron", cronGuard)
	for name := range strings.FieldsSeq("/var/lib/dpkg /var/lib/rpm") {
		g.guard(name, serviceGuard)
	}
	for _, name := range pathkind.Programs.Dirs() {
		g.guard(name, programsGuard)
	}
	for name := range strings.FieldsSeq("shadow shadow- gshadow gshadow- security/opasswd tcb sudoers sudoers.d doas.conf doas.d") {
		g.hashes[g.tree.Resolve("/etc/"+name).Path] = true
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
func (g *Guards) guard(top string, why guard) {
	for todo := []string{top}; len(todo) > 0; todo = todo[1:] {
		r := g.tree.Resolve(todo[0])
		onTheWay := refuse("it leads to " + top + ", which could then be replaced")
		for _, step := range r.Searched {
			g.sealed[step.Path] = onTheWay
		}
		for dir := r.Path; dir != "/"; {
			dir = path.Dir(dir)
			g.sealed[dir] = onTheWay
		}
		if g.guarded[r.Path].critical {
			continue
		}
		g.guarded[r.Path] = why
		if why.critical {
			g.tree.Walk(r.Path, func(name string, n *rootfs.Node) bool {
				if n.Type == rootfs.Symlink {
					todo = append(todo, name)
				}
				return name == r.Path || !g.guarded[name].critical
			})
		}
	}
}

func (g *Guards) guardSearchPaths(env map[string][]string, dirs []string) {
	for _, list := range append(env["PATH"], env["LD_LIBRARY_PATH"]...) {
		dirs = append(dirs, strings.Split(list, ":")...)
	}
	g.searched = g.resolveAll(dirs)
	for dir := range g.searched {
		g.sealed[dir] = refuse("it is on PATH or the library path")
	}
	for _, list := range env["LD_PRELOAD"] {
		for library := range g.resolveAll(strings.Fields(strings.ReplaceAll(list, ":", " "))) {
			g.guarded[library] = loaderGuard
		}
	}
}

// guardOf returns the guard of the nearest guarded tree that holds a path.
func (g *Guards) guardOf(name string) (guard, bool) {
	for {
		if why, found := g.guarded[name]; found {
			return why, true
		}
		if name == "/" {
			return guard{}, false
		}
		parent := path.Dir(name)
		if parent == g.etc {
			if why, found := etcGuard(path.Base(name)); found {
				return why, true
			}
		}
		name = parent
	}
}

func (g *Guards) holdsHashes(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if g.hashes[name] {
			return true
		}
	}
	return false
}

package policy

import (
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// Kind says what a path is for, as far as its name and mode tell.
type Kind int

// The kinds, from the most harmless to make writable.
const (
	Data Kind = iota
	Config
	Code
)

var (
	codeSuffixes = set(".sh .bash .py .pyc .pyi .pyx .pyd .pth .rb .pl .pm .php .phar .inc .js .mjs .cjs .jsx .ts .tsx .node .wasm .lua .tcl .r .jl " +
		".jar .war .ear .class .jsp .groovy .so .dll .exe .beam .ex .exs .go .cgi .html .htm .css .erb .twig .vue")
	configSuffixes = set(".conf .cfg .cnf .config .ini .toml .yaml .yml .json .xml .properties .env .policy .hcl .htaccess " +
		".tmpl .tpl .template .j2 .sql .pem .crt .key")
	codeDirs = set("bin sbin lib lib64 libs libexec src app node_modules site-packages dist-packages vendor venv .venv __pycache__ " +
		"plugins modules extensions scripts hooks .git webapps public static html htdocs www templates themes")
	configDirs = set("etc conf config configs configuration settings certs ssl")
	stateDirs  = set("data log logs cache caches tmp temp run pids state storage uploads sessions spool work var db instance output backups")
	cacheDirs  = set("cache caches tmp temp work")
	// toolCaches are where package managers keep their downloads in a home.
	toolCaches = set(".npm .yarn .pnpm-store .node-gyp .m2 .gradle .ivy2 .sbt .nuget .composer")

	libraryTree   = regexp.MustCompile(`/(lib|lib64|node_modules|site-packages|dist-packages|vendor|gems|\.?venv|pkg/mod)/`)
	statePlace    = regexp.MustCompile(`^(/var/(lib|log|cache|spool|opt)|/run)/[^/]+`)
	pidOrLogName  = regexp.MustCompile(`(^|[._-])(pid|log)$|\.(err|out)$`)
	exclusiveName = regexp.MustCompile(`(^|[._-])(sock|socket|lock|lck|fifo|ctl)$|^\.s\.PGSQL`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

func plainName(name string) string {
	return strings.ToLower(strings.TrimPrefix(path.Base(name), "."))
}

// KindOf classes one file or directory by itself.
func KindOf(name string, n *rootfs.Node) Kind {
	base := strings.ToLower(path.Base(name))
	suffix := path.Ext(base)
	switch {
	case n.Type == rootfs.Dir && (codeDirs[base] || n.Child("__init__.py") != nil):
		return Code
	case n.Type == rootfs.Dir && (configDirs[base] || suffix == ".d" || strings.HasPrefix(name, "/etc/")):
		return Config
	case n.Type != rootfs.File:
		return Data
	case codeSuffixes[suffix] || (n.Mode&0o111 != 0 || strings.Contains(base, ".so.")) && !IsPidOrLog(name):
		return Code
	case configSuffixes[suffix] || strings.HasSuffix(base, "rc") || strings.HasSuffix(base, "config") || strings.HasPrefix(name, "/etc/"):
		return Config
	}
	return Data
}

// InLibrary reports whether a path lies below a directory of installed code. A name such as db or cache means nothing there.
func InLibrary(name string) bool {
	return libraryTree.MatchString(strings.TrimPrefix(name, "/var/lib"))
}

// IsState reports whether a directory is a customary place for what a program writes.
func (p *Policy) IsState(name string) bool {
	return stateDirs[plainName(name)] || p.volumes[name] || statePlace.FindString(name) == name
}

// IsCache reports whether a directory holds what the program generates, which may well look like code.
func IsCache(name string) bool {
	return cacheDirs[plainName(name)] || toolCaches[path.Base(name)] || strings.HasPrefix(name, "/var/cache/")
}

// IsPidOrLog reports whether an empty file in that place does no harm to the program that writes it.
func IsPidOrLog(name string) bool {
	return !IsExclusive(name) && (pidOrLogName.MatchString(path.Base(name)) || path.Dir(name) == "/var/log")
}

// IsExclusive reports whether a path is a socket or lock, which its program must make itself.
func IsExclusive(name string) bool {
	return exclusiveName.MatchString(path.Base(name))
}

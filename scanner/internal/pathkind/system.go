package pathkind

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// Scope says whose a directory is.
type Scope int

// The scopes. All but the first belong to the whole system.
const (
	// Application is any directory that the file system hierarchy does not define.
	Application Scope = iota
	// Temp is open to every account.
	Temp
	// Runtime takes every program's pid files and sockets.
	Runtime
	// Shared holds a directory for each program.
	Shared
	// Logins holds what a login or a service's start runs.
	Logins
	// Frame is the system's skeleton, in which nothing may be replaced.
	Frame
	// Programs holds the system's programs and libraries.
	Programs
)

var scopes = map[Scope][]string{
	Temp:    strings.Fields("/tmp /var/tmp"),
	Runtime: strings.Fields("/run /var/run"),
	Shared: strings.Fields("/dev /media /mnt /opt /srv /run/lock /usr/src /usr/local/src /usr/local/var " +
		"/var/backups /var/cache /var/db /var/local /var/lock /var/log /var/mail /var/opt"),
	Logins: strings.Fields("/home /root /etc/default /etc/sysconfig /usr/local/etc"),
	Frame:  strings.Fields("/ /boot /etc /usr /usr/local /usr/share /usr/local/share /var /var/lib /var/spool"),
}

var scopeOf = map[string]Scope{}

func init() {
	for _, prefix := range []string{"/", "/usr", "/usr/local"} {
		for name := range strings.FieldsSeq("bin sbin lib lib32 lib64 libx32 libexec") {
			scopes[Programs] = append(scopes[Programs], path.Join(prefix, name))
		}
	}
	for scope, dirs := range scopes {
		for _, dir := range dirs {
			scopeOf[dir] = scope
		}
	}
}

// Dirs returns the directories of a scope.
func (s Scope) Dirs() []string { return slices.Clone(scopes[s]) }

// ScopeOf returns the scope of a directory, by its name.
func ScopeOf(dir string) Scope { return scopeOf[dir] }

// IsShared reports whether a directory belongs to the whole system rather than to one application.
func IsShared(dir string) bool { return ScopeOf(dir) != Application }

// Enclosing returns the nearest directory of a scope that is or holds a path, or "".
func (s Scope) Enclosing(name string) string {
	for ; len(name) > 1; name = path.Dir(name) {
		if ScopeOf(name) == s {
			return name
		}
	}
	return ""
}

// InSystem reports whether a path lies among the system's programs and settings.
func InSystem(name string) bool {
	return Programs.Enclosing(name) != "" || OfPlace(path.Join(name, "any")) == Config || rootfs.Within(name, "/usr/share")
}

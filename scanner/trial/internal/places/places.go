// Package places knows what paths are conventionally for, and so what a failure to write them means.
package places

import (
	"path"
	"regexp"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
)

var (
	programs = regexp.MustCompile(`^(/usr(/local)?)?/(s?bin|lib|lib64|libexec)(/|$)`)
	optional = regexp.MustCompile(`/(__pycache__|hsperfdata_[^/]*|\.?fontconfig|\.pytest_cache|v8-compile-cache[^/]*|node-compile-cache|\.oracle_jre_usage)(/|$)|` +
		`(\.py[co]|_history|/\.(lesshst|viminfo|rnd|wget-hsts|uuid)|/\.(java|attach)_pid\d+|/ld\.so\.cache|/aux-cache)$`)
	fleeting = regexp.MustCompile(`/(\.?cache|te?mp|run|locks?|logs?|\.config|\.local|\.npm)(/|$)|\.(pid|lock|log|sock|socket)$`)
	lasting  = regexp.MustCompile(`^/var/(lib|db|spool|mail)/|/(data|db|storage|uploads?|state)(/|$)|\.(db|sqlite3?|rdb|aof|mdb|wal)$`)
)

// System reports whether a path is among the system's programs and settings, which only root's steps tend to change.
func System(name string) bool {
	return programs.MatchString(name) || rootfs.Within(name, "/etc") || rootfs.Within(name, "/root") || rootfs.Within(name, "/usr/share")
}

// Optional reports whether programs write a path if they can and do as well without it.
func Optional(name string) bool { return optional.MatchString(name) }

// Fleeting reports whether a path holds what can be lost: a cache, a log, a pid.
func Fleeting(name string) bool { return Optional(name) || fleeting.MatchString(name) }

// Lasting reports whether a path holds data that should outlive the container, given the image's VOLUMEs.
func Lasting(name string, volumes []string) bool {
	inVolume := slices.ContainsFunc(volumes, func(volume string) bool { return rootfs.Within(name, path.Join("/", volume)) })
	return !Fleeting(name) && (inVolume || lasting.MatchString(name))
}

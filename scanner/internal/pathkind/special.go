package pathkind

import (
	"path"
	"regexp"
	"strings"
)

const (
	ownerOnlyName = `^(\.erlang\.cookie|\.?pgpass(\.conf)?|[._]netrc|jmx.*\.password|.*key-?file|mongo.*\.key|replica.*\.key)$`
	sshKeyName    = `^(id_(rsa|dsa|ecdsa|ed25519).*|ssh_host_.*_key)$`
)

var (
	ownerOnly = regexp.MustCompile(`(?i)` + ownerOnlyName)
	sshKey    = regexp.MustCompile(sshKeyName)
	sshPublic = regexp.MustCompile(`^(.*\.pub|known_hosts.*|authorized_keys2?|config)$`)
	loginFile = regexp.MustCompile(`^\.(profile|bashrc|bash_(profile|login|logout|aliases)|z(shrc|shenv|profile|login)|[ck]shrc|login|[rs]hosts|k5login|pam_environment)$`)
	optional  = regexp.MustCompile(`/(__pycache__|hsperfdata_[^/]*|\.?fontconfig|\.pytest_cache|v8-compile-cache[^/]*|node-compile-cache|\.oracle_jre_usage)(/|$)|` +
		`(\.py[co]|_history|/\.(lesshst|viminfo|rnd|wget-hsts|uuid)|/\.(java|attach)_pid\d+|/ld\.so\.cache|/aux-cache)$`)
	packageData     = regexp.MustCompile(`/((site|dist)-packages|node_modules)/[^/]+/(.+/)?[^/]+\.(json|txt|db|sqlite3?|log|lock|pickle)$`)
	packageMetadata = regexp.MustCompile(`/package\.json$|\.(dist|egg)-info/`)
	library         = regexp.MustCompile(`/(lib|lib64|node_modules|site-packages|dist-packages|vendor|gems|\.?venv|pkg/mod)/`)
)

// IsSecret reports whether a file holds a secret as a whole, by its name or that of its directory.
func IsSecret(name string) bool {
	dir, kind := path.Dir(name), OfFile(name)
	if path.Base(dir) == ".ssh" {
		return IsSSHKey(name)
	}
	return name != "/etc/passwd" && (kind == Secret || kind != Code && OfDir(dir) == Secret)
}

// IsOwnerOnly reports whether a file is a secret that its program refuses once the group has any access.
func IsOwnerOnly(name string) bool { return ownerOnly.MatchString(path.Base(name)) }

// IsSSHKey reports whether a file is a private key of ssh.
func IsSSHKey(name string) bool {
	base := path.Base(name)
	return !sshPublic.MatchString(base) && (sshKey.MatchString(base) || path.Base(path.Dir(name)) == ".ssh")
}

// IsLoginFile reports whether a shell or a login reads a file of that name in a home.
func IsLoginFile(name string) bool { return loginFile.MatchString(path.Base(name)) }

// IsOptional reports whether programs write a path if they can, and do as well without it.
func IsOptional(name string) bool { return optional.MatchString(name) }

// InLibrary reports whether a path lies below a directory of installed code. A name such as db or cache means nothing there.
func InLibrary(name string) bool { return library.MatchString(strings.TrimPrefix(name, "/var/lib")) }

// IsPackageData reports whether a file of an installed package holds data, and tells no loader what to run.
func IsPackageData(name string) bool {
	return packageData.MatchString(name) && !packageMetadata.MatchString(name)
}

package needs

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/signs"
	"github.com/uidready/uidready/scanner/internal/secrets"
)

// Applications lie near the top of the tree, as /usr/src/app/server.js does.
const (
	maxSourceDepth = 4
	maxConfigDepth = 6
)

var (
	configExtensions = strings.Fields(".conf .cnf .cfg .config .ini .properties .yml .yaml .toml .options .load .sh .envsh .bash .template")
	configNames      = strings.Fields("Caddyfile Corefile package.json appsettings.json appsettings.Production.json Procfile " +
		"server.xml context.xml run type up")
	sourceExtensions = strings.Fields(".py .js .mjs .cjs .ts .rb .ru .pl .psgi .php")
	// bulkyParts mark trees with many files of which a start reads few.
	bulkyParts = strings.Fields("/node_modules/ /site-packages/ /dist-packages/ /vendor/ /gems/ /.git/ /test/ /tests/ /examples/ " +
		"/doc/ /var/lib/dpkg/ /usr/include/ /usr/share/perl /usr/share/nodejs/ /usr/lib/python /usr/local/lib/python /usr/lib/git-core/ " +
		"/etc/ssl/ /etc/pki/ /etc/apt/ /etc/pam.d/ /etc/security/ /etc/fonts/ /etc/X11/ /etc/skel/ /mods-available/")
	secretExtensions = strings.Fields(".key .pem .p12 .pfx .jks .keystore .gpg .kdbx .keytab .htpasswd .netrc .pgpass .cookie .secret")
)

// isLikelyText reports whether a file looks like a config file, a sourced script or an entry script.
func isLikelyText(name string, e *rootfs.Entry) bool {
	base, extension, depth := path.Base(name), path.Ext(name), strings.Count(name, "/")
	var likely bool
	switch {
	case name == "/etc/passwd" || name == "/etc/group" || strings.HasPrefix(name, "/etc/apache2/mods-available/"):
		return true
	case slices.Contains(configExtensions, extension) || slices.Contains(configNames, base):
		likely = depth <= maxConfigDepth
	case slices.Contains(sourceExtensions, extension):
		likely = depth <= maxSourceDepth && !strings.HasPrefix(name, "/usr/share/") && !strings.HasPrefix(name, "/usr/lib/")
	case strings.HasPrefix(name, "/etc/") || strings.HasPrefix(name, "/usr/local/etc/"):
		// A private file with no telling name is more often a secret than a setting.
		likely = e.Mode&0o004 != 0
	default:
		likely = signs.IsPackageHint(name)
	}
	return likely && !isBulky(name) && !isSecretFile(name)
}

// isLikelyProgram reports whether a file could be started.
func isLikelyProgram(name string, e *rootfs.Entry) bool {
	base := path.Base(name)
	isLibrary := strings.Contains(base, ".so") && !strings.HasPrefix(base, "ld-")
	return e.Mode&0o111 != 0 && !isLibrary && (!isBulky(name) || strings.Contains(name, "/bin/"))
}

func isBulky(name string) bool {
	return slices.ContainsFunc(bulkyParts, func(part string) bool { return strings.Contains(name, part) })
}

// isSecretFile reports whether a file is a secret as a whole, rather than holding one in some line.
func isSecretFile(name string) bool {
	base, extension := path.Base(name), path.Ext(name)
	if name == "/etc/passwd" || extension == ".sh" || slices.Contains(sourceExtensions, extension) {
		return false
	}
	return slices.Contains(secretExtensions, extension) || strings.Contains(base, "shadow") || strings.HasPrefix(base, "id_") ||
		strings.Contains(name, "/secrets/") || strings.Contains(name, "/private/") || base == "key" || base == "keyfile" ||
		extension != ".conf" && extension != ".load" && secrets.IsName(strings.TrimSuffix(base, extension))
}

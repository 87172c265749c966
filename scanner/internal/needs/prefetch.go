package needs

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/buildpack"
	"github.com/uidready/uidready/scanner/internal/needs/heuristics"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// Applications lie near the top of the tree, as /usr/src/app/server.js does.
const (
	maxSourceDepth = 4
	maxConfigDepth = 6
)

var (
	// configNames are read by a start, although no extension that is foreseen says so.
	configNames = strings.Fields("Caddyfile Corefile package.json appsettings.json appsettings.Production.json Procfile " +
		"server.xml context.xml run type up")
	// dataExtensions are those of config files that are more often bulk data.
	dataExtensions = strings.Fields(".json .xml .sql .crt .pub")
	// bulkyParts mark trees with many files of which a start reads few.
	bulkyParts = strings.Fields("/node_modules/ /site-packages/ /dist-packages/ /vendor/ /gems/ /.git/ /test/ /tests/ /examples/ " +
		"/doc/ /var/lib/dpkg/ /usr/include/ /usr/share/perl /usr/share/nodejs/ /usr/lib/python /usr/local/lib/python /usr/lib/git-core/ " +
		"/etc/ssl/ /etc/pki/ /etc/apt/ /etc/pam.d/ /etc/security/ /etc/fonts/ /etc/X11/ /etc/skel/ /mods-available/")
)

// isLikelyText reports whether a file looks like a config file, a sourced script or an entry script.
func isLikelyText(name string, e *rootfs.Entry) bool {
	base, extension, depth := path.Base(name), path.Ext(name), strings.Count(name, "/")
	var likely bool
	switch {
	case name == platform.PasswdFile || name == platform.GroupFile || strings.HasPrefix(name, "/etc/apache2/mods-available/"):
		return true
	case pathkind.OfExtension(name) == pathkind.Config && !slices.Contains(dataExtensions, extension), strings.HasSuffix(extension, "sh"), slices.Contains(configNames, base):
		likely = depth <= maxConfigDepth
	case pathkind.IsScript(name):
		likely = depth <= maxSourceDepth && !strings.HasPrefix(name, "/usr/share/") && !strings.HasPrefix(name, "/usr/lib/")
	case strings.HasPrefix(name, "/etc/") || strings.HasPrefix(name, "/usr/local/etc/"):
		// A private file with no telling name is more often a secret than a setting.
		likely = e.Mode&0o004 != 0
	default:
		likely = heuristics.IsPackageHint(name) || buildpack.IsLaunchFile(name)
	}
	return likely && !isBulky(name) && !pathkind.IsSecret(name)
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

package protect

import (
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

var (
	beatsConfig   = regexp.MustCompile(`beat(\.reference)?\.ya?ml$|beat/(modules|inputs|monitors)\.d/[^/]+$|/apm-server\.yml$`)
	logrotatePath = regexp.MustCompile(`/logrotate(\.d(/|$)|[^/]*\.conf$)`)
	crontabName   = regexp.MustCompile(`^crontabs?$|\.cron(tab)?$`)
)

// strictAboutGroup refuses the paths whose programs accept no change to the group's access.
func (g *Guards) strictAboutGroup(name string, n *rootfs.Node) *Refusal {
	if g.inCluster(name) {
		return refuseTree("PostgreSQL must own its data directory and refuses a loose mode; set PGDATA to a subdirectory that does not exist yet")
	}
	if n != nil && n.Type != rootfs.File {
		return nil
	}
	switch {
	case pathkind.IsOwnerOnly(name):
		return refuse("its program refuses the file once the group has any access; make or copy it at start")
	case n != nil && pathkind.IsSSHKey(name):
		return refuse("it is an ssh private key, which ssh refuses once the group can read it; mount it as a secret")
	}
	return nil
}

// strictAboutWrite refuses the paths that the group may read but must not write.
func (g *Guards) strictAboutWrite(name string, n *rootfs.Node) *Refusal {
	base := path.Base(name)
	isDir := n.IsDir()
	switch {
	case strings.Contains(name+"/", "/.ssh/") || strings.HasPrefix(base, "authorized_keys") || base == "sshd_config" || base == "ssh_config":
		return refuseTree("ssh refuses files that the group may write")
	case isDir && g.tree.Resolve(name+"/.ssh/authorized_keys").Node != nil:
		return refuse("sshd ignores authorized_keys in a home that the group may write")
	case pathkind.IsLoginFile(name):
		return refuse("it is a login file")
	case beatsConfig.MatchString(name):
		return refuse("Beats refuse a config that the group may write")
	case logrotatePath.MatchString(name):
		return refuseTree("logrotate ignores a config that the group may write")
	case crontabName.MatchString(base):
		return refuseTree(cronGuard.reason)
	}
	return nil
}

func (g *Guards) inCluster(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if dir := g.tree.Lookup(name); g.clusters[name] || dir != nil && dir.Child("PG_VERSION") != nil {
			return true
		}
	}
	return false
}

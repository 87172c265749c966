package rules

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// sharedDirs belong to the system, not to one application. What is missing in one is made in advance instead of opening it.
var sharedDirs = strings.Fields(`/ /bin /sbin /lib /lib64 /dev /etc /home /media /mnt /opt /root /run /run/lock /srv /tmp
	/usr /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/src /usr/local /usr/local/bin /usr/local/sbin
	/usr/local/lib /usr/local/etc /usr/local/share /usr/local/var /var /var/cache /var/lib /var/local /var/lock /var/log
	/var/opt /var/run /var/spool /var/tmp /var/db /var/backups`)

func isShared(dir string) bool { return slices.Contains(sharedDirs, dir) }

func isTemp(dir string) bool { return dir == "/tmp" || dir == "/var/tmp" }

// holdsFiles reports whether a directory has files of its own, which whoever may write it could replace.
func holdsFiles(dir *rootfs.Node) bool {
	return slices.ContainsFunc(dir.Names(), func(name string) bool {
		child := dir.Child(name)
		return child.Type != rootfs.Dir && child.Size > 0
	})
}

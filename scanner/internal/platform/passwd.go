package platform

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// PasswdGap is a reason why the UID has no passwd entry. It completes "because …".
type PasswdGap string

// The reasons.
const (
	PasswdMissing      PasswdGap = "/etc/passwd is missing, and CRI-O adds a line only to an existing file"
	PasswdEmpty        PasswdGap = "/etc/passwd is empty, and CRI-O adds a line only to a file with content"
	PasswdWritable     PasswdGap = "/etc/passwd is writable, and CRI-O then leaves it alone"
	PasswdUnterminated PasswdGap = "/etc/passwd lacks a final newline, so CRI-O's line fuses with the last one"
	PasswdMounted      PasswdGap = "the pod mounts a volume over /etc/passwd"
	PasswdNeverAdded   PasswdGap = "containerd adds none"
)

// setPasswd decides the UID's passwd entry and, from that, a HOME that nobody set.
func (c *Container) setPasswd(t traits) {
	account := c.Accounts.ByUID(c.Identity.UID)
	if !c.HomeIsSet {
		c.Env["HOME"] = account.Home
	}
	if c.Login = account.Name; c.Login != "" {
		return
	}
	file := c.Tree.Resolve(PasswdFile)
	if c.NoLoginBecause = c.passwdGap(t, file.Node); c.NoLoginBecause != "" && c.NoLoginBecause != PasswdUnterminated {
		return
	}
	uid := c.Identity.UID
	c.InjectedPasswd = fmt.Sprintf("%s%d:x:%d:0:%d user:%s:/sbin/nologin\n", c.Accounts.passwd, uid, uid, uid, c.Env["HOME"])
	injected := *file.Node.Entry
	injected.Kept = []byte(c.InjectedPasswd)
	c.Tree.Put(file.Path, &injected, file.Node.Layer)
	if c.NoLoginBecause == "" {
		c.Login = fmt.Sprint(uid)
	}
}

func (c *Container) passwdGap(t traits, file *rootfs.Node) PasswdGap {
	covers := func(m report.Mount) bool { return rootfs.Within(PasswdFile, path.Join("/", m.Path)) }
	switch {
	case slices.ContainsFunc(c.Pod.Mounts, covers):
		return PasswdMounted
	case !t.crio:
		return PasswdNeverAdded
	case file == nil || file.Type != rootfs.File:
		return PasswdMissing
	case file.Size == 0:
		return PasswdEmpty
	case file.Mode&0o022 != 0, file.UID == c.Identity.UID && file.Mode&0o200 != 0:
		return PasswdWritable
	case !bytes.HasSuffix(c.Accounts.passwd, []byte("\n")):
		return PasswdUnterminated
	}
	return ""
}

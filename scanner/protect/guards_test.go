package protect_test

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/protect"
)

func file(name string, mode uint32) rootfs.Entry { return rootfs.Entry{Name: name, Mode: mode} }
func dir(name string) rootfs.Entry               { return rootfs.Entry{Name: name, Type: rootfs.Dir, Mode: 0o755} }
func link(name, target string) rootfs.Entry {
	return rootfs.Entry{Name: name, Type: rootfs.Symlink, Link: target}
}

const tool = "/usr/lib/python3/site-packages/tool"

func guardedTree() (*rootfs.Tree, *protect.Guards) {
	tree, _ := rootfs.Merge([][]rootfs.Entry{{
		file("/a/plain", 0o644), file("/a/suid", 0o4755), file("/a/id_rsa", 0o600), file("/a/.ssh/deploy", 0o600),
		{Name: "/a/disk", Type: rootfs.BlockDevice}, {Name: "/a/acl", Xattrs: map[string]string{"system.posix_acl_access": "x"}},
		file("/path/run", 0o755), file("/path/libx.so.1", 0o644), file("/path/notes", 0o644),
		file("/cluster/PG_VERSION", 0o600), file("/login/.ssh/authorized_keys", 0o600), file("/etc/shadow", 0o600), file("/etc/passwd", 0o644),
		link("/etc/cron.d/job", "/hop/job"), link("/hop/job", "/jobs/job"), file("/jobs/job", 0o644),
		link("/etc/cron.d/later", "/unmade/deep/job"), link("/etc/cron.d/data", "/opt/node_modules/m/job.json"),
		file(tool+"/state.json", 0o644), file(tool+"/run.json", 0o755), dir(tool + "/dir.json"),
	}}, rootfs.Containerd)
	return tree, protect.New(tree, []string{"PATH=/path", "LD_PRELOAD=/a/hook.so", "PGDATA=/pg"}, "/libs")
}

func TestEachGuardGivesItsReason(t *testing.T) {
	tree, guards := guardedTree()
	for reason, names := range map[string][]string{
		"":                        {"/a/plain", "/a/new", "/path/notes", tool + "/state.json", tool + "/new.db"},
		"the root directory":      {"/"},
		"not a valid path":        {"/a/\x00", "/" + strings.Repeat("a", 256), strings.Repeat("/a", 2048)},
		"deletes a file":          {"/a/.wh.plain"},
		"runtime mounts":          {"/proc/a", "/sys/a", "/dev/a"},
		"password hashes":         {"/etc/shadow", "/etc/sudoers.d/a"},
		"a device":                {"/a/disk"},
		"setuid":                  {"/a/suid"},
		"an ACL":                  {"/a/acl"},
		"PostgreSQL":              {"/pg", "/pg/base", "/cluster/base"},
		"group has any access":    {"/a/.pgpass"},
		"ssh private key":         {"/a/id_rsa", "/a/.ssh/deploy"},
		"ssh refuses files":       {"/a/.ssh/config", "/a/authorized_keys", "/a/sshd_config"},
		"sshd ignores":            {"/login"},
		"a login file":            {"/a/.bashrc"},
		"Beats":                   {"/a/filebeat.yml"},
		"logrotate":               {"/a/logrotate.d/a"},
		"cron runs":               {"/a/crontab", "/var/spool/cron/a", "/jobs/job", "/opt/node_modules/m/job.json", "/etc/cron.hourly/a"},
		"leads to /etc/cron.d":    {"/hop", "/jobs", "/unmade/deep"},
		"root runs":               {"/var/lib/dpkg/status"},
		"every program loads":     {"/a/hook.so"},
		"programs or libraries":   {"/usr/bin/a", tool + "/a.py", tool + "/package.json", tool + "/run.json", tool + "/dir.json"},
		"on PATH":                 {"/path", "/libs"},
		"library on the search":   {"/path/run", "/path/libx.so.1"},
		"any file could then be ": {"/usr/share", "/boot"},
	} {
		for _, name := range names {
			refusal := guards.NeededWrite(name, tree.Lookup(name))
			if (refusal == nil) != (reason == "") || refusal != nil && !strings.Contains(refusal.Reason, reason) {
				t.Errorf("%.40q: got %v, want %q", name, refusal, reason)
			}
		}
	}
}

func TestWhatMayNotGetAnotherOwner(t *testing.T) {
	tree, guards := guardedTree()
	for name, want := range map[string]bool{"/a/plain": true, "/path": true, "/etc/passwd": false, "/jobs": false, "/login": false} {
		if got := guards.Handover(name, tree.Lookup(name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

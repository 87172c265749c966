package protect_test

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/protect"
)

func TestNamesInEtc(t *testing.T) {
	tree, _ := rootfs.Merge([][]rootfs.Entry{{{Name: "/etc", Type: rootfs.Dir, Mode: 0o755}}}, rootfs.Containerd)
	guards := protect.New(tree, nil)
	for closed, names := range map[bool]string{
		true: "passwd- profile profile.d/a pam.d/su sudoers sudoers.d/a sudo_logsrvd.conf bash.bashrc bashrc bash_completion.d/a zsh/zshrc zprofile " +
			"csh.login login.defs hosts.equiv shosts.equiv update-motd.d/a crontab crontabs/root cron.d/a cron.allow incron.d/a ld.so.preload",
		false: "profiler/a.conf pampas/a.conf sudoku.conf cronicle/a.json bashtop/a nginx/nginx.conf",
	} {
		for name := range strings.FieldsSeq(names) {
			if refusal := guards.Write("/etc/"+name, nil); (refusal != nil) != closed {
				t.Errorf("/etc/%s: refusal %v, want one: %t", name, refusal, closed)
			}
		}
	}
}

package plan_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/report"
)

const (
	passwd = "root:x:0:0::/root:/bin/sh\napp:x:1500:1500::/home/app:/bin/sh\nweb:x:33:33::/var/www:/bin/false\n" +
		"sync:x:4:65534::/bin:/bin/sync\nnobody:x:65534:65534::/nonexistent:/bin/false\n"
	group = "root:x:0:\nadm:x:4:\nweb:x:33:\nteam:x:50:app,web\napp:x:1500:\n"
)

var contents = map[string]string{"/etc/passwd": passwd, "/etc/group": group, "/etc/ld.so.conf": "/opt/libs\n"}

const system = `
	/etc/ 755 0:0
	/etc/passwd 644 0:0
	/etc/group 644 0:0
	/etc/shadow 640 0:42
	/etc/cron.d/ 755 0:0
	/usr/ 755 0:0
	/usr/bin/ 755 0:0
	/usr/bin/sh 755 0:0
	/usr/bin/gosu 755 0:0
	/usr/lib/ 755 0:0
	/bin -> usr/bin
	/home/ 755 0:0
	/root/ 700 0:0
	/run/ 755 0:0
	/var/ 755 0:0
	/var/lib/ 755 0:0
	/var/log/ 755 0:0
`

// image is a tree written one path to a line: "PATH MODE UID:GID [SIZE]", "LINK -> TARGET" or "NAME = FILE".
type image struct {
	user    string
	env     []string
	paths   string
	volumes []string
	pods    []report.Pod
	workDir string
	// script may name an account to switch to.
	script string
}

func (img image) tree() *rootfs.Tree {
	var entries []rootfs.Entry
	for line := range strings.Lines(system + img.paths) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		e := rootfs.Entry{Name: words[0], Index: int32(len(entries)), Size: 10, Kept: []byte(cmp.Or(contents[words[0]], "\x7fELF"))}
		switch words[1] {
		case "->":
			e.Type, e.Link, e.Mode = rootfs.Symlink, words[2], 0o777
		case "=":
			for _, target := range entries {
				if target.Name == words[2] {
					e.Type, e.Link, e.Mode, e.UID, e.GID = rootfs.HardLink, words[2], target.Mode, target.UID, target.GID
				}
			}
		default:
			_, _ = fmt.Sscanf(strings.Join(words[1:], " "), "%o %d:%d %d", &e.Mode, &e.UID, &e.GID, &e.Size) // the size is optional
			if strings.HasSuffix(e.Name, "/") {
				e.Type = rootfs.Dir
			}
		}
		entries = append(entries, e)
	}
	tree, _ := rootfs.Merge([][]rootfs.Entry{entries}, rootfs.Containerd)
	return tree
}

func (img image) planOver(tree *rootfs.Tree, history *plan.History) *plan.Plan {
	config := layers.Config{User: img.user, Env: img.env, Volumes: img.volumes, WorkingDir: img.workDir, Cmd: []string{"/usr/bin/sh", "-c", img.script}}
	p := plan.New(&layers.Snapshot{Image: &layers.Image{}, Tree: tree, Config: config}, append(img.pods, report.Pod{}), nil, history)
	if err := p.Guard(context.Background()); err != nil {
		panic(err)
	}
	return p
}

func (img image) plan() *plan.Plan { return img.planOver(img.tree(), plan.NewHistory()) }

func finding(severity report.Severity, remedies ...report.Remedy) report.Finding {
	return report.Finding{Rule: "rule", Severity: severity, Remedies: remedies}
}

func settle(p *plan.Plan, findings ...report.Finding) {
	for range 20 {
		if !p.Advance(findings) {
			return
		}
	}
	panic(fmt.Sprintf("the remedies never settle: %s\n%v", listing(p), findings))
}

// listing spells the edits as image.paths does, without sizes.
func listing(p *plan.Plan) string {
	var lines []string
	for _, edit := range p.Edits() {
		switch n := edit.After; {
		case n == nil:
			lines = append(lines, edit.Path+" removed")
		case n.Type == rootfs.Symlink:
			lines = append(lines, edit.Path+" -> "+n.Link)
		case n.Type == rootfs.Dir:
			lines = append(lines, fmt.Sprintf("%s/ %o %d:%d", edit.Path, n.Mode, n.UID, n.GID))
		default:
			lines = append(lines, fmt.Sprintf("%s %o %d:%d", edit.Path, n.Mode, n.UID, n.GID))
		}
	}
	for _, setting := range p.Settings() {
		lines = append(lines, setting.Name+"="+setting.After)
	}
	return strings.Join(lines, "; ")
}

func check(t *testing.T, p *plan.Plan, want, note string) {
	t.Helper()
	if got := listing(p); got != want {
		t.Errorf("changes:\n got %s\nwant %s", got, want)
	}
	if notes := strings.Join(p.Notes(), "\n"); !strings.Contains(notes, note) {
		t.Errorf("no note says %q:\n%s", note, notes)
	}
}

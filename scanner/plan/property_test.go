package plan_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/report"
)

// These restate the safety rules apart from the policy, so that the two cannot share a mistake.
var (
	neverWritable = regexp.MustCompile(`^/(etc|usr|var|var/lib|etc/(passwd|group|shadow|ld\.so\.preload|(cron\.d|sudoers\.d)(/.*)?)|usr/(bin|lib)(/.*)?)$`)
	identities    = map[string]rootfs.Identity{
		"app": {UID: 1500, Groups: []uint32{1500, 50}}, "web": {UID: 33, Groups: []uint32{33, 50}}, "1001": {UID: 1001, Groups: []uint32{0}},
	}
	stranger = rootfs.Identity{UID: 1000680000, Groups: []uint32{0}}
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomPath(r *rand.Rand) string {
	name := pick(r, "/a", "/a", "/a", "/data", "/etc", "/usr/lib", "/bin", "/var/lib", "/run", "/tmp", "/home/app", "/etc/cron.d", "/etc/sudoers.d")
	for range r.IntN(3) {
		name += "/" + pick(r, "b", "b", "cache", "x.log", "x.py", "passwd", "shadow", "ld.so.preload", "..", ".wh.b")
	}
	return name
}

// randomImage has links of both kinds that lead anywhere, and the account that it runs as or switches to.
func randomImage(r *rand.Rand) (image, rootfs.Identity) {
	account := pick(r, "app", "web", "1001")
	img := image{user: account}
	if account != "1001" && r.IntN(2) == 0 {
		img = image{script: "exec gosu " + account + " server"}
	}
	files := []string{"/etc/passwd", "/etc/shadow", "/usr/bin/sh"}
	for range 14 {
		name := path.Clean(randomPath(r))
		if strings.Contains(system+img.paths, name+" ") || strings.Contains(system+img.paths, name+"/") || strings.Contains(name, ".wh.") {
			continue
		}
		meta := fmt.Sprintf("%o %d:%d", r.IntN(0o1000)|pick(r, 0, 0, 0, 0, 0o1000, 0o2000, 0o4000), pick(r, 0, 0, 33, 1500), pick(r, 0, 4, 33, 50, 1500))
		switch r.IntN(6) {
		case 0:
			img.paths += name + " -> " + randomPath(r) + "\n"
		case 1:
			img.paths += name + " = " + pick(r, files...) + "\n"
		case 2, 3:
			img.paths += name + " " + meta + "\n"
			files = append(files, name)
		default:
			img.paths += name + "/ " + meta + "\n"
		}
	}
	return img, identities[account]
}

// randomRequests returns what a hostile image might ask for, as a function that can be applied twice.
func randomRequests(r *rand.Rand) func(*plan.Plan) {
	declared := []string{randomPath(r), randomPath(r)}
	var findings []report.Finding
	for range 8 {
		findings = append(findings, finding(pick(r, report.Error, report.Warning), report.Remedy{
			Kind: pick(r, report.Grant, report.Grant, report.Grant, report.CreateDir, report.CreateFile, report.RestoreTemp, report.SetHome),
			Path: randomPath(r), Access: pick(r, "r", "rx", "rw", "rwx"), Recursive: r.IntN(2) == 0,
		}))
	}
	return func(p *plan.Plan) {
		for _, name := range declared {
			p.Writable(name)
		}
		settle(p, findings...)
	}
}

func TestNoRequestBreaksTheSafetyRules(t *testing.T) {
	changed := 0
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 1))
		img, account := randomImage(r)
		before := img.tree()
		p := img.planOver(before, plan.NewHistory())
		randomRequests(r)(p)
		changed += len(p.Edits())
		if problem := violation(before, p.Tree, account); problem != "" {
			t.Fatalf("seed %d: %s\nuser %q, script %q, image:\n%schanges: %s", seed, problem, img.user, img.script, img.paths, listing(p))
		}
	}
	if changed < 1500 {
		t.Errorf("only %d changes were made, which proves little", changed)
	}
}

func violation(before, after *rootfs.Tree, account rootfs.Identity) (problem string) {
	inodes := map[*rootfs.Entry]*rootfs.Entry{}
	before.Walk("/", func(name string, old *rootfs.Node) bool {
		now := after.Lookup(name)
		switch {
		case now == nil || now.Type != old.Type || now.Link != old.Link || now.Size != old.Size:
			problem = name + " was removed or replaced"
		case old.Type == rootfs.File && inodes[old.Entry] != nil && inodes[old.Entry] != now.Entry:
			problem = name + " was split from its hard link"
		case !account.Access(now.Entry).Has(account.Access(old.Entry)):
			problem = name + " was taken from the image's account"
		case !stranger.Access(now.Entry).Has(stranger.Access(old.Entry)):
			problem = name + " was taken from group 0"
		case old.Type == rootfs.File && old.Mode&0o6000 != 0 && now.Entry != old.Entry:
			problem = name + " is setuid or setgid, and changed"
		case name != "/tmp" && (now.Mode&0o6007 != old.Mode&0o6007 || old.Mode&^now.Mode&rootfs.Sticky != 0):
			problem = name + " has new bits for others"
		default:
			inodes[old.Entry] = now.Entry
		}
		return problem == ""
	})
	after.Walk("/", func(name string, now *rootfs.Node) bool {
		switch {
		case strings.Contains(name, "/.wh."):
			problem = name + " would be a whiteout"
		case before.Lookup(name) == nil && now.Type != rootfs.Symlink && now.Mode&0o002 != 0 && name != "/tmp" && name != "/var/tmp":
			problem = name + " is new and world-writable"
		case neverWritable.MatchString(name) && now.Type != rootfs.Symlink && gained(before, after, name).Has(rootfs.Write):
			problem = name + " became writable"
		case rootfs.Within(name, "/etc/cron.d") && now.Type == rootfs.Symlink && gained(before, after, after.Resolve(name).Path).Has(rootfs.Write):
			problem = "the target of " + name + " became writable"
		}
		return problem == ""
	})
	if gained(before, after, "/etc/shadow") != 0 {
		problem = "/etc/shadow was opened"
	}
	return problem
}

func gained(before, after *rootfs.Tree, name string) rootfs.Access {
	access := func(n *rootfs.Node) rootfs.Access {
		if n == nil {
			return 0
		}
		return stranger.Access(n.Entry)
	}
	return access(after.Lookup(name)) &^ access(before.Lookup(name))
}

func TestWritableTwiceChangesNothingMore(t *testing.T) {
	for seed := range uint64(700) {
		r := rand.New(rand.NewPCG(seed, 2))
		img, _ := randomImage(r)
		name := randomPath(r)
		first := img.plan()
		first.Writable(name)
		second := img.planOver(first.Tree, plan.NewHistory())
		second.Writable(name)
		if again := listing(second); again != "" {
			t.Fatalf("seed %d: --writable %s on\n%sgave %s\nand then %s", seed, name, img.paths, listing(first), again)
		}
	}
}

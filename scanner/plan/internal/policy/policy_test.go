package policy

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/protect"
)

const packageData = "/usr/local/lib/node_modules/m/state.json"

// example has a file or directory for each rule. A name that ends in a slash is a closed directory.
func example(homes ...string) *Policy {
	var entries []rootfs.Entry
	contents := map[string]Secret{"/a/pem": PEMKey, "/a/ssh": SSHKey, "/a/closed": Password, "/a/postgres/tls": PEMKey}
	for i, name := range strings.Fields("/a/pem /a/ssh /a/closed /a/postgres/tls /a/plain /a/secrets/ /a/orm/__init__.py /etc/a/plain /opt/ " + packageData) {
		entries = append(entries, rootfs.Entry{Name: name, Index: int32(i), Mode: 0o640, Size: 1})
		if strings.HasSuffix(name, "/") {
			entries[i].Type, entries[i].Mode = rootfs.Dir, 0o700
		}
	}
	tree, _ := rootfs.Merge([][]rootfs.Entry{entries}, rootfs.Containerd)
	image := Image{Homes: homes, Secrets: map[rootfs.Location]Secret{}}
	for name, content := range contents {
		image.Secrets[tree.Lookup(name).Location()] = content
	}
	return New(tree, protect.New(tree, nil), image)
}

func TestWhatAGuessMayNotOpen(t *testing.T) {
	p := example()
	for _, test := range []struct {
		rule         func(string, *rootfs.Node, Intent) *Refusal
		name, reason string
	}{
		{p.Write, packageData, "programs or libraries"},
		{p.Read, "/opt", "shares this directory"},
		{p.Read, "/a/secrets", "may hold a secret"},
		{p.Read, "/a/pem", "may hold a secret"},
		{p.Read, "/a/closed", "may hold a secret"},
	} {
		n := p.tree.Lookup(test.name)
		if refusal := test.rule(test.name, n, Guessed); refusal == nil || !strings.Contains(refusal.Reason, test.reason) {
			t.Errorf("%s, guessed: got %v, want %q", test.name, refusal, test.reason)
		}
		if refusal := test.rule(test.name, n, Known); refusal != nil {
			t.Errorf("%s, known: %s", test.name, refusal.Reason)
		}
	}
}

func TestKeysThatTheirProgramsCheckStayClosed(t *testing.T) {
	p := example()
	for _, name := range []string{"/a/ssh", "/a/postgres/tls"} {
		if p.Read(name, p.tree.Lookup(name), Declared) == nil {
			t.Errorf("%s may be opened", name)
		}
	}
}

func TestKindGoesByContentAndPlace(t *testing.T) {
	p := example()
	for name, want := range map[string]Kind{"/a/plain": Data, "/a/orm": Code, "/etc/a/plain": Config} {
		if got := KindOf(name, p.tree.Lookup(name)); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestAHomeMustFitAPasswdLine(t *testing.T) {
	if p := example("/b", "/b:c"); !p.IsHome("/b") || p.IsHome("/b:c") {
		t.Errorf("the homes are %v", p.homes)
	}
}

func TestRegroupTakesAccessFromNoAccountThatRuns(t *testing.T) {
	own := platform.User{Identity: rootfs.Identity{UID: 10, Groups: []uint32{50}}}
	twin := platform.User{Identity: rootfs.Identity{UID: 11, Groups: []uint32{50}}}
	owner := platform.User{Identity: rootfs.Identity{UID: 12}}
	for name, test := range map[string]struct {
		others      []platform.User
		mayHandOver bool
		refused     bool
	}{
		"the one member becomes the owner": {mayHandOver: true},
		"no handover is allowed":           {refused: true},
		"two members run":                  {[]platform.User{twin}, true, true},
		"the owner runs too":               {[]platform.User{owner}, true, true},
	} {
		users := Users{Own: own, running: append(test.others, own)}
		move, refusal := users.Regroup(&rootfs.Entry{UID: 12, GID: 50, Mode: 0o740}, rootfs.Read, test.mayHandOver)
		if (refusal != nil) != test.refused {
			t.Errorf("%s: the refusal is %v", name, refusal)
		}
		if refusal == nil && (move.Entry.UID != 10 || move.Entry.Mode != 0o540) {
			t.Errorf("%s: got %d, %o; root must still be able to execute it", name, move.Entry.UID, move.Entry.Mode)
		}
	}
}

package rootfs

import (
	"encoding/binary"
	"testing"
)

func TestResolve(t *testing.T) {
	tree, _ := Merge(parseLayers("a/ a/b/ a/f up>../../a deep>/a/b loop>loop gone>a/new"), ContainersStorage)
	for _, c := range []struct {
		name, path    string
		found, broken bool
	}{
		{"/up/f", "/a/f", true, false},
		{"/deep/../f", "/a/f", true, false},
		{"/gone", "/a/new", false, false},
		{"/a/f/x", "/a/f/x", false, true},
		{"/loop", "/loop", false, true},
	} {
		if r := tree.Resolve(c.name); r.Path != c.path || (r.Node != nil) != c.found || r.Broken != c.broken {
			t.Errorf("%s: got %+v", c.name, r)
		}
	}
}

func TestAccess(t *testing.T) {
	id := Identity{UID: 1000, Groups: []uint32{0}}
	// One record: the user 1000 may read and write.
	acl := string(binary.LittleEndian.AppendUint32([]byte{2, 0, 0, 0, aclUser, 0, 6, 0}, 1000))
	for want, e := range map[string]*Entry{
		"---": {UID: 1000, Mode: 0o077},
		"--x": {Mode: 0o717},
		"r-x": {GID: 5, Mode: 0o775},
		"r--": {GID: 5, Mode: 0o750, Xattrs: map[string]string{aclXattr: acl}},
	} {
		if got := id.Access(e).String(); got != want {
			t.Errorf("%+v: got %s, want %s", e, got, want)
		}
	}
	tree, _ := Merge(parseLayers("shut/:700 shut/f:666 open/ open/f:666 via>shut/../open/f"), ContainersStorage)
	for name, want := range map[string]string{"/open/f": "rw-", "/shut/f": "---", "/via": "---"} {
		if got := tree.Access(id, name).String(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	sticky := &Entry{Type: Dir, Mode: 0o1777}
	if id.MayUnlink(sticky, &Entry{}) || !id.MayUnlink(sticky, &Entry{UID: 1000}) {
		t.Error("the sticky bit is not applied")
	}
}

func TestCloneLeavesTheOriginal(t *testing.T) {
	tree, _ := Merge(parseLayers("a/ a/x a/y"), ContainersStorage)
	clone := tree.Clone()
	clone.Put("/a", &Entry{Type: Dir, Mode: 0o770}, 1)
	clone.Put("/b/z", &Entry{Mode: 0o644}, 1)
	clone.Remove("/a/x")
	if spell(tree) != "a/ a/x a/y" || spell(clone) != "a/:770 a/y b/ b/z" {
		t.Errorf("the original is %q and the clone %q", spell(tree), spell(clone))
	}
}

//go:build services && linux

package layers

import (
	"archive/tar"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

var stackCount = flag.Int("stacks", 40, "how many random layer stacks to compare with podman")

// Each stack is either refused by both podman and us, or gives the same tree.
func TestRandomStacksMatchPodman(t *testing.T) { services.EachPodman(t, testRandomStacks) }

func testRandomStacks(t *testing.T) {
	storage := services.ShortTempDir(t)
	t.Cleanup(func() { _ = unix.Unmount(filepath.Join(storage, "root", "overlay"), unix.MNT_DETACH) })
	podman := []string{"--root", storage + "/root", "--runroot", storage + "/run", "--tmpdir", storage + "/tmp", "--storage-driver", "overlay"}
	tried, mounted := 0, 0
	for seed := range *stackCount {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			if tried++; compareWithPodman(t, podman, randomStack(uint64(seed))) {
				mounted++
			}
		})
	}
	t.Logf("%d of %d stacks could be mounted", mounted, tried)
	if mounted < tried/2 {
		t.Error("too few trees were compared")
	}
}

func compareWithPodman(t *testing.T, podman []string, stack []testimages.Layer) (mounted bool) {
	var blobs [][]byte
	for i, layer := range stack {
		blobs = append(blobs, gzippedTar(t, layer.Entries...))
		for _, e := range layer.Entries {
			defer func() {
				if t.Failed() {
					t.Logf("layer %d: %c %s %04o -> %s", i, e.Header.Typeflag, e.Header.Name, e.Header.Mode, e.Header.Linkname)
				}
			}()
		}
	}
	ours := mustSnapshot(t, new(countingStore).image(newIndexer("", 0, nil), blobs...))
	refused := slices.ContainsFunc(ours.Problems, func(p rootfs.Problem) bool { return p.Fatal })

	// podman names the image after the layout's path, which must then be in lower case.
	layout := t.TempDir()
	if err := (testimages.Image{Layers: stack}).WriteLayout(filepath.Join(layout, "stack"), "latest"); err != nil {
		t.Fatal(err)
	}
	var complaint strings.Builder
	pull := exec.Command("podman", append(podman, "pull", "--quiet", "oci:stack:latest")...)
	pull.Dir, pull.Stderr = layout, &complaint
	out, err := pull.Output()
	if strings.Contains(complaint.String(), "invalid cross-device link") {
		t.Skip("podman 5 alone refuses a hard link behind a link that climbs above the root")
	}
	if refused != (err != nil) {
		t.Fatalf("we found %v; podman said %v %s", ours.Problems, err, &complaint)
	}
	if refused {
		return false
	}
	id := strings.TrimSpace(string(out))
	root := services.Run(t, "podman", append(podman, "image", "mount", id)...)
	defer services.Run(t, "podman", append(podman, "image", "unmount", id)...)

	got, want := describeSnapshot(t, ours), describeMount(t, root)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			t.Errorf("%s\n  ours:   %+v\n  podman: %+v", name, got[name], want[name])
		}
	}
	return true
}

// pathFacts is what is compared of a path.
type pathFacts struct {
	Mode, UID, GID uint32 // Mode has the type bits too
	// Content is that of a file, or the target of a link.
	Content, Xattrs string
	// FirstName is the first path that has the same inode.
	FirstName string
}

var typeBits = map[rootfs.Type]uint32{
	rootfs.File: unix.S_IFREG, rootfs.Dir: unix.S_IFDIR, rootfs.Symlink: unix.S_IFLNK,
	rootfs.FIFO: unix.S_IFIFO, rootfs.CharDevice: unix.S_IFCHR,
}

func describeSnapshot(t *testing.T, s *Snapshot) map[string]pathFacts {
	facts, firstNames := map[string]pathFacts{}, map[*rootfs.Entry]string{}
	s.Tree.Walk("/", func(name string, n *rootfs.Node) bool {
		if firstNames[n.Entry] == "" || n.Type == rootfs.Dir {
			firstNames[n.Entry] = name
		}
		f := pathFacts{typeBits[n.Type] | n.Mode, n.UID, n.GID, n.Link, fmt.Sprintf("%q", n.Xattrs), firstNames[n.Entry]}
		if n.Type == rootfs.File {
			content, err := s.Content(t.Context(), n)
			if err != nil {
				t.Fatal(err)
			}
			f.Content = string(content)
		}
		facts[name] = f
		return true
	})
	return facts
}

func describeMount(t *testing.T, root string) map[string]pathFacts {
	facts, firstNames := map[string]pathFacts{}, map[[2]uint64]string{}
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		var stat unix.Stat_t
		if err == nil {
			err = unix.Lstat(file, &stat)
		}
		if errors.Is(err, unix.ENOENT) {
			return nil // overlayfs lists a whiteout in a directory that only one layer has.
		}
		name, inode := path.Join("/", strings.TrimPrefix(file, root)), [2]uint64{stat.Dev, stat.Ino}
		if firstNames[inode] == "" || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			firstNames[inode] = name
		}
		f := pathFacts{stat.Mode, stat.Uid, stat.Gid, "", fmt.Sprintf("%q", readXattrs(file)), firstNames[inode]}
		switch stat.Mode & unix.S_IFMT {
		case unix.S_IFLNK:
			f.Content, err = os.Readlink(file)
		case unix.S_IFREG:
			var content []byte
			content, err = os.ReadFile(file)
			f.Content = string(content)
		}
		facts[name] = f
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return facts
}

func readXattrs(file string) map[string]string {
	xattrs, value := map[string]string{}, make([]byte, 256)
	for _, name := range []string{"user.a", "user.b", rootfs.CapabilityXattr} {
		if n, err := unix.Lgetxattr(file, name, value); err == nil {
			xattrs[name] = string(value[:n])
		}
	}
	return xattrs
}

// randomStack draws from few names, so that layers collide often. Every fourth stack is careless, and may be invalid.
func randomStack(seed uint64) []testimages.Layer {
	rng := rand.New(rand.NewPCG(seed, 0))
	stack := make([]testimages.Layer, 2+rng.IntN(4))
	for i := range stack {
		layer := layerDraft{Rand: rng, taken: map[string]byte{}, careless: seed%4 == 3}
		for range 4 + rng.IntN(20) {
			layer.add()
		}
		stack[i].Entries = layer.entries
	}
	return stack
}

type layerDraft struct {
	*rand.Rand
	careless bool
	entries  []testimages.Entry
	// taken holds the type of each path so far, and 0 for an implied directory.
	taken map[string]byte
	// linkable holds what a hard link can name, and aliases the links to directories.
	linkable []string
	aliases  [][2]string
}

func (d *layerDraft) path() string {
	name := ""
	for range 1 + d.IntN(3) {
		name = path.Join(name, string(rune('a'+d.IntN(3))))
	}
	return name
}

func (d *layerDraft) add() {
	place := d.path()
	name := place
	if len(d.aliases) > 0 && d.IntN(3) == 0 {
		alias := d.aliases[d.IntN(len(d.aliases))]
		name, place = path.Join(alias[0], place), path.Join(alias[1], place)
	}
	e, aliased := d.entry(name)
	kind := e.Header.Typeflag
	if path.Base(e.Header.Name) == ".wh..wh..opq" {
		place += "/.wh..wh..opq"
	}
	if !d.fits(place, kind) && (!d.careless || d.IntN(12) > 0) {
		return
	}
	for dir := path.Dir(place); dir != "."; dir = path.Dir(dir) {
		d.taken[dir] += 0
	}
	d.taken[place] = kind
	if aliased != "" {
		d.aliases = append(d.aliases, [2]string{name, aliased})
	}
	if kind != tar.TypeDir && !strings.Contains(e.Header.Name, ".wh.") && (kind != tar.TypeChar || e.Header.Devmajor != 0) {
		d.linkable = append(d.linkable, name)
	}
	e.Header.Name = []string{"", "", "./", "/", "../", "a/../"}[d.IntN(6)] + e.Header.Name
	d.entries = append(d.entries, e.Owned(d.IntN(3)*500, d.IntN(3)*500))
}

func (d *layerDraft) fits(place string, kind byte) bool {
	for dir := path.Dir(place); dir != "."; dir = path.Dir(dir) {
		if d.taken[dir] != 0 && d.taken[dir] != tar.TypeDir {
			return false
		}
	}
	old, isTaken := d.taken[place]
	return !isTaken || old == 0 && kind == tar.TypeDir
}

// entry also returns the directory that it links to, if any.
func (d *layerDraft) entry(name string) (e testimages.Entry, aliased string) {
	mode := int64(d.IntN(0o10000))
	switch kind := d.IntN(20); {
	case kind < 6:
		return d.withXattrs(testimages.Dir(name, mode)), ""
	case kind < 9:
		target := d.path()
		if old, isTaken := d.taken[target]; isTaken && (old == 0 || old == tar.TypeDir) {
			aliased = target
		}
		prefix := []string{"/", strings.Repeat("../", strings.Count(name, "/")+d.IntN(2))}[d.IntN(2)]
		if len(d.aliases) > 0 && aliased != "" {
			prefix = "/" // The name may lie behind a link itself, and so at another depth.
		}
		return testimages.Symlink(name, prefix+target).WithMode(mode), aliased
	case kind < 11 && len(d.linkable) > 0:
		return testimages.HardLink(name, d.linkable[d.IntN(len(d.linkable))]).WithMode(mode), ""
	case kind < 13:
		return testimages.Whiteout(name), ""
	case kind < 14:
		return testimages.Opaque(name), ""
	case kind < 15:
		e = testimages.File(name, mode, "")
		e.Header.Typeflag, e.Header.Devmajor = []byte{tar.TypeFifo, tar.TypeChar}[d.IntN(2)], int64(d.IntN(2))
		return e, ""
	}
	e = d.withXattrs(testimages.File(name, mode, fmt.Sprint(d.Int())))
	if d.IntN(3) == 0 {
		e = e.WithCapability(testimages.NetBindService, true)
	}
	return e, ""
}

func (d *layerDraft) withXattrs(e testimages.Entry) testimages.Entry {
	if d.IntN(3) == 0 {
		return e.WithXattr([]string{"user.a", "user.b"}[d.IntN(2)], fmt.Sprint(d.IntN(100)))
	}
	return e
}

package rootfs

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// parseLayers reads layers parted by "|". An entry is "dir/", "file", "symlink>target" or "hardlink=target", then perhaps ":mode".
func parseLayers(text string) [][]Entry {
	var layers [][]Entry
	for layer := range strings.SplitSeq(text, "|") {
		var entries []Entry
		for word := range strings.FieldsSeq(layer) {
			word, octal, _ := strings.Cut(word, ":")
			e := Entry{Name: word, Mode: 0o644, Index: int32(len(entries))}
			if name, target, ok := strings.Cut(word, ">"); ok {
				e.Type, e.Name, e.Link = Symlink, name, target
			} else if name, target, ok := strings.Cut(word, "="); ok {
				e.Type, e.Name, e.Link = HardLink, name, target
			} else if strings.HasSuffix(word, "/") {
				e.Type, e.Mode = Dir, 0o755
			}
			if mode, err := strconv.ParseUint(octal, 8, 12); err == nil {
				e.Mode = uint32(mode)
			}
			entries = append(entries, e)
		}
		layers = append(layers, entries)
	}
	return layers
}

// spell is the reverse of parseLayers for a tree.
func spell(tree *Tree) string {
	var words []string
	tree.Walk("/", func(name string, n *Node) bool {
		word, usual := name[1:], uint32(0o644)
		switch n.Type {
		case Dir:
			word, usual = word+"/", 0o755
		case Symlink:
			word, usual = word+">"+n.Link, 0o777
		}
		if n.Mode != usual {
			word += fmt.Sprintf(":%o", n.Mode)
		}
		words = append(words, word)
		return true
	})
	return strings.Join(words[1:], " ")
}

var mergeCases = []struct {
	name, layers, want string
	// containerd is set where its tree differs.
	containerd, problem string
}{
	{name: "directory over directory", layers: "a/:700 a/x | a/:770 a/y", want: "a/:770 a/x a/y"},
	{name: "directory, file, directory", layers: "a/ a/x | a | a/ a/y", want: "a/ a/y"},
	{name: "whiteout", layers: "a/ a/x b | .wh.a", want: "b"},
	{name: "whiteout of nothing below", layers: "a | b/ b/c/ b/c/.wh.x", want: "a b/ b/c/"},
	{name: "whiteout below a whiteout", layers: "a/ a/x | .wh.a a/.wh.x", want: ""},
	{name: "opaque after its siblings", layers: "a/ a/x | a/ a/y a/.wh..wh..opq", want: "a/ a/y"},
	{name: "opaque hides deep", layers: "a/ a/b/ a/b/x | a/ a/.wh..wh..opq a/b/", want: "a/ a/b/"},
	{name: "opaque root", layers: "a | .wh..wh..opq b", want: "a b"},
	{name: "implied parent", layers: "tmp/:1777 | tmp/x", want: "tmp/ tmp/x", containerd: "tmp/:1777 tmp/x"},
	{name: "parent listed late", layers: "a/x a/:700", want: "a/:700 a/x"},
	{name: "implied below setgid", layers: "a/:2775 a/b/x", want: "a/:2775 a/b/:2755 a/b/x", containerd: "a/:2775 a/b/ a/b/x"},
	{name: "lower link as parent", layers: "usr/ usr/sh bin>usr | bin/x", want: "bin/ bin/x usr/ usr/sh"},
	{name: "own link as parent", layers: "usr/ bin>../../usr bin/d/x", want: "bin>../../usr usr/ usr/d/ usr/d/x"},
	{name: "hard link sets the inode's mode", layers: "a b=a:600", want: "a:600 b:600"},
	{name: "hard link outlives its target", layers: "a:600 b=./a:600 | a", want: "a b:600"},
	{name: "dots stop at the root", layers: "../../a ./b /c d/../e ..f", want: "..f a b c e"},
	{name: "removed then added", layers: "a/ a/x | .wh.a a/ a/y", want: "a/ a/x a/y", problem: "removed and added"},
	{name: "added then removed", layers: "a .wh.a", want: "a", problem: "fatal: removes a name"},
	{name: "repeated path", layers: "a ./a:600", want: "a:600", problem: "fatal: is listed twice"},
	{name: "repeated hard link", layers: "a b=a b=a", want: "a b", problem: "fatal: is listed twice"},
	{name: "hard link to a lower layer", layers: "a | b=a", want: "a", problem: "fatal: is a hard link"},
	{name: "file as parent", layers: "a a/x", want: "a", problem: "fatal: lies below something"},
	{name: "link loop as parent", layers: "a>b b>a a/x", want: "a>b b>a", problem: "fatal: lies below a link"},
	{name: "directory lost in its layer", layers: "a/b/ a", want: "a", problem: "fatal: is a directory that a later entry"},
	{name: "bare whiteout", layers: ".wh.", problem: "fatal: is a whiteout of nothing"},
	{name: "long name", layers: strings.Repeat("n", 256), problem: "fatal: has a name longer"},
}

func spellProblems(problems []Problem) string {
	var text string
	for _, p := range problems {
		if p.Fatal {
			text += "fatal: "
		}
		text += p.Message + "\n"
	}
	return text
}

func TestMerge(t *testing.T) {
	for _, c := range mergeCases {
		t.Run(c.name, func(t *testing.T) {
			tree, problems := Merge(parseLayers(c.layers), ContainersStorage)
			if got := spell(tree); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if got := spellProblems(problems); !strings.Contains(got, c.problem) || (got == "") != (c.problem == "") {
				t.Errorf("got problems %q, want %q", got, c.problem)
			}
			if c.containerd != "" {
				c.want = c.containerd
			}
			if tree, _ = Merge(parseLayers(c.layers), Containerd); spell(tree) != c.want {
				t.Errorf("containerd: got %q, want %q", spell(tree), c.want)
			}
		})
	}
}

func TestContainerdAcceptsRepeatedPaths(t *testing.T) {
	if _, problems := Merge(parseLayers("a a"), Containerd); problems != nil {
		t.Error(problems)
	}
}

func TestNodesRememberWhereTheyCameFrom(t *testing.T) {
	layers := parseLayers("a/ a/x a/y | a/ a/y a/z=a/y")
	layers[1][1].Xattrs = map[string]string{CapabilityXattr: "bind", "user.note": "kept"}
	if same, _ := Merge(layers, ContainersStorage); len(same.Lookup("/a/z").Xattrs) != 2 {
		t.Error("a link with the same owner lost the capability")
	}
	layers[1][2].UID = 5
	tree, _ := Merge(layers, ContainersStorage)
	x, y, z := tree.Lookup("/a/x"), tree.Lookup("/a/y"), tree.Lookup("/a/z")
	if x.Layer != 0 || z.Layer != 1 || z.Index != 1 || z.Entry != y.Entry {
		t.Errorf("x is from layer %d, z from entry %d of layer %d", x.Layer, z.Index, z.Layer)
	}
	if !reflect.DeepEqual(z.Xattrs, map[string]string{"user.note": "kept"}) || len(layers[1][1].Xattrs) != 2 {
		t.Errorf("the link has xattrs %v, and the layer %v", z.Xattrs, layers[1][1].Xattrs)
	}
}

func TestLargeDirectoryInAnyOrder(t *testing.T) {
	var lower, upper strings.Builder
	want := []string{"d/"}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(3000) {
		name := fmt.Sprintf("d/%04d", i)
		fmt.Fprintf(&lower, " %s/x %s/:700", name, name)
		switch i % 3 {
		case 0:
			fmt.Fprintf(&upper, " d/.wh.%04d", i)
		case 1:
			fmt.Fprintf(&upper, " %s", name)
			want = append(want, name)
		default:
			want = append(want, name+"/:700", name+"/x")
		}
	}
	slices.Sort(want)
	if tree, problems := Merge(parseLayers(lower.String()+"|"+upper.String()), ContainersStorage); spell(tree) != strings.Join(want, " ") || problems != nil {
		t.Errorf("got %.300s, %v", spell(tree), problems)
	}
}

func TestLinksCannotMakeTheMergeExpensive(t *testing.T) {
	deep := strings.Repeat("d/", 1500)
	var slow strings.Builder
	slow.WriteString("d/ l>" + strings.Repeat("d/../", 800) + "d")
	for i := range 1000 {
		fmt.Fprintf(&slow, " l/%d/x", i)
	}
	for want, layer := range map[string]string{tooLong: deep + " l>" + deep + " l/" + deep, tooManyLinks: slow.String()} {
		if _, problems := Merge(parseLayers(layer), ContainersStorage); !strings.Contains(spellProblems(problems), "fatal: "+want) {
			t.Errorf("got %q, want %q", spellProblems(problems), want)
		}
	}
}

func FuzzMerge(f *testing.F) {
	for _, c := range mergeCases {
		f.Add(c.layers, c.containerd != "")
	}
	f.Fuzz(func(t *testing.T, text string, containerd bool) {
		extractor := map[bool]Extractor{true: Containerd, false: ContainersStorage}[containerd]
		layers := parseLayers(text)
		tree, _ := Merge(layers, extractor)
		if !reflect.DeepEqual(layers, parseLayers(text)) {
			t.Fatal("the merge changed its input")
		}
		tree.Walk("/", func(name string, n *Node) bool {
			switch {
			case tree.Lookup(name) != n || tree.ResolveParent(name).Node != n:
				t.Fatalf("%q cannot be looked up", name)
			case n.Type == HardLink || isWhiteout(n.Entry) || n.Type != Dir && len(n.Names()) > 0:
				t.Fatalf("%q is left as %+v", name, n.Entry)
			case n.Type == File && layers[n.Layer][n.Index].Type != File:
				t.Fatalf("%q has lost its content", name)
			}
			if end := tree.Resolve(name).Node; end != nil && end.Type == Symlink {
				t.Fatalf("%q resolves to a link", name)
			}
			return true
		})
		// Laying the top layer over itself changes nothing.
		if again, _ := Merge(slices.Concat(layers, layers[len(layers)-1:]), extractor); spell(again) != spell(tree) {
			t.Fatalf("got %q, then %q", spell(tree), spell(again))
		}
	})
}

package imagelist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

func TestParse(t *testing.T) {
	got, err := Parse("# prod\r\n\r\n  a:1  \r\nb:1\t# old\r- \"c:1\"\noci:/my images/#1:d")
	if want := []string{"a:1", "b:1", "c:1", "oci:/my images/#1:d"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	for text, want := range map[string]string{"# none\n": "no image", `["a:1"]`: "is JSON", "---\napiVersion: v1\n": "audit"} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v, want %q", text, err, want)
		}
	}
}

func TestMapping(t *testing.T) {
	mapping, err := ParseMapping([]string{
		"quay.io/shop=mirror.example/shop", "quay.io/shop/db=oci-archive:db.tar", "quay.io/shop/api:1=oci:layout:api",
		"quay.io/shop/job=oci:jobs", "docker.io=hub.example", "redis=mirror.example/redis:7", "ghcr.io/=oci:all:", "localhost=nowhere.example",
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"quay.io/shop/web:1":            "mirror.example/shop/web:1",
		"docker://quay.io/shop/web@x:1": "mirror.example/shop/web@x:1",
		"quay.io/shopping/web:1":        "quay.io/shopping/web:1",
		"quay.io/shop/db:15":            "oci-archive:db.tar",
		"quay.io/shop/api:1":            "oci:layout:api",
		"quay.io/shop/api:1.4":          "mirror.example/shop/api:1.4",
		"quay.io/shop/job:2":            "oci:jobs:2",
		"nginx:1":                       "hub.example/library/nginx:1",
		"bitnami/kafka":                 "hub.example/bitnami/kafka",
		"redis:6":                       "mirror.example/redis:7",
		"docker.io/library/redis:6":     "mirror.example/redis:7",
		"ghcr.io/tool:3":                "oci:all:tool:3",
		"localhost:5000/app":            "localhost:5000/app",
		"oci:layout:web":                "oci:layout:web",
		"docker-daemon:web":             "docker-daemon:web",
		"./web.tar":                     "./web.tar",
	} {
		if got := mapping.Apply(name); got != want {
			t.Errorf("%s maps to %s, want %s", name, got, want)
		}
	}
}

func TestShardsSplitEvenlyAndForGood(t *testing.T) {
	const names, count = 1000, 4
	var sizes [count]int
	for i := range names {
		for index := range count {
			if InShard(fmt.Sprintf("quay.io/shop/app:%d", i), report.Shard{Index: index, Count: count}) {
				sizes[index]++
			}
		}
	}
	// Machines may run different releases, so these figures must never change.
	if want := [count]int{251, 270, 239, 240}; sizes != want {
		t.Errorf("sizes %v, want %v", sizes, want)
	}
}

func FuzzListsAndRules(f *testing.F) {
	f.Add("a:1 # b\n- 'c'\n", "docker.io=oci:dir:", "1/2")
	f.Fuzz(func(t *testing.T, list, rule, shardText string) {
		mapping, _ := ParseMapping([]string{rule})
		names, _ := Parse(list)
		for _, name := range names {
			if name == "" || strings.ContainsAny(name, "\r\n") || mapping.Apply(name) == "" {
				t.Errorf("name %q maps to %q", name, mapping.Apply(name))
			}
		}
		if shard, err := ParseShard(shardText); err == nil && (shard.Index < 0 || shard.Index >= shard.Count) {
			t.Errorf("shard %+v", shard)
		}
	})
}

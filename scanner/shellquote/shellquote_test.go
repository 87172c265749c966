package shellquote

import "testing"

func TestJoin(t *testing.T) {
	for word, want := range map[string]string{
		"quay.io/shop/web:1": "quay.io/shop/web:1",
		"--tls-verify=false": "--tls-verify=false",
		"":                   "''",
		"$(id)":              "'$(id)'",
		"--a;id":             "'--a;id'",
		"it's `id`":          "\"it's \\`id\\`\"",
		"a\n';id;'":          `$'a\n'\'';id;'\'''`,
	} {
		if got := Join("echo", word); got != "echo "+want {
			t.Errorf("%q is spelled %s, want %s", word, got, want)
		}
	}
}

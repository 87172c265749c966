package shorten

import (
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	for names, want := range map[string]string{"": "", "a": "a", "a b": "a, b", "a b c": "a, b and 1 more"} {
		if got := List(strings.Fields(names), 2); got != want {
			t.Errorf("%q gives %q, want %q", names, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{"abc": "abc", "abcd": "abc…", "abé": "ab…"} {
		if got := Text(text, 3); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

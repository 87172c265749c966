package options

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	o := Parse(strings.Fields("a -pm 700 --owner=x b --group y -m755 - -- -c"), "m owner group")
	if !slices.Equal(o.Operands, []string{"a", "b", "-", "-c"}) || !slices.Equal(o.Values("m owner group"), []string{"700", "x", "y", "755"}) {
		t.Errorf("got %+v", o)
	}
	if !o.Has("p") || o.Has("c") || o.Only("p m") || o.Value("m") != "755" {
		t.Errorf("got %+v", o)
	}
}

func TestLeadingLeavesTheCommandAlone(t *testing.T) {
	if o := Leading(strings.Fields("-n 5 app -n 6"), "n"); o.Value("n") != "5" || !slices.Equal(o.After(1), []string{"-n", "6"}) {
		t.Errorf("got %+v", o)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a -pm 700 --owner=x -- -c")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		for _, operand := range Parse(args, "m owner").Operands {
			if !slices.Contains(args, operand) {
				t.Errorf("invented %q", operand)
			}
		}
	})
}

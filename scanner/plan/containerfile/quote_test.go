package containerfile

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
)

func FuzzNamesStayText(f *testing.F) {
	for _, name := range []string{"/a", "/a b", "/a\nRUN evil", "/$(evil)", `/a\`, "/<<EOF", "/\xff", "/a\r", `/"`} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		command := run("touch", name)
		for _, line := range []string{command, backslash.instruction("ENV", "A=", name), backslash.copy("--chmod=644", name, name), comment("see ", name, ".")} {
			if strings.ContainsAny(line, "\r\n") || strings.HasSuffix(line, `\`) {
				t.Fatalf("%q reaches beyond its line", line)
			}
		}
		var words []string
		switch rest := strings.TrimPrefix(command, "RUN "); {
		case rest[0] == '#':
			return
		case json.Unmarshal([]byte(rest), &words) == nil:
		default:
			words, _ = shell.Fields(rest, func(string) string { return "expanded" })
		}
		if !slices.Equal(words, []string{"touch", name}) {
			t.Fatalf("%q runs %q", command, words)
		}
	})
}

func TestValuesAreNotExpanded(t *testing.T) {
	if got, want := backslash.instruction("ENV", "A=", `$B "c" \`), `ENV A="\$B \"c\" \\"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

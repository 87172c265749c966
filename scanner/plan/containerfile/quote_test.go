package containerfile

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func FuzzNamesStayText(f *testing.F) {
	for _, name := range []string{"/a", "/a b", "/a\nRUN evil", "/$(evil)", `/a\`, "/<<EOF", "/\xff", "/a\r", `/"`} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		command := run("touch", name)
		for _, line := range []string{command, instruction("ENV", "A=", name), copyInstruction("--chmod=644", name, name), comment("see ", name, ".")} {
			if strings.ContainsAny(line, "\r\n") || strings.HasSuffix(line, `\`) {
				t.Fatalf("%q reaches beyond its line", line)
			}
		}
		var words []string
		switch rest := strings.TrimPrefix(command, "RUN "); {
		case rest[0] == '#':
			return
		case json.Unmarshal([]byte(rest), &words) == nil:
		case strings.ContainsAny(rest, "$`'\"\\;&|<>()*?#~"):
			t.Fatalf("a shell would interpret %q", command)
		default:
			words = strings.Fields(rest)
		}
		if !slices.Equal(words, []string{"touch", name}) {
			t.Fatalf("%q runs %q", command, words)
		}
	})
}

func TestValuesAreNotExpanded(t *testing.T) {
	if got, want := instruction("ENV", "A=", `$B "c" \`), `ENV A="\$B \"c\" \\"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

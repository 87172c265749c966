package manifest

import (
	"regexp"
	"strings"
)

// quotations are where Helm, kustomize and their parsers quote a value, which may be a password, and what to say instead.
var quotations = []struct {
	pattern *regexp.Regexp
	instead string
}{
	{regexp.MustCompile(`unknown anchor '.*' referenced`), "a value that begins with * names no anchor; put it in quotes"},
	{regexp.MustCompile(`(invalid map key): .*`), "$1; put a value that begins with { in quotes"},
	{regexp.MustCompile(`(- at '[^']*': )'.*?'( does not match pattern| is not valid)`), "${1}the value$2"},
	{regexp.MustCompile(`(?s)(range can't iterate over) .*`), "$1 the value"},
	{regexp.MustCompile(`key (map )?".*" has no value.*`), `a key has no value; write a comma inside a value as \,`},
	{regexp.MustCompile(`(?s)literal sources \[.*`), "a literal is not of the form NAME=VALUE"},
	{regexp.MustCompile("(?s) with config: `.*`:"), ":"},
	{regexp.MustCompile(`(?s)\[patch: ".*"\]`), "the text in the kustomization"},
}

// withoutValues makes a message of theirs fit for a report, as one line.
func withoutValues(message string) string {
	for _, q := range quotations {
		message = q.pattern.ReplaceAllString(message, q.instead)
	}
	return strings.Join(strings.Fields(message), " ")
}

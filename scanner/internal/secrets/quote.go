package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

var (
	// configSources are the parts of an image's config and of a pod that evidence quotes. A file has a line instead.
	configSources = strings.Fields("CMD ENTRYPOINT ENV command args")
	// urlTail is what follows a server's name, or the query of any other URL.
	urlTail = regexp.MustCompile(`(\bhttps?://[^\s/"']+/|://[^\s?"']*\?)[^\s"']+`)
	// quotePart is a path in lower case, or else a word.
	quotePart = regexp.MustCompile(`\B/[a-z0-9_./*-]*[a-z0-9](?:$|[\s"':;,)])|[\pL\d_+-]+`)
	// What stands before the name of a variable, a program or a setting, and what stands after one.
	beforeName = regexp.MustCompile(`(?:\$\{?[#!]?|^\W*|\bexec +)$`)
	afterName  = regexp.MustCompile(`^(?:\(|[\w.]*=[^=\s]|\s+=)`)
	ordinary   = regexp.MustCompile(`^(?:.{0,3}|[\d-]{0,5}|[a-z_+-]{0,24}|--?[A-Za-z-]+)$`)
)

// Quote returns of the text that shows a need only its syntax, names, plain words, small numbers and paths.
// Any other word may be a login. name is the path that is needed.
func Quote(evidence report.Evidence, name string) string {
	if evidence.Line == 0 && !slices.Contains(configSources, evidence.Source) {
		return evidence.Text
	}
	text := urlTail.ReplaceAllString(evidence.Text, "${1}"+Omitted)
	// In a program, unlike in a shell script, a value stands in quotes.
	isProgram := pathkind.IsScript(evidence.Source) && !strings.HasSuffix(evidence.Source, "sh")
	var shown strings.Builder
	done := 0
	for _, at := range quotePart.FindAllStringIndex(text, -1) {
		before, word, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
		switch {
		case word[0] == '/', ordinary.MatchString(word), strings.Contains(name, word):
		case beforeName.MatchString(before), afterName.MatchString(after):
		case isProgram && strings.Count(before, `"`)%2 == 0 && strings.Count(before, "'")%2 == 0:
		default:
			shown.WriteString(text[done:at[0]] + Omitted)
			done = at[1]
		}
	}
	return shown.String() + text[done:]
}

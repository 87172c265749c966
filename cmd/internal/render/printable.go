package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/uidready/uidready/scanner/shellquote"
)

// Printable returns text on one line, with a Go escape for whatever a terminal would obey
// or a reader would not see: controls, direction marks and bytes that are not UTF-8.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case r == utf8.RuneError && size == 1, !unicode.IsGraphic(r):
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	// GitHub's runner obeys this anywhere in a line of a job's log, and "::" at the start of one.
	line := strings.ReplaceAll(out.String(), "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}

// printableLines is Printable for text of ours that may span lines. Callers indent all but the first.
func printableLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return lines
}

// clipped cuts text to at most so many characters.
func clipped(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-1]) + "…"
}

// shellCommand is a printable line from which a shell reads these words.
func shellCommand(words ...string) string { return Printable(shellquote.Join(words...)) }

// Size returns a number of bytes as registries and podman show it.
func Size(bytes int64) string {
	size, unit := float64(bytes), "B"
	for _, larger := range []string{"kB", "MB", "GB", "TB"} {
		if size < 999.95 {
			break
		}
		size, unit = size/1000, larger
	}
	if unit == "B" {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// count returns, for instance, "1 error" or "2 errors".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func shortDigest(digest string) string {
	algorithm, sum, _ := strings.Cut(digest, ":")
	if len(sum) > 12 {
		digest = algorithm + ":" + sum[:12]
	}
	return Printable(digest)
}

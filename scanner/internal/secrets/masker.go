package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	// minLiteral is the length from which a known value is hidden wherever it stands.
	// Hiding every "1" or "yes" would garble a report and protect nothing.
	minLiteral = 4
	// maxPlainWord is the length up to which a value of letters alone may turn up in another word by chance.
	maxPlainWord = 11
)

// Masker hides what Mask hides, and some known values wherever they stand. Its zero value knows none.
type Masker struct {
	values []string
	// derived are what a script may make of the values, and are hidden only where it would put them: after a slash.
	derived []string
	// PublicPrefix, if set, returns the part of a path that is in the image anyway. It stays readable,
	// or a password such as "postgres" would garble every path below /var/lib/postgres and so give itself away.
	PublicPrefix func(path string) string
}

var pathInText = regexp.MustCompile(`/[\w./-]+`)

// NewMasker returns a Masker for values such as those given with --env.
func NewMasker(values ...string) Masker {
	var m Masker
	for _, value := range values {
		// A log shows a value of several lines one line at a time, and a script may pick the password out of a URL.
		for _, part := range append(Within(value), strings.Split(value, "\n")...) {
			part = strings.TrimSpace(part)
			m.values = append(m.values, part)
			m.derived = append(append(m.derived, strings.ToUpper(part), strings.ToLower(part)), strings.Fields(part)...)
		}
	}
	m.values, m.derived = longestFirst(m.values), longestFirst(m.derived)
	return m
}

func longestFirst(values []string) []string {
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < minLiteral })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.Compact(values)
}

// Mask returns text without its secrets.
func (m Masker) Mask(text string) string {
	for _, value := range m.values {
		text = m.hideValue(text, "", value)
	}
	for _, value := range m.derived {
		text = m.hideValue(text, "/", value)
	}
	return Mask(text)
}

// hideValue hides value where it follows lead.
func (m Masker) hideValue(text, lead, value string) string {
	if !strings.Contains(text, value) {
		return text
	}
	public := make([]bool, len(text))
	if m.PublicPrefix != nil {
		for _, at := range pathInText.FindAllStringIndex(text, -1) {
			for i := range len(m.PublicPrefix(text[at[0]:at[1]])) {
				public[at[0]+i] = true
			}
		}
	}
	var out strings.Builder
	for at := 0; at < len(text); {
		end := at + len(value)
		if strings.HasPrefix(text[at:], value) && strings.HasSuffix(text[:at], lead) &&
			(!public[at] || !public[end-1]) && !isChance(text, at, end) {
			out.WriteString(Hidden)
			at = end
		} else {
			out.WriteByte(text[at])
			at++
		}
	}
	return out.String()
}

// isChance spots a plain word inside a longer one, such as the password "mysql" in /run/mysqld.
func isChance(text string, start, end int) bool {
	isLetterAt := func(at int) bool { return at >= 0 && at < len(text) && isLower(text[at]) }
	isPlain := end-start <= maxPlainWord && lengthOf(text[start:end], isLower) == end-start
	return isPlain && (isLetterAt(start-1) || isLetterAt(end))
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

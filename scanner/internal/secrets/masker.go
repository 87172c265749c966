package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// minLiteral is the length from which a known value is hidden wherever it stands.
// Hiding every "1" or "yes" would garble a report and protect nothing.
const minLiteral = 4

// Masker hides what Mask hides, and some known values wherever they stand. Its zero value knows none.
type Masker struct {
	values []string
	// PublicPrefix, if set, returns the part of a path that is in the image anyway. It stays readable,
	// or a password such as "postgres" would garble every path below /var/lib/postgres and so give itself away.
	PublicPrefix func(path string) string
}

var pathInText = regexp.MustCompile(`/[\w./-]+`)

// NewMasker returns a Masker for values such as those given with --env.
func NewMasker(values ...string) Masker {
	var m Masker
	for _, value := range values {
		// A script may pick the password out of a URL.
		value = strings.Join(append(Within(value), value), "\n")
		// A log shows a value of several lines one line at a time.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minLiteral {
				m.values = append(m.values, line)
			}
		}
	}
	slices.SortFunc(m.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return m
}

// Mask returns text without its secrets.
func (m Masker) Mask(text string) string {
	for _, value := range m.values {
		text = m.hideValue(text, value)
	}
	return Mask(text)
}

func (m Masker) hideValue(text, value string) string {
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
		if strings.HasPrefix(text[at:], value) && (!public[at] || !public[at+len(value)-1]) {
			out.WriteString(Hidden)
			at += len(value)
		} else {
			out.WriteByte(text[at])
			at++
		}
	}
	return out.String()
}

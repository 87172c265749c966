package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// minLiteral is the length from which a known value is hidden wherever it stands.
// Hiding every "1" or "yes" would garble a report and protect nothing.
const minLiteral = 4

// Masker hides what Mask hides, and some known values wherever they stand. Its zero value knows none.
type Masker struct {
	values []string
}

// NewMasker returns a Masker for values such as those given with --env.
func NewMasker(values ...string) Masker {
	var m Masker
	for _, value := range values {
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
		text = strings.ReplaceAll(text, value, Hidden)
	}
	return Mask(text)
}

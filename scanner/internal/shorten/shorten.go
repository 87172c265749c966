// Package shorten keeps lists and quotes to the size of a message.
package shorten

import (
	"fmt"
	"strings"
)

// List spells the first names and counts the rest, as in "a, b and 3 more".
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Text cuts text after so many bytes, between two characters, and marks the cut.
func Text(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

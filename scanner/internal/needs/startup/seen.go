package startup

import "github.com/uidready/uidready/scanner/internal/secrets"

// Seen is the text that a start came across. It is for those who quote, and have to know what to hide.
type Seen struct {
	// Files holds the contents that were read, by path.
	Files map[string][]byte
	// Secrets holds the values that scripts gave to secret names.
	Secrets map[string]bool
}

// NoteValue records that a script assigns a value to a variable.
func (r *Run) NoteValue(name, value string) {
	if len(r.seen.Secrets) < maxRecords && secrets.IsSecret(name, value) && Known(value) {
		r.seen.Secrets[value] = true
	}
}

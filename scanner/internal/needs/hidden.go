package needs

import (
	"maps"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// Secrets returns the values that a start read and that no finding may show, even as part of a path.
func Secrets(seen startup.Seen) []string {
	values := slices.Collect(maps.Keys(seen.Secrets))
	for name, content := range seen.Files {
		text := strings.TrimSpace(string(content))
		if !strings.ContainsAny(text, "\n\x00") && !strings.HasPrefix(text, "/") && isKeyFile(name, text) {
			values = append(values, text)
		}
	}
	return values
}

package secrets

import (
	"regexp"
	"strings"
)

var (
	// assignment matches NAME=value and ${NAME:-value}, where the value is a literal.
	assignment = regexp.MustCompile(`(\w+=|\$\{\w+:?[-=])(?:"([^"$` + "`" + `\n]+)|'([^'\n]+)|([^\s"'$;&|(){}` + "`" + `]+))`)
	token      = regexp.MustCompile(`[^\s"'=,;<>(){}\[\]]+`)
	port       = regexp.MustCompile(`^\d{1,5}$`)
	shortWord  = regexp.MustCompile(`^(?:-*[A-Za-z][a-z]{0,6}|[A-Z]{0,7})$`)
	prose      = regexp.MustCompile(`^[-#$]*[A-Za-z][a-z_.-]*:?$|^\$?[A-Z_]+:?$`)
)

// Assigned returns the values that a script assigns, and those that Mask would hide in it. A short word such as "start"
// counts only under a name that hints at a secret, since a log needs such words.
func Assigned(text string) []string {
	values := Within(text)
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		name, value := strings.ToLower(match[1]), match[2]+match[3]+match[4]
		if MayBeSecret(value) && (!shortWord.MatchString(value) || holds(name, stems...)) {
			values = append(values, value)
		}
	}
	return values
}

// Unusual returns the words of a text of any syntax that are no plain word, path or port.
func Unusual(text string) (words []string) {
	for _, word := range token.FindAllString(text, -1) {
		if !prose.MatchString(word) && MayBeSecret(word) {
			words = append(words, word)
		}
	}
	return words
}

// MayBeSecret reports whether a value is anything but a switch, a port or a path.
func MayBeSecret(value string) bool {
	isPath := IsPlainPath("", value) && value == strings.ToLower(value)
	return !isPublic(value) && !port.MatchString(value) && !isPath
}

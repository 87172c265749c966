package secrets

import (
	"regexp"
	"strings"
)

var (
	// assignment matches NAME=value and ${NAME:-value}, where the value is a literal.
	assignment = regexp.MustCompile(`(?:\w=|\$\{\w+:?[-=])(?:"([^"$` + "`" + `\n]+)|'([^'\n]+)|([^\s"'$;&|(){}` + "`" + `]+))`)
	token      = regexp.MustCompile(`[^\s"'=,;<>(){}\[\]]+`)
	port       = regexp.MustCompile(`^\d{1,5}$`)
	prose      = regexp.MustCompile(`^[-#$]*[A-Za-z][a-z_.-]*:?$|^\$?[A-Z_]+:?$`)
)

// Assigned returns the values that a script assigns, whatever their names, and those that Mask would hide in it.
func Assigned(text string) []string {
	values := Within(text)
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		if value := match[1] + match[2] + match[3]; MayBeSecret(value) {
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

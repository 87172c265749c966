// Package secrets finds and hides passwords, tokens and keys in text, because reports get shared
// and the cache outlives the right to read an image.
package secrets

import (
	"regexp"
	"strings"
)

var (
	// Words that say "secret" wherever they stand in a name, and those that do only at its end.
	secretWord = regexp.MustCompile(`password|passwd|passphrase|secret|credential|apikey|privatekey|accesskey|authorization`)
	secretTail = regexp.MustCompile(`(token|_keys?|_pwd|_pw|pass|auth|_salt|_cookie|_pat|_psk|_dsn)$|(^|_)(token|pass|key_base|key_id)_`)
	// Names that tell where a secret lies or how it is handled, and ordinary names that end like a secret one.
	aboutSecret = regexp.MustCompile(`(file|path|dir|directory|folder|_ttl|_length|_method|_encryption|_enabled|_required|_timeout)$|` +
		`^(allow|use|skip|disable|enable)_|(proxy|cgi|uwsgi|grpc|memcached)_?pass$|bypass$|_key_(name|type|size)$`)
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	plainPath = regexp.MustCompile(`^/[\w./-]*$`)
	separator = strings.NewReplacer("-", "_", ".", "_")
)

// IsName reports whether a variable, flag or setting of this name holds a secret.
func IsName(name string) bool {
	name = separator.Replace(strings.ToLower(wordBreak.ReplaceAllString(strings.TrimLeft(name, "-"), "${1}_${2}")))
	return (secretWord.MatchString(name) || secretTail.MatchString(name)) && !aboutSecret.MatchString(name)
}

// IsSecret reports whether a variable's value must stay out of reports.
func IsSecret(name, value string) bool {
	return IsName(name) && !pathOfFile.MatchString(value) && !notALiteral.MatchString(value)
}

// IsPlainPath reports whether a variable only names a path, which a finding has to be able to show.
func IsPlainPath(name, value string) bool {
	return !IsName(name) && plainPath.MatchString(value)
}

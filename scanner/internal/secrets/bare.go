package secrets

import "strings"

// tokenPrefixes begin the tokens of GitHub, GitLab, Slack, Stripe, OpenAI, Google, Vault, PyPI and AWS, and a JWT.
var tokenPrefixes = strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxp- sk_live_ sk- AIza hvs. pypi-Ag AKIA eyJ")

const (
	minToken = 20
	// minBlob is the length of a line of PEM.
	minBlob = 64
	// maxLogin bounds the search for the end of a URL's login, and for the end of a key's first line.
	maxLogin = 512
)

// bareSecret hides what starts with the word at start if it is a secret by its shape or by the word before it.
func (f *finder) bareSecret(start int, lower string) bool {
	found := len(f.found)
	switch word := f.text[start:f.at]; {
	case word == "-----BEGIN":
		f.privateKey(start)
	case len(word) >= minToken && startsWith(word, tokenPrefixes...):
		f.hide(start, f.at)
	case f.previous == "bearer" && f.follows(start, "r ", "R ") && len(word) >= 6:
		f.hide(start, start+wordLength(f.rest(start)))
	case f.previous == "identified" && lower == "by":
		f.quotedValue(f.skipBlanks(f.at))
	case !f.follows(start, "/", "+"):
		if run := f.text[start : start+lengthOf(f.rest(start), isBase64)]; isBlob(run) {
			f.hide(start, start+len(run))
		}
	}
	return len(f.found) > found
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }

// isBlob tells random bytes in base64 from a path and from a checksum in hex.
func isBlob(run string) bool {
	return len(run) >= minBlob && strings.Count(run, "/") < len(run)/8 &&
		run != strings.ToLower(run) && run != strings.ToUpper(run) && strings.ContainsAny(run, "0123456789")
}

// privateKey hides a key in PEM. A script that only looks for the first line of one keeps its text.
func (f *finder) privateKey(start int) {
	const dashes = "-----"
	head := f.text[f.at:min(len(f.text), f.at+maxLogin)]
	kind, body, _ := strings.Cut(head, dashes)
	if !strings.Contains(kind, "PRIVATE KEY") {
		return
	}
	if body = strings.TrimLeft(body, blanks+"\r\n\\"); body == "" || !isBase64(body[0]) || startsWith(body, `n"`, "n'", "n$", "n%", `/p`, `/,`, `/'`, `/"`) {
		return
	}
	end := len(f.text)
	if _, last, found := strings.Cut(f.text[f.at:], dashes+"END"); found {
		_, after, _ := strings.Cut(last, dashes)
		end -= len(after)
	}
	f.hide(start, end)
}

// urlPassword looks at what follows a colon for //user:password@ and //token@.
func (f *finder) urlPassword() {
	rest, isURL := strings.CutPrefix(f.rest(f.at), "//")
	if !isURL {
		return
	}
	start := f.position(rest)
	rest = rest[:min(len(rest), 8*maxLogin)]
	authority := rest[:lengthOf(rest, func(c byte) bool { return strings.IndexByte(" \t\"'/", c) < 0 })]
	user, password, hasColon := strings.Cut(authority, ":")
	at := strings.LastIndexByte(authority, '@')
	if isPort := password == "" || strings.ContainsAny(authority, "${[") || password[0] <= '9'; at < 0 && !isPort {
		// People forget to escape a slash in a password.
		if at = strings.IndexAny(rest[:min(len(rest), maxLogin)], "@ \t\"'"); at < 0 || rest[at] != '@' {
			return
		}
	}
	switch {
	case hasColon && len(user) < at:
		f.literal(start+len(user)+1, start+at)
	case at >= minToken && !strings.Contains(user, "$"):
		f.hide(start, start+at)
	}
}

// passwordHash looks at what follows a dollar sign for a hash of crypt(3) or htpasswd.
func (f *finder) passwordHash() {
	rest := f.rest(f.at)
	if !startsWith(rest, "1$", "5$", "6$", "y$", "2a$", "2b$", "2y$", "apr1$", "argon2") {
		return
	}
	hash := rest[:lengthOf(rest, func(c byte) bool { return isBase64(c) || strings.IndexByte(".$=,", c) >= 0 })]
	if len(hash) >= minToken && strings.Count(hash, "$") > 1 {
		f.hide(f.at-1, f.at+len(hash))
	}
}

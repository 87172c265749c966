package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// Hidden stands where a secret stood.
const Hidden = "***"

const (
	name  = `([A-Za-z_][\w.-]*)`
	value = `("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'` + "`" + `;&|()<>{}\[\]\\=]+[^\s"'` + "`" + `;|()<>{}\[\]\\]*)`
)

// Each of these captures a name and then a value.
var namedValues = []*regexp.Regexp{
	regexp.MustCompile(`\$\{` + name + `:?[-=]([^}"']+|"[^"]*"|'[^']*')\}`),
	regexp.MustCompile(`(?:^|[^\w$.{])(?:-D)?` + name + `=` + value),
	regexp.MustCompile(`(?:^|[^\w$.{/])` + name + `["']?\]?(?:\s+=\s+|\s*=>\s*|:\s+)` + value),
	regexp.MustCompile(`"` + name + `":("(?:[^"\\]|\\.)*")`),
	regexp.MustCompile(`(?:^|[\s\["'])--` + name + `(?:["'],?\s*|\s+)` + value),
	regexp.MustCompile(`^\s*(?:ENV\s+|ARG\s+)?` + name + `\s+` + value + `\s*;?\s*$`),
	regexp.MustCompile(`["']` + name + `["'],\s*("[^"]*"|'[^']*')\s*\)`),
	regexp.MustCompile(`<` + name + `>([^<]+)</`),
}

// The only group of each of these is a secret, whatever it is called.
var bareSecrets = []*regexp.Regexp{
	regexp.MustCompile(`://[^\s/:@"']*:([^\s/"']+)@`),
	regexp.MustCompile(`(?i)\b(?:bearer|authorization:\s*(?:basic|token))\s+([\w.~+/=-]{6,})`),
	regexp.MustCompile(`\b(?:curl|wget)\b[^|;&]*\s(?:-u|--user)[ =]?["']?[^\s:"']*:([^\s"']+)`),
	regexp.MustCompile(`\b(?:mysql|mariadb)\w*\b[^|;&]*\s-p("[^"]+"|'[^']+'|[^\s"';|&)]+)`),
	regexp.MustCompile(`\b(?:sshpass|login|useradd|usermod)\b[^|;&]*\s-p\s+("[^"]+"|'[^']+'|[^\s"';|&)]+)`),
	regexp.MustCompile(`\b(?:htpasswd|mosquitto_passwd)\s+(?:-\w+\s+)*-\w*b\w*\s+(?:-\w+\s+)*\S+\s+\S+\s+("[^"]+"|'[^']+'|[^\s"';|&)]+)`),
	regexp.MustCompile(`\w:([^\s"'|]+)["']?\s*\|\s*chpasswd`),
	regexp.MustCompile(`(?i)\b(?:identified by|with password|encrypted password)\s+('[^']+')`),
	regexp.MustCompile(`:\$\w{1,4}\$([\w./$=,+-]{16,})`), // a crypt hash
	regexp.MustCompile(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|AKIA[0-9A-Z]{16}|xox[abp]-[\w-]{10,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)`),
}

var privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]*-----|$)`)

// hints spare most lines the regular expressions. Whatever those find holds one of these, in lower case.
var hints = []string{
	"pass", "secret", "token", "key", "pw", "auth", "credential", "salt", "cookie", "pat=", "psk", "dsn", "@", ":$",
	"bearer", " -u", "--user", " -p", "identified", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat", "glpat", "akia", "xox", "eyj",
}

// Mask hides URL passwords, private keys and the values of secret names.
// Quotes, references to variables and the count of lines survive, so a masked script still parses.
func Mask(text string) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey.ReplaceAllStringFunc(text, func(key string) string {
			return Hidden + strings.Repeat("\n", strings.Count(key, "\n"))
		})
	}
	var masked strings.Builder
	masked.Grow(len(text))
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			line = maskLine(line)
		}
		masked.WriteString(line)
	}
	return masked.String()
}

func maskLine(line string) string {
	for _, pattern := range bareSecrets {
		line = hideMatches(pattern, line)
	}
	for _, pattern := range namedValues {
		line = hideMatches(pattern, line)
	}
	return line
}

// hideMatches hides the last group of each match, provided that a group before it is a secret name.
func hideMatches(pattern *regexp.Regexp, line string) string {
	var out strings.Builder
	for {
		at := pattern.FindStringSubmatchIndex(line)
		if at == nil {
			return out.String() + line
		}
		start, end := at[len(at)-2], at[len(at)-1]
		named := len(at) > 4
		if named && !IsName(line[at[2]:at[3]]) {
			// The value may itself hold a secret setting, as in JAVA_OPTS="-Dpassword=x".
			out.WriteString(line[:start])
			line = line[start:]
			continue
		}
		out.WriteString(line[:start])
		if named && isHarmless(line[start:end], line[end:]) {
			out.WriteString(line[start:end])
		} else {
			out.WriteString(hide(line[start:end]))
		}
		line = line[end:]
	}
}

var (
	notALiteral = regexp.MustCompile(`^(?:\$[\w{(@*].*|\$|\*+|#.*|--?\w[\w-]*|%s|(?i:true|false|yes|no|on|off|none|null|nil)|)$`)
	pathOfFile  = regexp.MustCompile(`^(?:/(?:etc|run|var|opt|usr|home|srv|app|data|certs?|ssl|tls|config|secrets?|tmp)/[\w./-]+|[\w./-]+\.(?:key|pem|crt))$`)
)

// isHarmless spots the values of a secret name that are a file's path or a piece of code.
func isHarmless(value, after string) bool {
	isCall := value[0] != '"' && value[0] != '\'' && (strings.HasPrefix(after, "(") || strings.HasPrefix(after, "["))
	return isCall || pathOfFile.MatchString(strings.Trim(value, `"'`))
}

func hide(secret string) string {
	quote := ""
	if len(secret) >= 2 && (secret[0] == '"' || secret[0] == '\'') {
		quote, secret = secret[:1], secret[1:len(secret)-1]
	}
	// Between single quotes a dollar sign is only a character.
	if notALiteral.MatchString(secret) && (quote != "'" || !strings.HasPrefix(secret, "$") || strings.HasPrefix(secret, "${")) {
		return quote + secret + quote
	}
	return quote + Hidden + quote
}

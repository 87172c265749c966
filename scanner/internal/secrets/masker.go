package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// minLiteral is the length from which a known value is hidden wherever it stands.
	// Hiding every "1" or "yes" would garble a report and protect nothing.
	minLiteral = 4
	// maxPlainWord is the length up to which a value of letters alone may turn up in another word by chance.
	maxPlainWord = 11
)

// Masker hides what Mask hides, and some known values wherever they stand. Its zero value knows none.
type Masker struct {
	// known holds the values by their first bytes, the longest first.
	known map[string][]knownValue
	// PublicPrefix, if set, returns the part of a path that is in the image anyway. It stays readable,
	// or a password such as "postgres" would garble every path below /var/lib/postgres and so give itself away.
	PublicPrefix func(path string) string
}

// knownValue is hidden where it follows lead.
type knownValue struct{ lead, text string }

var (
	pathInText = regexp.MustCompile(`/[\w./-]+`)
	// pieceOfName matches one short word and its underscore, with the bytes on either side.
	pieceOfName = regexp.MustCompile(`^(?:_[A-Z]{3,10}_[A-Z]|[A-Z]_[A-Z]{3,10}_)$`)
)

// With returns a Masker that also hides values such as those given with --env.
func (m Masker) With(values ...string) Masker {
	earlier := m.known
	m.known = map[string][]knownValue{}
	for start, list := range earlier {
		m.known[start] = slices.Clone(list)
	}
	for _, value := range values {
		// A log shows a value of several lines one line at a time, and a script may pick the password out of a URL.
		for _, part := range append(Within(value), strings.Split(value, "\n")...) {
			part = strings.TrimSpace(part)
			m.add("", part)
			// What a script may make of a value is hidden only where it would put that: in a path.
			for _, derived := range append(strings.Fields(part), strings.ToUpper(part), strings.ToLower(part)) {
				m.add("/", derived)
			}
		}
	}
	for _, list := range m.known {
		slices.SortFunc(list, func(a, b knownValue) int { return cmp.Compare(len(b.text), len(a.text)) })
	}
	return m
}

// Values returns those that m hides wherever they stand.
func (m Masker) Values() (values []string) {
	for _, list := range m.known {
		for _, value := range list {
			if value.lead == "" {
				values = append(values, value.text)
			}
		}
	}
	return values
}

func (m Masker) add(lead, text string) {
	if len(text) >= minLiteral {
		m.known[text[:minLiteral]] = append(m.known[text[:minLiteral]], knownValue{lead, text})
	}
}

// Mask returns text without its secrets.
func (m Masker) Mask(text string) string {
	public := sync.OnceValue(func() []bool { return m.publicBytes(text) })
	var found []span
	for at := 0; at+minLiteral <= len(text); at++ {
		for _, value := range m.known[text[at:at+minLiteral]] {
			end := at + len(value.text)
			if strings.HasPrefix(text[at:], value.text) && strings.HasSuffix(text[:at], value.lead) &&
				!isChance(text, at, end) && (!public()[at] || !public()[end-1]) {
				found, at = append(found, span{at, end}), end-1
				break
			}
		}
	}
	return Mask(without(text, found))
}

func (m Masker) publicBytes(text string) []bool {
	public := make([]bool, len(text))
	if m.PublicPrefix != nil {
		for _, at := range pathInText.FindAllStringIndex(text, -1) {
			for i := range len(m.PublicPrefix(text[at[0]:at[1]])) {
				public[at[0]+i] = true
			}
		}
	}
	return public
}

// isChance spots a plain word inside a longer one, such as the password "mysql" in /run/mysqld,
// and a piece of a variable's name inside a whole one, such as "ROOT_" in DB_ROOT_PASSWORD.
func isChance(text string, start, end int) bool {
	if start > 0 && end < len(text) && pieceOfName.MatchString(text[start-1:end+1]) {
		return true
	}
	isLetterAt := func(at int) bool { return at >= 0 && at < len(text) && isLower(text[at]) }
	isPlain := end-start <= maxPlainWord && lengthOf(text[start:end], isLower) == end-start
	return isPlain && (isLetterAt(start-1) || isLetterAt(end))
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

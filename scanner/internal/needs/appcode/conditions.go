package appcode

import (
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

var (
	condition   = regexp.MustCompile(`(?:^|[\s}])(if|elif|elsif|elseif|unless)\b(.*)`)
	laterBranch = regexp.MustCompile(`^\s*\}?\s*(?:else|elif|elsif|elseif)\b`)
	accessTest  = regexp.MustCompile(`gete?uid|\.e?uid\b|\$[<>]|os\.access|accessSync|writable|-w `)
	existence   = regexp.MustCompile(`(?i)exist|is_?dir|directory\?`)
	// plainTest is a value, perhaps negated, compared with a word, or under one of Perl's file tests.
	plainTest = regexp.MustCompile(`^[\s(]*(!|not )?\s*(-[efd] )?(.*?)(?:\s*(===?|!==?|eq|ne)\s*["']([\w-]*)["'])?[\s:{;]*$`)
	enclosed  = regexp.MustCompile(`^\s*\((.*)\)[\s{;]*$`)
)

// weighCondition weighs the test in a line, if it has one, for code that runs when the test comes out as wanted.
func (r *reader) weighCondition(s *surroundings, line string, wanted bool) {
	match := condition.FindStringSubmatch(line)
	if match == nil {
		return
	}
	test := match[2]
	s.guarded = s.guarded || accessTest.MatchString(test)
	s.testsExistence = s.testsExistence || existence.MatchString(test)
	if holds, known := r.decide(test); known && holds != (wanted != (match[1] == "unless")) {
		s.skipped = true
	}
}

// weighEarlierBranches weighs the tests that must have failed for an else at the given index to be reached.
func (r *reader) weighEarlierBranches(s *surroundings, branch int) {
	depth := indentation(r.lines[branch])
	for at := branch - 1; at >= max(0, branch-maxBlockLines) && laterBranch.MatchString(r.lines[branch]); at-- {
		if line := strings.TrimSpace(r.lines[at]); len(line) > 1 && line[0] != '#' && indentation(r.lines[at]) <= depth {
			r.weighCondition(s, line, false)
			branch = at
		}
	}
}

// decide evaluates a test of the environment or of the file system.
func (r *reader) decide(test string) (holds, known bool) {
	if strings.Contains(test, "__main__") {
		return r.isMain(), true
	}
	if inside := enclosed.FindStringSubmatch(test); inside != nil {
		test = inside[1]
	}
	parts := plainTest.FindStringSubmatch(test)
	if parts == nil {
		return false, false
	}
	negated, fileTest, code, operator, word := parts[1] != "", parts[2] != "", parts[3], parts[4], parts[5]
	if operator == "" && r.lacksArgument(code) {
		return negated, true
	}
	inner := *r
	inner.tokens, inner.at, inner.records = tokenize(r.language, code), 0, false
	v := inner.expression()
	if fileTest {
		v = r.existence(v)
	}
	// An "or" would have been taken for a default.
	if inner.at != len(inner.tokens) || !v.decided || !startup.Known(v.text) || negated && (strings.Contains(code, "||") || strings.Contains(code, " or ")) {
		return false, false
	}
	if holds = v.text != ""; operator != "" {
		holds = (v.text == word) == (operator[0] == '=' || operator == "eq")
	}
	return holds != negated, true
}

package appcode

import (
	"regexp"
	"strings"
)

var (
	// errorCallback is the last argument of a Node.js call that hands over its failure, where others throw it.
	errorCallback = regexp.MustCompile(`, *(?:function *\w*\((?:e|err|error)?\)|\((?:e|err|error)?\) *=>|(?:e|err|error) *=>)`)
	testsCall     = regexp.MustCompile(`^\s*\}?\s*(?:if|unless|elsif|elseif)\b.*\{\s*$`)
	failureBranch = regexp.MustCompile(`^\s*unless\b|\belse\b|\(\s*(?:!|not )|false`)
	complains     = regexp.MustCompile(`(?i)warn|log\b|stderr|carp`)
	passesOn      = regexp.MustCompile(`\b(?:cb|callback|done|croak|exitCode|res|response)\b|\breturn\b *[^\sc]`)
)

// onlyReportsFailure spots a call that gives its failure back as a value, to code that at most logs it.
func (r *reader) onlyReportsFailure(c call) bool {
	if c.line < 1 || c.line > len(r.lines) {
		return false
	}
	var handling string
	switch own := r.lines[c.line-1]; {
	case r.language == JavaScript && effects[c.name] != listens && !strings.HasSuffix(c.name, "Sync") && fileModules.MatchString(c.receiver.name):
		at := errorCallback.FindStringIndex(own)
		if at == nil || at[0] < strings.Index(own, c.name) {
			return false
		}
		handling = r.statementAt(c.line)[at[0]:]
	case (r.language == Perl || r.language == PHP) && testsCall.MatchString(own) && effects[c.name] != listens && effects[c.name] != opensDatabase:
		if handling = r.statementAt(c.line); failureBranch.MatchString(handling) && !complains.MatchString(handling) {
			return false
		}
	default:
		return false
	}
	return !givesUp.MatchString(handling) && !passesOn.MatchString(handling)
}

// statementAt returns a line with the block that it opens, and any later branches.
func (r *reader) statementAt(line int) string {
	depth, end := indentation(r.lines[line-1]), line
	for ; end < min(len(r.lines), line+maxBlockLines); end++ {
		next := r.lines[end]
		if len(strings.TrimSpace(next)) > 1 && indentation(next) <= depth && !laterBranch.MatchString(next) {
			break
		}
	}
	return strings.Join(r.lines[line-1:end], "\n")
}

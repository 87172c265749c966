package appcode

import (
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// maxBlockLines bounds the search for the start or the end of a block.
const maxBlockLines = 400

// surroundings is what the blocks around a line say about it. Blocks are told by indentation, in every language.
type surroundings struct {
	// skipped is set behind a condition that is false here, such as a variable that is not set.
	skipped bool
	// guarded is set behind a test of the UID or of access, or where a failure is swallowed.
	guarded        bool
	testsExistence bool
	// function is the one that holds the line, unless a framework calls it.
	function string
}

func (s surroundings) level(op startup.Op) startup.Level {
	switch {
	case s.skipped, s.guarded && op == startup.Root:
		return startup.Tolerated
	case s.guarded:
		return startup.Possible
	}
	return startup.Likely
}

var (
	attempt      = regexp.MustCompile(`^(?:try\b|begin\b|(?:.*= *)?eval\s*\{)`)
	handler      = regexp.MustCompile(`^\}?\s*(?:except|catch|rescue)\b(.*)`)
	definition   = regexp.MustCompile(`^(?:async )?(?:def|function|sub) (\w+)`)
	givesUp      = regexp.MustCompile(`\b(?:raise|throw|exit|die|abort|reject|50\d)\b|next\(`)
	otherFailure = regexp.MustCompile(`Exists|NotFound|ValueError|KeyError|KeyboardInterrupt|ImportError|JSON|ENOENT|EEXIST|Interrupt`)
	anyFailure   = regexp.MustCompile(`OSError|IOError|Permission|\bException|EACCES|SystemCallError|StandardError`)
)

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (r *reader) surroundings(line int) surroundings {
	var s surroundings
	if line < 1 || line > len(r.lines) {
		return s
	}
	own := r.lines[line-1]
	s.guarded = strings.Contains(own, " rescue ") || strings.Contains(own, "or warn") || strings.Contains(own, ".catch(() =>")
	r.weighCondition(&s, own, true)
	depth := indentation(own)
	for at := line - 2; at >= max(0, line-maxBlockLines) && depth > 0; at-- {
		header := strings.TrimSpace(r.lines[at])
		if header == "" || header == "{" || header[0] == '#' || indentation(r.lines[at]) >= depth {
			continue
		}
		depth = indentation(r.lines[at])
		r.weighCondition(&s, header, true)
		r.weighEarlierBranches(&s, at)
		name := definition.FindStringSubmatch(header)
		switch {
		case attempt.MatchString(header):
			s.guarded = s.guarded || r.swallows(at)
		case strings.Contains(header, "suppress("):
			s.guarded = s.guarded || anyFailure.MatchString(header)
		case name != nil && depth == 0 && (at == 0 || !strings.HasPrefix(r.lines[at-1], "@")) && !isHook(name[1]):
			s.function = name[1]
		case name != nil && at > 0 && strings.Contains(r.lines[at-1], ".command("):
			s.guarded = true // a maintenance command, not part of serving
		}
	}
	return s
}

// isHook spots the functions that a server calls by name.
func isHook(name string) bool {
	return strings.Contains(name, "app") || strings.Contains(name, "handler") || name == "main"
}

// isMain reports whether Python runs the file as a script, rather than a server importing it.
func (r *reader) isMain() bool {
	for i, arg := range r.cmd.Args {
		asModule := i > 0 && r.cmd.Args[i-1] == "-m" && strings.Contains(r.file, strings.ReplaceAll(arg, ".", "/"))
		if asModule || path.Base(arg) == path.Base(r.file) {
			return true
		}
	}
	return r.file == "" || r.file == r.cmd.Path
}

// swallows reports whether the attempt that starts at a line goes on after a denial.
func (r *reader) swallows(start int) bool {
	depth, handles := indentation(r.lines[start]), false
	for _, line := range r.lines[start+1 : min(len(r.lines), start+maxBlockLines)] {
		trimmed := strings.TrimSpace(line)
		if trimmed != "" && indentation(line) <= depth {
			match := handler.FindStringSubmatch(trimmed)
			if handles || match == nil && trimmed != "}" {
				return handles || r.language == Perl && !givesUp.MatchString(trimmed)
			}
			handles = match != nil && (anyFailure.MatchString(match[1]) || !otherFailure.MatchString(match[1]))
		}
		if handles && givesUp.MatchString(trimmed) {
			return false
		}
	}
	return handles
}

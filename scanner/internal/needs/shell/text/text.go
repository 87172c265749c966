// Package text computes what the common text filters print for input that is wholly or partly known.
// Whatever it cannot compute comes out as startup.Unknown.
package text

import (
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// MaxSize bounds any one piece of text; a longer one becomes unknown.
const MaxSize = 1 << 20

// Truth is an answer that may be unknown.
type Truth uint8

// The truths.
const (
	Maybe Truth = iota
	Yes
	No
)

// Is turns a known answer into a Truth.
func Is(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Not is the opposite of t.
func (t Truth) Not() Truth {
	if t == Maybe {
		return Maybe
	}
	return Is(t == No)
}

// Job is one call of a filter.
type Job struct {
	// Files are read in place of the standard input.
	Files []string
	// InPlace is set when the output replaces each file.
	InPlace bool
	// Output is a file that takes the output.
	Output string
	// Writes are further files that get unknown text.
	Writes []string
	// List is set when the names of the files that match are printed.
	List *Listing
	// Apply gives the output for an input, and whether the filter succeeds.
	Apply func(input string) (string, Truth)
}

// Filters maps a program's name to the reader of its arguments.
var Filters = map[string]func(args []string) Job{
	"awk": awk, "gawk": awk, "mawk": awk, "cat": cat, "cut": cut, "grep": grep, "head": head, "sed": sed,
	"sort": sortLines, "tail": tail, "tr": tr, "uniq": uniq, "wc": wc,
	"egrep": func(args []string) Job { return grep(append([]string{"-E"}, args...)) },
	"fgrep": func(args []string) Job { return grep(append([]string{"-F"}, args...)) },
}

func opaque(string) (string, Truth) { return startup.Unknown, Yes }

// Lines splits text into lines without their ends.
func Lines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

// Join ends each line and joins them.
func Join(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

const maxPattern = 2048

// Regexp compiles a POSIX expression, basic or extended. It gives nil for one that is unknown or beyond Go's engine.
func Regexp(posix string, extended, ignoreCase bool) *regexp.Regexp {
	if !startup.Known(posix) || len(posix) > maxPattern {
		return nil
	}
	const operators = "(){}|+?"
	var out strings.Builder
	if ignoreCase {
		out.WriteString("(?i)")
	}
	for i := 0; i < len(posix); i++ {
		switch c := posix[i]; {
		case c == '[':
			end := bracketEnd(posix, i)
			out.WriteString(strings.NewReplacer(`\t`, `\t`, `\n`, `\n`, `\`, `\\`).Replace(posix[i:end]))
			i = end - 1
		case c == '\\' && i+1 < len(posix):
			i++
			switch next := posix[i]; {
			case next == '<' || next == '>':
				out.WriteString(`\b`)
			case !extended && strings.IndexByte(operators, next) >= 0:
				out.WriteByte(next)
			default:
				out.WriteString(posix[i-1 : i+1])
			}
		case !extended && (strings.IndexByte(operators, c) >= 0 || c == '$' && !endsBranch(posix[i+1:])):
			out.WriteString(`\` + posix[i:i+1])
		default:
			out.WriteByte(c)
		}
	}
	re, err := regexp.Compile(out.String())
	if err != nil {
		return nil
	}
	return re
}

func endsBranch(rest string) bool {
	return rest == "" || strings.HasPrefix(rest, `\)`) || strings.HasPrefix(rest, `\|`)
}

var bracket = regexp.MustCompile(`^\[\^?\]?(\[:[a-z]+:\]|[^\]])*\]`)

// bracketEnd gives the index after the bracket expression that starts at s[start].
func bracketEnd(s string, start int) int {
	return start + max(1, len(bracket.FindString(s[start:])))
}

// Among says whether word is one of a list that is separated by spaces.
func Among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}

// IsNumber says whether s is all digits.
func IsNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

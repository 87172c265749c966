// Package options reads the command lines of programs that follow the getopt conventions.
package options

import (
	"slices"
	"strings"
)

// Set is a parsed command line. Options are named without their dashes, and lists of names are separated by spaces.
type Set struct {
	Operands []string
	given    []option
}

type option struct{ name, value string }

// Parse reads options wherever they stand, as GNU programs do. Those in valued take a value.
func Parse(args []string, valued string) Set {
	return parse(args, strings.Fields(valued), false)
}

// Leading reads options up to the first operand, as programs do that start another.
func Leading(args []string, valued string) Set {
	return parse(args, strings.Fields(valued), true)
}

func parse(args, valued []string, stopAtOperand bool) Set {
	var set Set
	for len(args) > 0 {
		arg := args[0]
		isOperand := len(arg) < 2 || arg[0] != '-'
		if isOperand && stopAtOperand {
			break
		}
		args = args[1:]
		if arg == "--" {
			break
		}
		if isOperand {
			set.Operands = append(set.Operands, arg)
			continue
		}
		if set.add(arg, valued) && len(args) > 0 {
			set.given[len(set.given)-1].value, args = args[0], args[1:]
		}
	}
	set.Operands = append(set.Operands, args...)
	return set
}

// add takes one argument that starts with a dash, and says whether the next one is its value.
func (s *Set) add(arg string, valued []string) (wantsValue bool) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, value, joined := strings.Cut(long, "=")
		s.given = append(s.given, option{name, value})
		return !joined && slices.Contains(valued, name)
	}
	for i := 1; i < len(arg); i++ {
		name := arg[i : i+1]
		if slices.Contains(valued, name) {
			s.given = append(s.given, option{name, arg[i+1:]})
			return i+1 == len(arg)
		}
		s.given = append(s.given, option{name: name})
	}
	return false
}

// Values gives the value of each use of the named options, in order.
func (s Set) Values(names string) []string {
	wanted := strings.Fields(names)
	var values []string
	for _, o := range s.given {
		if slices.Contains(wanted, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// Value gives the last value of the named options, or "".
func (s Set) Value(names string) string {
	if values := s.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Has says whether any of the named options is given.
func (s Set) Has(names string) bool { return len(s.Values(names)) > 0 }

// Only says whether no option but the named ones is given.
func (s Set) Only(names string) bool { return len(s.Values(names)) == len(s.given) }

// Operand gives the operand at index i, or "".
func (s Set) Operand(i int) string {
	if i < len(s.Operands) {
		return s.Operands[i]
	}
	return ""
}

// After gives the operands that follow the first n.
func (s Set) After(n int) []string { return s.Operands[min(n, len(s.Operands)):] }

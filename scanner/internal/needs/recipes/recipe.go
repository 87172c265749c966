package recipes

import (
	"regexp"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// recipe is one YAML document, decoded.
type recipe struct {
	name string
	// place is its file and line.
	place     string
	matches   []match
	runtime   bool
	flags     flagTable
	moreArgs  *value
	classpath *value
	skip      []condition
	setup     []condition
	vars      map[string]*value
	configs   []config
	steps     []step
	// usesBuild is set when it asks for the settings compiled into the binary.
	usesBuild bool
}

func (r *recipe) sameName(other *recipe) bool { return r.name == other.name }

// match is one way to recognise a program.
type match struct {
	programs []string
	// imports and calls name the modules and the functions of a library.
	imports, calls []string
	// after holds the ways in which arguments name the program to an interpreter; its own arguments follow.
	after []string
	// script lets a shell script match, and stands in for it.
	script bool
	guard
}

// guard holds if all of when do, and none of unless.
type guard struct {
	when, unless []condition
}

// condition holds if its template gives a text, which must match is where that is set.
type condition struct {
	template template
	is       *regexp.Regexp
}

// value gives a list of texts: a template's, those of the first alternative that gives any, or those of all parts.
type value struct {
	template template
	first    []*value
	all      []*value
	guard
	filter
}

// filter refines texts, in the order of its fields.
type filter struct {
	except, pick *regexp.Regexp
	in           *value
}

// config is a source of directives: files, or text from the command line.
type config struct {
	file, text *value
	syntax     conffile.Syntax
	optional   bool
	// inDirectory picks the files of a directory that is given in place of a file.
	inDirectory string
	level       startup.Level
	includes    []include
	// variable finds the references in a directive's words, and lookup gives their values.
	variable *regexp.Regexp
	lookup   *value
	blocks   []conditionalBlock
	guard
}

// include is a directive that reads more files.
type include struct {
	keys  []string
	files *value
}

// conditionalBlock is a block that counts only if its argument is among some names.
type conditionalBlock struct {
	key   string
	pick  *regexp.Regexp
	among *value
}

// step is an entry of "needs": an action on a subject, or a group of steps.
type step struct {
	action  string
	subject *value
	steps   []step
	// section and each repeat the step.
	section []string
	each    *value
	guard
	filter
	level       startup.Level
	tree, fresh bool
	edits       bool
	capability  string
	// port is that of an address without one; dir and env are for starting a program; content is for makes.
	port, dir, env, content           *value
	why, advice, setEnv, edit, remove *value
}

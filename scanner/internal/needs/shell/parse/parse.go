// Package parse reads shell text that nobody vouches for. The parser recurses as deeply as the text nests,
// and a stack overflow ends the whole program, so depth is bounded here, for the parser and for those who walk its trees.
package parse

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxFrames = 20_000
	maxHeight = 2000
)

var errTooDeep = errors.New("nested too deeply")

// Statements reads up to the first syntax error, as a shell does: archives are often appended to scripts.
// A statement that nests too deeply counts as such an error.
func Statements(source string, variant syntax.LangVariant) (stmts []*syntax.Stmt, complete bool) {
	complete = true
	for stmt, err := range syntax.NewParser(syntax.Variant(variant)).StmtsSeq(&shallowReader{text: strings.NewReader(source)}) {
		if complete = complete && err == nil && !tooHigh(stmt); complete {
			stmts = append(stmts, stmt)
		}
	}
	return stmts, complete
}

// shallowReader fails once its caller has recursed too far. The parser has no limit of its own, but it asks
// for the text piece by piece, from wherever it has got to.
type shallowReader struct {
	text    io.Reader
	started bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	const piece = 1024
	var beyond [1]uintptr
	if r.started && runtime.Callers(maxFrames, beyond[:]) > 0 {
		return 0, errTooDeep
	}
	r.started = true
	return r.text.Read(p[:min(len(p), piece)])
}

// tooHigh also finds the trees that the parser builds in a loop, such as that of a long pipeline.
func tooHigh(stmt *syntax.Stmt) (found bool) {
	height := 0
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if node == nil {
			height--
			return true
		}
		if found = found || height == maxHeight; !found {
			height++
		}
		return !found
	})
	return found
}

// IsShell says whether a program, by its name or path, is a shell whose text this package reads.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"}, path.Base(program))
}

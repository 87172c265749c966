package heuristics

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// Bounds on the paths that are kept of one binary.
const (
	maxCompiledPaths  = 96
	maxCompiledLength = 80
)

// userLookup stands among the paths of a binary that links a function for the name of a UID.
const userLookup = "getpwuid"

var (
	compiledPrefixes = [][]byte{[]byte("/var/"), []byte("/run/"), []byte("/etc/")}
	chunks           = sync.Pool{New: func() any { return new([64 << 10]byte) }}
)

// CompiledPaths returns the paths below /var, /run and /etc that a binary spells out, one a line.
// They are its defaults. In a Go binary, where strings have no terminator, each may run on into the next.
func CompiledPaths(binary io.Reader) []byte {
	chunk := chunks.Get().(*[64 << 10]byte)
	defer chunks.Put(chunk)
	var found []string
	for carried := 0; len(found) < maxCompiledPaths; {
		n, err := io.ReadFull(binary, chunk[carried:])
		data := chunk[:carried+n]
		// A path that starts in the tail waits for the next chunk, which has its end.
		starts := len(data)
		if err == nil {
			starts -= maxCompiledLength
		}
		found = appendPaths(found, data, starts)
		if !slices.Contains(found, userLookup) && (bytes.Contains(data, []byte("/user.Current")) || bytes.Contains(data, []byte(userLookup))) {
			found = append(found, userLookup)
		}
		if err != nil {
			break
		}
		carried = copy(chunk[:], data[starts:])
	}
	return []byte(strings.Join(found, "\n"))
}

func appendPaths(found []string, data []byte, starts int) []string {
	for at := 0; len(found) < maxCompiledPaths; at++ {
		next := bytes.IndexByte(data[at:], '/')
		if at += next; next < 0 || at >= starts || at+5 > len(data) {
			break
		}
		if data[at+4] != '/' || !slices.ContainsFunc(compiledPrefixes, func(prefix []byte) bool { return bytes.HasPrefix(data[at:], prefix) }) {
			continue
		}
		end := at + 5
		for end < min(len(data), at+maxCompiledLength) && isPathByte(data[end]) {
			end++
		}
		if name := string(data[at:end]); end > at+5 && !slices.Contains(found, name) {
			found = append(found, name)
		}
		at = end - 1
	}
	return found
}

func isPathByte(c byte) bool {
	return c == '/' || c == '.' || c == '-' || c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// compiledPaths returns what CompiledPaths kept of the program.
func (p *program) compiledPaths() []string {
	return strings.Fields(p.run.BuildSettings(p.cmd.Path))
}

// isNative reports whether the program's own binary was searched for paths, unlike an application in a runtime.
func (p *program) isNative() bool {
	content, _ := p.run.ReadBytes(p.cmd.Path)
	_, compiled := startup.ELFInterpreter(content)
	return compiled && p.isNamedAfter(p.cmd.Path)
}

// isNamedAfter reports whether a path has one of the program's names in it.
func (p *program) isNamedAfter(name string) bool {
	return slices.ContainsFunc(p.names, func(own string) bool { return strings.Contains(name, "/"+own) })
}

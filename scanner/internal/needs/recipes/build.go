package recipes

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxBinary is far above the size of the servers that print their build settings.
const maxBinary = 64 << 20

// The two ways in which a binary holds its settings ready to print: the arguments of configure, and a list of defines.
var (
	buildLine    = regexp.MustCompile(`configure arguments:| -D [A-Z_]+="`)
	buildSetting = regexp.MustCompile(`\s(--[\w-]+(?:=[\w./+-]+)?|[A-Z_]+="[\w./+-]+")`)
)

// HasBuildSettings reports whether a built-in recipe asks for what was compiled into a program of this name.
func HasBuildSettings(program string) bool {
	return slices.ContainsFunc(builtin(), func(r *recipe) bool {
		return r.usesBuild && slices.ContainsFunc(r.matches, func(m match) bool { return m.names(program) })
	})
}

// BuildSettings finds the options and paths that were compiled into a binary. They differ from one packager to the next.
func BuildSettings(binary io.Reader) string {
	var settings []string
	reader := bufio.NewReaderSize(io.LimitReader(binary, maxBinary), 64<<10)
	for len(settings) < maxResults {
		text, err := reader.ReadSlice(0)
		if at := buildLine.FindIndex(text); at != nil {
			for _, groups := range buildSetting.FindAllSubmatch(text[at[0]:], maxResults) {
				settings = append(settings, string(groups[1]))
			}
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
	}
	return strings.Join(settings, " ")
}

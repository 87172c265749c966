// Package textfile reads text files as editors save them.
package textfile

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns text as UTF-8, without a byte order mark.
func Decode(r io.Reader) ([]byte, error) {
	return io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}

// Read is Decode for the file at path.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Decode(file)
}

// Lines yields the number and the trimmed text of each line that is neither blank nor a # comment.
func Lines(text string) iter.Seq2[int, string] {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return func(yield func(int, string) bool) {
		for i, line := range strings.Split(text, "\n") {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(i+1, line) {
				return
			}
		}
	}
}

// YAMLHint names a likely cause of a syntax error that a parser's message hides, as a clause to append to it, or returns "".
func YAMLHint(text string) string {
	switch text = "\n" + text; {
	case strings.Contains(text, "\n```"):
		return "; remove the ``` lines of Markdown"
	case strings.Contains(text, "\n//"):
		return "; remove the // comments"
	case strings.Contains(text, "\n\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(text, "\u00a0"):
		return "; it holds no-break spaces, as text copied from a web page does"
	}
	return ""
}

// Cause drops the operation and the path from an error about a file, which the caller names in the user's terms.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

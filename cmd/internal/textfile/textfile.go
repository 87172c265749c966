// Package textfile reads the text files that users write and writes those that they ask for.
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

// Read returns the text of a file, or of stdin for "-", decoded as its byte order mark says.
// An error does not repeat the name.
func Read(name string, stdin io.Reader) (string, error) {
	source := stdin
	if name != "-" || stdin == nil {
		file, err := os.Open(name)
		if err != nil {
			return "", cause(err)
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	return string(data), cause(err)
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

// cause drops the operation and the file, which the caller names in the user's terms.
func cause(err error) error {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}

package needs

import (
	"bytes"
	"io"
	"path"
	"strings"
	"unicode"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/jvm"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/secrets"
)

const (
	// maxForeseen bounds a file that is kept on the chance that it is needed, and maxAsked one that is.
	maxForeseen = 128 << 10
	maxAsked    = 2 << 20
	// headSize is enough to tell an ELF file, a script and text apart.
	headSize = 64
)

// Keeper tells layers which contents the search for needs is likely to read.
type Keeper struct{}

// Version changes whenever what is kept does, the masking of secrets included.
func (Keeper) Version() string { return "7" }

// Keep keeps start scripts, config files, entry scripts and the loaders of programs.
func (Keeper) Keep(e *rootfs.Entry, content io.Reader) []byte {
	name := path.Clean("/" + e.Name)
	text, program := isLikelyText(name, e), isLikelyProgram(name, e)
	if e.Size == 0 || !text && !program {
		return nil
	}
	head := readHead(content)
	switch {
	case bytes.HasPrefix(head, []byte(startup.ELFMagic)):
		return elfStub(name, head, content)
	case e.Size > maxForeseen || !text && !bytes.HasPrefix(head, []byte("#!")):
		return nil
	}
	return readText(e.Size, head, content)
}

// Distill makes the same of any file. What it cannot keep reads as unknown.
func (Keeper) Distill(e *rootfs.Entry, content io.Reader) []byte {
	name, head := path.Clean("/"+e.Name), readHead(content)
	if bytes.HasPrefix(head, []byte(startup.ELFMagic)) {
		return elfStub(name, head, content)
	}
	if jvm.IsArchive(name, head) {
		return jvm.Digest(e.Size, io.MultiReader(bytes.NewReader(head), content))
	}
	return readText(e.Size, head, content)
}

// Mask leaves nothing of a key file, and hides the secrets in any other text.
func (Keeper) Mask(e *rootfs.Entry, kept []byte) []byte {
	switch text := string(kept); {
	case text == "" || text == startup.Unknown || strings.HasPrefix(text, startup.ELFMagic):
		return kept
	case isKeyFile(path.Clean("/"+e.Name), text):
		return []byte(startup.Unknown)
	default:
		return []byte(secrets.Mask(text))
	}
}

// isKeyFile reports whether a text file is a secret as a whole.
func isKeyFile(name, text string) bool {
	return !strings.HasPrefix(text, "#!") && pathkind.IsSecret(name) || looksLikeToken(text)
}

// MayCache refuses an entry with a secret in an xattr. A fix ships xattrs again, so they cannot be masked.
func (Keeper) MayCache(e *rootfs.Entry) bool {
	for name, value := range e.Xattrs {
		if secrets.IsName(name) || secrets.Mask(value) != value {
			return false
		}
	}
	return true
}

// readHead ignores a failed read, like the rest of this file: the layer's reader reports it.
func readHead(content io.Reader) []byte {
	head := make([]byte, headSize)
	n, _ := io.ReadFull(content, head)
	return head[:n]
}

// readText returns a text file as the analysis sees it.
func readText(size int64, head []byte, content io.Reader) []byte {
	script := bytes.HasPrefix(head, []byte("#!"))
	if !script && size > maxAsked {
		return []byte(startup.Unknown)
	}
	whole := make([]byte, max(min(size, maxAsked), int64(len(head))))
	n, _ := io.ReadFull(content, whole[copy(whole, head):])
	text := string(whole[:len(head)+n])
	if before, _, binary := strings.Cut(text, "\x00"); binary && script {
		text = before // a script with a payload, such as a self-starting jar
	} else if binary {
		return []byte(startup.Unknown)
	}
	if int64(len(text)) < size {
		return []byte(maskComments(text) + "\n" + startup.Unknown)
	}
	return []byte(maskComments(text))
}

// maskComments masks the lines that nothing interprets, so that an example in a comment does not keep a file out of the cache.
func maskComments(text string) string {
	var masked strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") && !strings.HasPrefix(line, "#!") {
			line = secrets.Mask(line)
		}
		masked.WriteString(line)
	}
	return masked.String()
}

// looksLikeToken spots a file that holds one word and nothing else: a long one, or one of letters and digits that is no version.
func looksLikeToken(text string) bool {
	word := strings.TrimRight(strings.TrimSpace(text), "=")
	mixed := strings.ContainsAny(word, "0123456789") && strings.ContainsFunc(word, unicode.IsLetter) && !strings.Contains(word, ".")
	return (len(word) >= 12 || len(word) >= 6 && mixed) && word[0] != '/' && !strings.ContainsAny(word, " \t\n=:{(<#")
}

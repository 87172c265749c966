package provenance

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/moby/buildkit/frontend/dockerfile/command"

	"github.com/uidready/uidready/layers"
)

// record is an entry of the history, without what its builder wrapped around it.
//
// buildah writes an instruction as the file has it. BuildKit and Docker's classic builder expand its variables
// and spell it their own way. Only BuildKit names the sources of a COPY.
type record struct {
	layers.Record
	keyword, text string
}

var (
	noOperation = regexp.MustCompile(`^[^#|]{0,200}#\(nop\) +`)
	// buildOptions matches what buildah appends for its flags, such as --timestamp, to key its cache.
	buildOptions = regexp.MustCompile(`\|((unset|inherit)(Label|Annotation)s?|\w+-mtime)=.*$`)
	annotations  = regexp.MustCompile(`^\w[\w./-]*=`)
)

func newRecord(r layers.Record) record {
	text := noOperation.ReplaceAllString(strings.TrimSuffix(r.CreatedBy, " # buildkit"), "")
	text = strings.TrimSpace(buildOptions.ReplaceAllString(text, ""))
	first := text[:strings.IndexFunc(text+" ", unicode.IsSpace)]
	_, isKeyword := command.Commands[strings.ToLower(first)]
	switch {
	case text == "":
		return record{Record: r}
	case isKeyword && (first == strings.ToUpper(first) || noOperation.MatchString(r.CreatedBy)):
		return record{r, strings.ToUpper(first), strings.TrimSpace(text[len(first):])}
	}
	return record{r, "RUN", text}
}

// isAdded reports whether a builder may have written the record without a line in the file: for a flag such as --label, or to squash.
func (r record) isAdded() bool {
	return r.keyword == "" || r.keyword == "ARG" || r.keyword == "LABEL" || r.keyword == "ENV" && strings.HasPrefix(r.text, `"`)
}

// builtOn returns the image that buildah has noted on the record as its base.
func (r record) builtOn() (image string, noted bool) { return strings.CutPrefix(r.Comment, "FROM ") }

func (r record) notesBase() bool {
	_, noted := r.builtOn()
	return noted
}

func (r record) isBuildKits() bool { return strings.HasPrefix(r.Comment, "buildkit") }

// isClassic reports whether the record has the second space that only Docker's classic builder writes.
func (r record) isClassic() bool { return strings.Contains(r.CreatedBy, "#(nop)  ") }

// copied matches what buildah and the classic builder write for a COPY: a kind and a digest in place of the sources.
var copied = regexp.MustCompile(`(?:(file|dir|multi):)?[0-9a-f]{64} in (.*)$`)

// withoutAnnotations returns the record as that of an instruction, if it is that with buildah's --annotation run on to its end.
func (r record) withoutAnnotations(in Instruction) record {
	const longest = 4 << 10
	for end := 1; end < min(len(r.text), longest); end++ {
		cut := record{r.Record, r.keyword, r.text[:end]}
		if (r.text[end-1] != ' ' || copied.MatchString(cut.text)) && annotations.MatchString(r.text[end:]) && cut.shows(in) {
			return cut
		}
	}
	return r
}

// shows reports whether a record is that of an instruction.
func (r record) shows(in Instruction) bool {
	if r.keyword != in.Keyword {
		return false
	}
	switch in.Keyword {
	case "ARG", "HEALTHCHECK":
		return true // no two builders spell them alike
	case "RUN", "CMD", "ENTRYPOINT":
		return r.showsCommand(in)
	case "COPY", "ADD":
		return r.showsCopy(in)
	case "WORKDIR":
		return showsPath(in.Args[0], r.text)
	case "EXPOSE":
		return r.showsPorts(in)
	case "ONBUILD":
		return fits(in.raw(), r.text)
	}
	return fits(strings.Join(in.Args, " "), r.text) || fits(in.raw(), r.text)
}

// raw returns all that follows the keyword, on one line.
func (in Instruction) raw() string {
	return strings.TrimSpace(in.node.Original)[len(in.Keyword):]
}

var (
	// endOfShell matches the last option of a shell, squeezed.
	endOfShell = regexp.MustCompile(`-([a-z]*c[euxlv]*|Command)$`)
	// afterCommand matches the digests of what buildah has mounted.
	afterCommand = regexp.MustCompile(`(:(sha256:)?[0-9a-f]{64})+\s*$`)
)

func (r record) showsCommand(in Instruction) bool {
	text := squeeze(afterCommand.ReplaceAllString(r.text, ""))
	for _, spelling := range in.spellings() {
		before, found := strings.CutSuffix(text, squeeze(spelling))
		// Only the build arguments and a shell may stand before the command.
		afterArguments := strings.HasPrefix(before, "|") && !in.NeedsShell()
		if found && (before == "" || squeeze(spelling) != "" && (afterArguments || endOfShell.MatchString(before))) {
			return true
		}
	}
	return false
}

// spellings returns the ways in which builders write a command down.
func (in Instruction) spellings() []string {
	line := strings.Join(in.Args, " ")
	if len(in.node.Heredocs) == 0 {
		return []string{in.raw(), line, strconv.Quote(line)}
	}
	var contents, documents string
	for _, heredoc := range in.node.Heredocs {
		contents, documents = contents+heredoc.Content, documents+heredoc.Content+heredoc.Name
	}
	return []string{in.raw() + contents, in.raw(), line + documents, contents, "/dev/pipes/" + in.node.Heredocs[0].Name}
}

var leadingFlags = regexp.MustCompile(`^(--\S+\s+)*`)

func (r record) showsCopy(in Instruction) bool {
	if len(in.Args) < 2 {
		return false
	}
	if parts := copied.FindStringSubmatch(r.text); parts != nil {
		return showsPath(in.Args[len(in.Args)-1], parts[2])
	}
	// BuildKit lists here-documents last and without their dash, and takes the login out of a URL.
	var files, documents []string
	for _, source := range in.Sources() {
		switch {
		case strings.HasPrefix(source, "<<"):
			documents = append(documents, "$document")
		case strings.Contains(source, "@"):
			files = append(files, "$url")
		default:
			files = append(files, source)
		}
	}
	return fits(strings.Join(slices.Concat(files, documents, in.Args[len(in.Args)-1:]), " "), leadingFlags.ReplaceAllString(r.text, ""))
}

// showsPath allows for a builder that has made a path absolute.
func showsPath(written, recorded string) bool {
	if fits(written, recorded) {
		return true
	}
	written = path.Clean(strings.Trim(written, `"'`))
	if !path.IsAbs(written) {
		written = "${dir}" + strings.TrimLeft(written, "./")
	}
	return fits(written, path.Clean(strings.TrimSpace(recorded)))
}

var number = regexp.MustCompile(`\d+`)

func (r record) showsPorts(in Instruction) bool {
	written := strings.Join(in.Args, " ")
	if strings.ContainsAny(written, "$:") || strings.HasPrefix(r.text, "&{") { // one BuildKit release wrote a pointer
		return true
	}
	lacksPortOf := func(text, other string) bool {
		ports := number.FindAllString(text, -1)
		return slices.ContainsFunc(number.FindAllString(other, -1), func(port string) bool { return !slices.Contains(ports, port) })
	}
	// Some builders list each port of a range.
	return !lacksPortOf(r.text, written) && (strings.Contains(written, "-") || !lacksPortOf(written, r.text))
}

// squeeze drops what builders add and drop freely: spaces, quotes, and the punctuation of lists and pairs.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("\"'`\\[],=", r) {
			return -1
		}
		return r
	}, text)
}

var variable = regexp.MustCompile(`\$(\{([^{}]|\{[^{}]*\})*\}|\w+)`)

// fits reports whether recorded is what was written, with any value for each variable, since a build may be given any.
func fits(written, recorded string) bool {
	parts := variable.Split(written, -1)
	rest, ok := strings.CutPrefix(squeeze(recorded), squeeze(parts[0]))
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, squeeze(part))
		}
	}
	return ok && strings.HasSuffix(rest, squeeze(parts[len(parts)-1]))
}

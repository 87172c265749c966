package appcode

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

// value is what an expression comes to.
type value struct {
	// text may hold startup.Unknown.
	text string
	// name is the dotted name of something that is not a text, such as "os.path".
	name string
	// list holds the texts in a list or a tuple.
	list []string
	// unset is the result of looking up a variable that the environment lacks.
	unset bool
	// decided is set for what such a look-up gave, set or not, and for a test of the file system. Other values may change.
	decided bool
	// home is the function, the class or the file that assigned it.
	home *block
}

var unknown = value{text: startup.Unknown}

func textValue(text string) value {
	if len(text) > maxValueLength {
		return unknown
	}
	return value{text: text}
}

func named(name string) value { return value{text: startup.Unknown, name: name} }

// arguments are those of a call. Keyword arguments and the keys of object literals are both named.
type arguments struct {
	listed []value
	named  map[string]value
	// spread is set where a list or a dictionary holds more of them.
	spread bool
}

func (a arguments) get(i int, names ...string) (value, bool) {
	for _, name := range names {
		if v, ok := a.named[name]; ok {
			return v, true
		}
	}
	if i >= 0 && i < len(a.listed) {
		return a.listed[i], true
	}
	return unknown, false
}

// reader walks the tokens of one file.
type reader struct {
	*application
	*source
	// tokens are those of the file, or of one expression in it.
	tokens  []token
	at      int
	nesting int
	// records is false during the pass that only binds names.
	records bool
	// functions are the blocks that lie ahead, and scopes the functions that the reader is in.
	functions []*block
	scopes    []scope
}

func (r *reader) peek(ahead int) token {
	if at := r.at + ahead; at >= 0 && at < len(r.tokens) {
		return r.tokens[at]
	}
	return token{kind: mark}
}

func (t token) is(values ...string) bool { return t.kind != text && slices.Contains(values, t.value) }

func (r *reader) accept(values ...string) bool {
	if r.at < len(r.tokens) && r.peek(0).is(values...) {
		r.at++
		return true
	}
	return false
}

func (r *reader) onSameLine() bool { return r.at < len(r.tokens) && r.peek(0).line == r.peek(-1).line }

func (r *reader) evidence(at int) report.Evidence {
	line := r.token(at).line
	if r.file == "" || line < 1 || line > len(r.lines) {
		return report.Evidence{}
	}
	return report.Evidence{Source: r.file, Line: line, Text: strings.TrimSpace(r.lines[line-1])}
}

// statements reads up to a closing bracket, which it leaves.
func (r *reader) statements() {
	for r.at < len(r.tokens) && !r.peek(0).is(")", "]", "}") {
		r.statement()
	}
}

// statement reads an import, an assignment or an expression, and at least one token.
func (r *reader) statement() value {
	if !r.run.Step() {
		r.at = len(r.tokens)
		return unknown
	}
	r.followScopes()
	start := r.at
	if r.importStatement() || r.destructuresEnvironment() {
		return unknown
	}
	target := r.peek(0)
	if r.language == Python && r.peek(1).is(":") && r.peek(2).kind == word && r.peek(3).is("=") && r.peek(3).line == target.line {
		r.at += 2 // a type annotation
	}
	result := r.expression()
	if r.at == start {
		r.at++
	} else if result.list != nil && r.accept("+=") {
		r.extend(target, r.expression())
	} else if last := r.peek(-1); r.accept("=", "||=", "??=", "//=", ":=") {
		exports := last.is("]", "}") && r.peek(-5).is("environ", "env", "ENV", "$ENV") || r.peek(-4).is("env") && r.peek(-6).is("process")
		if last.is("]", "}") {
			key := r.peek(-3) // as in config["UPLOAD_FOLDER"]
			r.keys[r.peek(-5).value] = append(r.keys[r.peek(-5).value], key.value)
			r.constant(target.value, unknown) // the whole changes with its part
			target = key
		} else if r.peek(-3).is(".", "->") {
			target = last
		}
		if r.peek(-3).is(".", "->") && len(r.scopes) > 0 {
			delete(r.scopes[len(r.scopes)-1].hidden, target.value) // it outlives a parameter of the same name
		}
		result = r.expression()
		if v, runs := r.assigned(target, r.setting(target, r.constant(target.value, result))); runs {
			if r.bind(target.value, v, target.index); exports {
				r.exported[target.value] = v.text
			}
		}
	}
	return result
}

func (r *reader) bind(name string, v value, at int) {
	if v.text == startup.Unknown && v.name != "" && !isEnvironment(v.name) {
		delete(r.variables, name) // a module or an object: its own name says more
		return
	}
	v.home = r.homeOf(at)
	r.variables[name] = v
	r.noteDatabase(name, v, at)
}

func (r *reader) noteDatabase(name string, v value, at int) {
	if !r.records || !startup.Known(v.text) || v.text == "" {
		return
	}
	before := len(r.steps)
	if file, ok := SQLitePath(v.text); ok {
		r.database(file, at)
	} else if name == "NAME" && strings.Contains(v.text, ".sqlite") { // Django's DATABASES
		r.database(v.text, at)
	}
	for i := before; i < len(r.steps) && (r.assignments[name] > 1 || r.isRevised(at)); i++ {
		r.steps[i].Guarded = true // another assignment may be the one that counts
	}
}

func (r *reader) noteConfig(name string, at int) {
	if r.records && pathkind.OfExtension(name) == pathkind.Config && path.Base(name) != "package.json" {
		r.result.Configs = append(r.result.Configs, Config{r.cmd.Abs(name), r.evidence(at)})
	}
}

// expression reads alternatives, as in "a || b": the first that is set.
func (r *reader) expression() value {
	if r.nesting++; r.nesting > maxNesting {
		r.run.NoteGap(r.cmd.Origin, "the application's code nests too deeply to be followed")
		r.at = len(r.tokens)
	}
	defer func() { r.nesting-- }()
	result := r.comparison()
	for r.accept("||", "or", "??", "?:") || r.language == Perl && r.accept("//") {
		start := r.at
		if other := r.comparison(); result.unset || result.text == "" {
			other.decided = other.decided || result.decided && r.at == start+1 && r.peek(-1).kind == text
			result = other
		}
	}
	if r.onSameLine() && (r.peek(0).is("?") || r.language == Python && r.peek(0).is("if")) {
		return unknown // one of two values
	}
	return result
}

func (r *reader) concatenation() value {
	result := r.postfix()
	for {
		switch {
		case r.accept("+"), (r.language == Perl || r.language == PHP) && r.accept("."):
			if next := r.postfix(); result.list != nil {
				result = joinLists(result, next)
			} else {
				result = textValue(result.text + next.text)
			}
		case (r.language == Python || r.language == Ruby) && r.onSameLine() && r.accept("/"):
			result = joinPaths(true, result, r.postfix())
		case r.language == Python && r.accept("%"):
			r.postfix()
			result = withoutPlaceholders(result)
		default:
			return result
		}
	}
}

// postfix reads a value with the members, indexes and calls that follow it.
func (r *reader) postfix() value {
	first := r.peek(0)
	result, callee := r.primary(), call{name: first.value, at: first.index, silenced: r.language == PHP && r.peek(-2).is("@")}
	for r.at < len(r.tokens) {
		dotJoins := r.language == Perl || r.language == PHP
		switch next := r.peek(0); {
		case (next.is("->", "::", "?.") || next.is(".") && !dotJoins) && r.peek(1).kind == word:
			callee.receiver, callee.name, callee.at = result, r.peek(1).value, r.peek(1).index
			r.at += 2
			result = r.member(callee)
		case next.is("(") && r.onSameLine() && !r.peek(-1).is("with", "return", "in"):
			r.at++
			callee.arguments = r.arguments(false)
			r.noteChanges(callee)
			result, callee.name = r.call(callee), ""
		case result.name == "sys.argv" && r.spell(span{next.index, next.index + 4}) == "[1:]":
			r.at = min(r.at+4, len(r.tokens))
			result = r.ownArguments()
		case !next.spaced && (next.is("[") || next.is("{") && r.language == Perl):
			r.at++
			key, _ := r.arguments(false).get(0)
			result, callee.name = r.index(result, key), ""
		case r.startsBareArguments(callee.name):
			callee.arguments = r.arguments(true)
			return r.call(callee)
		default:
			return result
		}
	}
	return result
}

// startsBareArguments spots a call without parentheses, as Ruby, Perl and PHP's require allow.
func (r *reader) startsBareArguments(name string) bool {
	next := r.peek(0)
	if r.language == Python || r.language == JavaScript || !r.onSameLine() || !next.spaced || r.peek(-1).value != name || r.peek(-1).declares {
		return false
	}
	return isKnownCall(name) && (next.kind != mark || next.is(":")) && !next.is("if", "unless", "or", "and", "do")
}

func (r *reader) primary() value {
	t := r.peek(0)
	switch {
	case r.at >= len(r.tokens):
		return unknown
	case t.kind == text:
		r.at++
		return r.interpolate(t)
	case t.kind == number:
		r.at++
		return textValue(t.value)
	case t.is("await", "new", "my", "our", "const", "let", "var") && r.peek(1).kind == word:
		if r.at++; t.is("await", "new") {
			return r.postfix()
		}
		return named(t.value)
	case t.kind == word:
		if r.at++; r.language == Perl && t.continues {
			delete(r.variables, t.value) // whoever gets a reference may change it
		}
		return r.variable(t.value)
	case r.language == Ruby && t.is(":") && r.peek(1).kind == word && !r.peek(1).spaced:
		r.at += 2
		return textValue(r.peek(-1).value)
	case r.accept("(", "[", "{"):
		inner := r.arguments(false)
		if len(inner.listed) == 1 && t.is("(") {
			return inner.listed[0]
		}
		group := unknown
		if t.is("[") {
			group.list = []string{}
		}
		if len(inner.listed) == 2 && t.is("(") {
			group = textValue(inner.listed[0].text + ":" + inner.listed[1].text) // Python's (host, port)
		}
		for _, v := range inner.listed {
			group.list = append(group.list, v.text)
		}
		if file, ok := inner.named["filename"]; ok && r.records && strings.HasSuffix(inner.named["class"].text, "FileHandler") {
			_, delayed := inner.named["delay"] // a handler for Python's dictConfig, which opens them all
			r.change(call{at: t.index}, startup.Need{Op: startup.Write, Path: file.text, Guarded: delayed || r.isRevised(t.index)})
		}
		return group
	}
	return unknown
}

// arguments reads up to and with the closing bracket or, if bare, to the end of the line.
// A block among them is read as statements, so that the body of a callback is seen.
func (r *reader) arguments(bare bool) arguments {
	args := arguments{named: map[string]value{}}
	for first := true; r.at < len(r.tokens); {
		if bare && (!r.onSameLine() && !r.peek(-1).is(",") || r.peek(0).is(";", "or", "if", "unless", "do", "||", "{", ")", "}")) ||
			!bare && r.accept(")", "]", "}") {
			break
		}
		if r.language == Ruby && r.peek(0).is(":") && r.peek(2).is("=>") {
			r.at++
		}
		switch key := r.peek(0); {
		case r.accept(","):
			first = true
			continue
		case first && (key.is("*") || key.is(".") && r.peek(1).is(".")):
			args.spread = true
			r.at++
		case r.peek(0).is("my"):
			r.at++
			continue
		case first && key.kind != mark && (r.peek(1).is(":", "=>") && (r.language != Ruby || r.peek(1).is("=>") || !r.peek(1).spaced) ||
			r.language == Python && r.peek(1).is("=")):
			r.at += 2
			args.named[key.value] = r.expression()
			r.noteDatabase(key.value, args.named[key.value], key.index)
		case first && !bare && r.nesting < maxNesting && r.accept("{"):
			r.nesting++
			maps.Copy(args.named, r.arguments(false).named)
			r.nesting--
		case first:
			args.listed = append(args.listed, r.statement())
		default:
			r.statement()
		}
		first = false
	}
	return args
}

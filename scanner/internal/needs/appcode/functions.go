package appcode

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// hook matches the methods that a language or a framework calls by their name, once their class is in use.
var hook = regexp.MustCompile(`^(?:__\w+|constructor|initialize|call|run|handle|ready|perform|get|post|put|patch|delete|do_[A-Z]+|on_\w+)$`)

// runner matches what surely runs the function or the class that it is given: a route, a server, a thread, a timer or a step of a sequence.
var runner = regexp.MustCompile(`^(?:route|api_route|get|post|put|patch|delete|all|use|path|add_url_rule|add_(?:get|post|route)|mount_proc|` +
	`before_request|on_event|middleware|asynccontextmanager|FastAPI|\w*[sS]erver?|listen|run|Thread|setInterval|setTimeout|` +
	`then|Promise|open|times|loop|new|mkdir|(?:read|write|append)File)$`)

// ordinaryEvent matches the events of a server at work.
var ordinaryEvent = regexp.MustCompile(`^(?:request|connection|listening|message|data|end)$`)

// isRun reports whether the function that starts or is named at a token is called at once, or is given to a runner.
func (s *source) isRun(at int) bool {
	start := s.statementStart(at)
	if s.syntax == Ruby && s.token(at).is("do", "{") {
		return slices.ContainsFunc(s.in(span{start, at}), func(t token) bool { return t.kind == word && runner.MatchString(t.value) })
	}
	if !s.token(start - 1).is("(") {
		return false
	}
	callee := s.token(start - 2)
	if callee.is("on", "once") {
		return ordinaryEvent.MatchString(s.token(start).value)
	}
	return runner.MatchString(callee.value) || callee.kind != word && s.token(s.after(start-1)).is("(")
}

// isRegistered reports whether the decorators of a function give it to a runner.
func (s *source) isRegistered(function *block) bool {
	for at := function.decorator.from; at < function.decorator.to; at = s.after(at) {
		if runner.MatchString(s.all[at].value) {
			return true
		}
	}
	return false
}

// isWrapped reports whether a function has a decorator of the application's own, which may skip it or swallow its failure.
func (s *source) isWrapped(function *block) bool {
	return slices.ContainsFunc(s.in(function.decorator), func(t token) bool {
		return s.token(t.index-1).is("@") && slices.ContainsFunc(s.blocks, func(b *block) bool { return b.name != nil && b.name.value == t.value })
	})
}

// use is a place that names a function or a class.
type use struct {
	*source
	at int
}

// reach tells which functions the start can come to.
type reach struct {
	*application
	uses    map[string][]use
	reached map[*block]bool
	loaded  map[*source]bool
}

func newReach(a *application) *reach {
	r := &reach{application: a, uses: map[string][]use{}, reached: map[*block]bool{}, loaded: map[*source]bool{}}
	for _, file := range slices.Sorted(maps.Keys(a.sources)) {
		s := a.sources[file]
		for at, t := range s.all {
			// To import or export a name is not to use it.
			listed := a.language == JavaScript && (s.token(at-1).is("{", ",") && s.token(at+1).is("}") || r.isInList(s, at))
			if !t.declares && !listed && (t.kind == word || t.kind == text && a.language == PHP) {
				r.uses[t.value] = append(r.uses[t.value], use{s, at})
			}
		}
	}
	return r
}

func (r *reach) readerOf(s *source) *reader { return &reader{application: r.application, source: s} }

// isInList reports whether a word stands among bare names in braces, as in "module.exports = { a, b }".
func (r *reach) isInList(s *source, at int) bool {
	for n := 0; n < maxStatement && s.token(at+1).is(","); n++ {
		if at += 2; s.token(at).is("}") || s.token(at).kind == word && s.token(at+1).is("}") {
			return true
		}
	}
	return false
}

// reaches reports whether something calls or registers a function or a class, with no guard on the way. nil is the top level.
func (r *reach) reaches(in *source, b *block) bool {
	if b == nil {
		return r.loads(in)
	}
	if answer, asked := r.reached[b]; asked {
		return answer
	}
	r.reached[b] = false // it does not reach itself
	name, isMethod := b.name.value, b.parent.keyword == "class" && b.parent.name != nil
	switch {
	case !r.loads(in), isMethod && !r.reaches(in, b.parent), in.isWrapped(b):
	case !in.installed && !isMethod && in.isRegistered(b), !isMethod && slices.Contains(r.entries, name),
		!in.installed && isMethod && hook.MatchString(name):
		r.reached[b] = true
	default:
		r.reached[b] = slices.ContainsFunc(r.uses[name], func(u use) bool {
			// The member of an object is not a function of this file, and in a package only a plain call is sure enough.
			isMember := u.token(u.at-1).is(".", "->") && r.language != Ruby
			if isMember && !isMethod && u.source == in || in.installed && (isMember || isMethod || !u.token(u.at+1).is("(")) {
				return false
			}
			called := u.token(u.at+1).is("(", ".", "->", "::") || r.language == Ruby || r.language == Perl || u.token(u.at-1).is("new", "extends")
			inherited := u.token(u.at - 3).is("class")
			if !called && !inherited && !u.isRun(u.at) {
				return false // it is only passed around
			}
			return r.comesTo(u)
		})
	}
	return r.reached[b]
}

// loads reports whether a file is the first, or is surely imported.
func (r *reach) loads(s *source) bool {
	if _, asked := r.loaded[s]; !asked {
		r.loaded[s] = false
		r.loaded[s] = s.importers == nil || s == r.first || slices.ContainsFunc(s.importers, r.comesTo)
	}
	return r.loaded[s]
}

func (r *reach) comesTo(u use) bool {
	in := r.readerOf(u.source)
	around := in.surroundings(u.at)
	return r.run.Step() && !around.skipped && !around.guarded && !in.onlyReportsFailure(call{at: u.at}) && r.reaches(u.source, around.function)
}

// scope is a function that the reader is in, with the variables that its parameters hide.
type scope struct {
	end    int
	hidden map[string]*value
}

// followScopes gives the parameters of a function, while it is read, the arguments of its latest call.
func (r *reader) followScopes() {
	at := r.peek(0).index
	for last := len(r.scopes) - 1; r.functions != nil && last >= 0 && (r.scopes[last].end <= at || r.at >= len(r.tokens)); last-- {
		for name, v := range r.scopes[last].hidden {
			if delete(r.variables, name); v != nil {
				r.variables[name] = *v
			}
		}
		r.scopes = r.scopes[:last]
	}
	for ; len(r.functions) > 0 && r.functions[0].body.from <= at; r.functions = r.functions[1:] {
		if b := r.functions[0]; b.keyword == "def" && b.name != nil && at < b.body.to {
			r.enter(b)
		}
	}
}

func (r *reader) enter(function *block) {
	entered, passed := scope{function.body.to, map[string]*value{}}, r.passed[function.name.value]
	if class := function.parent.name; class != nil && function.name.is("__init__", "initialize", "constructor", "__construct") {
		passed = r.passed[class.value]
	}
	for i, parameter := range r.parameters(function) {
		name := parameter[0].value
		given, isGiven := passed.get(i, name)
		if at := slices.IndexFunc(parameter, func(t token) bool { return t.is("=") }); !isGiven && !passed.spread && at >= 0 {
			given = r.evaluate(parameter[at+1:])
		}
		if entered.hidden[name] = nil; r.variables[name].text != "" {
			entered.hidden[name] = new(r.variables[name])
		}
		if delete(r.variables, name); given.name == "" && given.text != unknown.text {
			r.variables[name] = textValue(given.text)
		}
	}
	r.scopes = append(r.scopes, entered)
}

// parameters returns the tokens of each, from its name on.
func (r *reader) parameters(function *block) (all [][]token) {
	open := slices.IndexFunc(r.in(function.head), func(t token) bool { return t.is("(") })
	if open < 0 {
		return nil
	}
	from, end := function.head.from+open+1, r.partner[function.head.from+open]
	for at := from; at <= end; at = r.after(at) {
		if r.language == PHP && strings.HasPrefix(r.all[at].value, "$") && !strings.HasPrefix(r.all[from].value, "$") {
			from = at // a type stands before it
		}
		if at == end || r.all[at].is(",") {
			if from < at && !r.all[from].is("self", "cls") {
				all = append(all, r.all[from:at])
			}
			from = at + 1
		}
	}
	return all
}

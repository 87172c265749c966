package appcode

import (
	"cmp"
	"slices"
	"strings"
)

// span is a run of tokens, without its end.
type span struct{ from, to int }

// block is a part of the code that runs under a header: a branch, an attempt, its handler, a function or a class.
type block struct {
	keyword    string
	head, body span
	// earlier and later link the branches of one statement, such as if and else.
	earlier, later *block
	parent         *block
	children       []*block
	// name is that of a function or a class.
	name *token
	// decorator is the line above a Python function that registers it.
	decorator span
}

func (b *block) isTest() bool {
	return slices.Contains([]string{"if", "elif", "elsif", "elseif", "unless"}, b.keyword)
}

// source is one file, with its blocks as its language delimits them.
type source struct {
	syntax Language
	file   string
	lines  []string
	all    []token
	// partner holds the index of each bracket's other half, and of any other token its own.
	partner []int
	blocks  []*block
	// ends holds the blocks by the index of the token that follows them.
	ends map[int]*block
	// owner holds the innermost block around each token.
	owner []*block
	// importers are the places that load the file.
	importers []use
	// installed is set for a file of an installed package.
	installed bool
}

func parse(language Language, file, code string) *source {
	s := &source{syntax: language, file: file, lines: strings.Split(code, "\n"), all: tokenize(language, code), ends: map[int]*block{}}
	s.pairBrackets()
	switch language {
	case Python:
		s.findIndented()
	case Ruby:
		s.findEnded()
	default:
		s.findBraced()
	}
	s.nest()
	for _, b := range s.blocks {
		if b.name != nil {
			b.name.declares = true
		}
	}
	return s
}

func (s *source) token(at int) token {
	if at < 0 || at >= len(s.all) {
		return token{kind: mark}
	}
	return s.all[at]
}

func (s *source) in(part span) []token {
	return s.all[min(part.from, part.to, len(s.all)):min(part.to, len(s.all))]
}

func (s *source) pairBrackets() {
	var open []int
	for i, t := range s.all {
		s.partner = append(s.partner, i)
		if last := len(open) - 1; t.is("(", "[", "{") {
			open = append(open, i)
		} else if last >= 0 && t.kind == mark && slices.Contains([]string{"()", "[]", "{}"}, s.all[open[last]].value+t.value) {
			s.partner[i], s.partner[open[last]], open = open[last], i, open[:last]
		}
	}
}

// after returns the index that follows a token or, if that opens a bracket, the whole group.
func (s *source) after(at int) int {
	if at >= len(s.all) {
		return len(s.all)
	}
	return max(at, s.partner[at]) + 1
}

// startsStatement reports whether a token is the first of a statement.
func (s *source) startsStatement(at int) bool {
	before, t := s.token(at-1), s.token(at)
	switch {
	case at == 0 || before.is(";"):
		return true
	case before.line == t.line || t.continues:
		return false
	case s.syntax == Perl || s.syntax == PHP:
		return before.is("{", "}")
	}
	return s.syntax == Python || !before.is(",", "=", "+", "||", "&&", ".", "=>", "or", "and") && !t.is(".", "?.", "||", "&&", "+", "?")
}

// maxStatement bounds the search for either end of a statement, in tokens and groups.
const maxStatement = 500

func (s *source) statementEnd(from int) int {
	at := s.after(from)
	for n := 0; n < maxStatement && at < len(s.all) && !s.startsStatement(at) && !s.all[at].is(")", "]", "}", "else"); n++ {
		at = s.after(at)
	}
	return at
}

func (s *source) statementStart(at int) int {
	for n := 0; n < maxStatement && !s.startsStatement(at) && !s.token(at-1).is("(", "[", "{"); n++ {
		at = min(at-1, s.partner[at-1])
	}
	return at
}

// add notes a block whose header starts at a token, and links a later branch to the one that ends there.
func (s *source) add(at int, b *block) *block {
	if earlier := s.ends[at]; earlier != nil && s.token(at).is("else", "elif", "elsif", "elseif", "except", "catch", "rescue") {
		b.earlier, earlier.later = earlier, b
	}
	s.blocks = append(s.blocks, b)
	return b
}

func (s *source) end(b *block, at int) { b.body.to, s.ends[at] = at, b }

// addModifier notes a test that follows its statement, as Ruby and Perl allow.
func (s *source) addModifier(at int) {
	b := s.add(-1, &block{keyword: s.all[at].value, head: span{at + 1, s.statementEnd(at)}, body: span{s.statementStart(at), at}})
	if b.keyword == "rescue" {
		b.keyword, b.later = "begin", &block{keyword: "rescue", body: b.head}
	}
}

// findIndented finds Python's blocks.
func (s *source) findIndented() {
	var open []*block
	var decorator span
	for at := 0; at < len(s.all); at = s.after(at) {
		if !s.startsStatement(at) || s.token(at-1).line == s.all[at].line {
			continue
		}
		for len(open) > 0 && s.all[open[len(open)-1].head.from-1].column >= s.all[at].column {
			s.end(open[len(open)-1], at)
			open = open[:len(open)-1]
		}
		if s.all[at].is("@") {
			decorator = span{cmp.Or(decorator.from, at+1), s.statementEnd(at)}
			continue
		}
		colon := at
		for n := 0; n < maxStatement && colon < len(s.all) && !s.all[colon].is(":"); n++ {
			colon = s.after(colon)
		}
		if s.all[at].is("if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async") && colon < len(s.all) ||
			s.all[at].is("case") && colon < len(s.all) && s.all[colon].line == s.all[at].line {
			keyword := at
			if s.all[at].is("async") {
				keyword++
			}
			b := s.add(at, &block{keyword: s.all[keyword].value, head: span{at + 1, colon}, body: span{colon + 1, len(s.all)}})
			if s.all[keyword].is("def", "class") {
				b.name, b.decorator = &s.all[keyword+1], decorator
			}
			open = append(open, b)
		}
		decorator = span{}
	}
}

// findEnded finds Ruby's blocks.
func (s *source) findEnded() {
	var open []*block
	for at, t := range s.all {
		before, last := s.token(at-1), len(open)-1
		first := s.startsStatement(at) || before.is("=", "||=", "(", "{", "|", "do", "then")
		switch {
		case t.is("{") && (before.kind == word || before.is(")", "->")) && !first:
			s.add(-1, &block{keyword: "do", head: span{at + 1, at + 1}, body: span{at + 1, s.after(at)}})
			continue
		case t.kind != word || before.is(".", "def") || before.is(":") && !t.spaced || s.token(at+1).is(":") && !s.token(at+1).spaced:
			continue // a method, a symbol or a key
		case t.is("if", "unless", "rescue") && !first:
			s.addModifier(at)
			continue
		case t.is("end", "else", "elsif", "when", "rescue", "ensure") && last >= 0:
			s.end(open[last], at)
			if open = open[:last]; t.is("end") {
				continue
			}
		case t.is("do") && last >= 0 && open[last].head.to == at, t.is("while", "until") && !first,
			!t.is("if", "unless", "while", "until", "for", "case", "begin", "do", "def", "class", "module"):
			continue
		}
		head := span{at + 1, at + 1}
		for end := s.statementEnd(at); !t.is("begin", "do", "else", "ensure") && head.to < end && !s.all[head.to].is("then", "do", ";"); {
			head.to = s.after(head.to)
		}
		b := s.add(at, &block{keyword: t.value, head: head, body: span{head.to, len(s.all)}})
		if t.is("when") && last >= 0 {
			b.head = s.ends[at].head // the subject
		}
		if name := at + 1; t.is("def", "class") && name+2 < len(s.all) {
			if s.all[name+1].is(".") {
				name += 2 // def self.name
			}
			b.name = &s.all[name]
		}
		open = append(open, b)
	}
}

// findBraced finds the blocks of JavaScript, Perl and PHP.
func (s *source) findBraced() {
	for at, t := range s.all {
		b := &block{keyword: t.value, head: span{at + 1, at + 1}}
		start := at
		switch next := s.token(at + 1); {
		case t.is("switch") && next.is("(") && s.token(s.after(at+1)).is("{"):
			s.addCases(span{at + 1, s.after(at + 1)})
			continue
		case t.is("=>") && s.syntax == JavaScript && !s.isNamed(at):
			b.keyword, b.head.from = "lambda", min(at-1, s.partner[max(at-1, 0)])+1
		case t.kind == text || s.token(at-1).is(".", "->", "::") || t.is("else") && next.is("if"):
			continue
		case t.is("if", "elsif", "elseif", "unless", "catch"), t.is("for", "foreach", "while") && next.is("("):
			if next.is("(") {
				b.head.to = s.after(at + 1)
			}
			if s.token(at - 1).is("else") {
				start--
			}
			if s.syntax == Perl && !s.token(b.head.to).is("{") {
				s.addModifier(at)
				continue
			}
		case t.is("function", "sub") && next.is("(", "{") && !s.isNamed(at):
			b.keyword, b.head.to = "lambda", s.outermost(span{at, min(at+maxStatement, len(s.all))}, "{")
		case t.is("else"), t.is("try", "eval") && next.is("{"):
		case !s.readDefinition(at, b):
			continue
		}
		s.add(start, b).body.from = b.head.to
		if s.end(b, s.bodyEnd(b.head.to)); b.keyword == "lambda" {
			b.body.to = s.outermost(b.body, ",")
		}
	}
}

// isNamed reports whether a token is in the head of the function that was found last.
func (s *source) isNamed(at int) bool {
	last := len(s.blocks) - 1
	return last >= 0 && s.blocks[last].name != nil && at < s.blocks[last].head.to
}

// addCases notes the branches of a switch. Each has the subject for its head, and starts with its label.
func (s *source) addCases(subject span) {
	end := s.partner[subject.to]
	for at := s.outermost(span{subject.to + 1, end}, "case", "default"); at < end; {
		next := s.outermost(span{at + 1, end}, "case", "default")
		s.add(-1, &block{keyword: s.all[at].value, head: subject, body: span{at + 1, next}})
		at = next
	}
}

func (s *source) bodyEnd(from int) int {
	switch first := s.token(from); {
	case first.is("{"):
		return s.after(from)
	case first.is(":"): // PHP's "if (a): … endif"
		for n := 0; n < maxStatement && from < len(s.all) && !s.all[from].is("endif", "else", "elseif"); n++ {
			from = s.after(from)
		}
		return from
	}
	return s.statementEnd(from)
}

// readDefinition reports whether a token is the name of a function or a class that is defined there, and completes its block.
func (s *source) readDefinition(at int, b *block) bool {
	t, before, end := s.all[at], s.token(at-1), at+1
	switch {
	case t.kind != word || t.is("for", "while", "switch", "function", "sub", "with"):
		return false
	case before.is("function", "sub", "class"):
		if s.token(at-2).is("(", ",") || s.token(at-2).is("async") && s.token(at-3).is("(", ",") {
			return false // named, and yet an argument
		}
		for n := 0; n < maxStatement && end < len(s.all) && !s.all[end].is("{", ";"); n++ {
			end = s.after(end)
		}
	case s.token(end).is("=") && before.kind == word || s.token(end).is("=") && s.syntax == PHP:
		if end++; s.token(end).is("async") {
			end++
		}
		if s.token(end).is("function", "sub") {
			for n := 0; n < maxStatement && end < len(s.all) && !s.all[end].is("{"); n++ {
				end = s.after(end)
			}
		} else if end = s.after(end) + 1; s.syntax != JavaScript || !s.token(end-1).is("=>") {
			return false
		}
	default: // a method
		if end = s.after(end); s.syntax != JavaScript || !s.token(at+1).is("(") || !s.token(end).is("{") {
			return false
		}
	}
	if b.keyword, b.name, b.head = "def", &s.all[at], (span{at, end}); before.is("class") {
		b.keyword = "class"
	}
	return true
}

// nest gives each block and each token the block around it. The outermost is the file itself.
func (s *source) nest() {
	slices.SortStableFunc(s.blocks, func(a, b *block) int { return cmp.Or(a.body.from-b.body.from, b.body.to-a.body.to) })
	inner, next := &block{body: span{0, len(s.all) + 1}}, 0
	for at := range len(s.all) + 1 {
		for inner.body.to <= at {
			inner = inner.parent
		}
		for ; next < len(s.blocks) && s.blocks[next].body.from <= at; next++ {
			b := s.blocks[next]
			if b.parent, inner.children = inner, append(inner.children, b); b.body.to > at {
				inner = b
			}
		}
		s.owner = append(s.owner, inner)
	}
}

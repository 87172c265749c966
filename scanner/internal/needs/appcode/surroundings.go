package appcode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// surroundings is what the blocks around a token say about it.
type surroundings struct {
	// skipped is set behind a condition that is false here, such as a variable that is not set.
	skipped bool
	// guarded is set where the code is not surely reached, or where a failure is swallowed.
	// Whatever the reader cannot decide is a guard, so that what it does not know never becomes an error.
	guarded        bool
	testsExistence bool
	// open is set behind a condition that could not be decided.
	open bool
	// function is the innermost one that has a name.
	function *block
}

var (
	accessTest = regexp.MustCompile(`gete?uid|\.e?uid\b|\$[<>]|os\.access|accessSync|writable|-w `)
	existence  = regexp.MustCompile(`(?i)exist|is_?(?:dir|file)|(?:directory|file)\?|(?:^|[(!]|not)-[efd]\b`)
	// ends matches a statement that leaves the code around it with no failure.
	ends = regexp.MustCompile(`^(?:return|continue|abort\(|halt|raise HTTP|next|last|(?:\w+\.)?_?exit(?:\(0?\)| 0)?;?$|os\.exec)`)
)

func (r *reader) surroundings(at int) surroundings {
	var s surroundings
	r.weighInline(&s, at)
	for b := r.owner[at]; b != nil && r.run.Handle(len(b.children)); b = b.parent {
		for _, child := range b.children {
			if child.body.to <= at && !child.isBranchBefore(at) {
				r.weighExits(&s, child)
			}
		}
		r.weighEntry(&s, b)
		if s.guarded = s.guarded || r.swallows(b) || r.awaitsFailure(b); b.keyword == "def" && b.name != nil {
			s.function = b
			break // what lies around it guards its definition, not its calls
		}
	}
	return s
}

// spell joins the code in a span, less what stands in quotes, so that its layout does not show.
func (r *reader) spell(part span) string {
	tokens := r.in(part)
	if len(tokens) == 0 || !r.run.Handle(4*len(tokens)) {
		return ""
	}
	var code strings.Builder
	for i, t := range tokens {
		if i > 0 && t.kind != mark && tokens[i-1].kind != mark {
			code.WriteByte(' ')
		}
		if t.kind != text {
			code.WriteString(t.value)
		}
	}
	return code.String()
}

func (r *reader) weighInline(s *surroundings, at int) {
	if test, taken := r.inlineTest(at); test.from < test.to {
		r.weigh(s, &block{head: test}, taken)
	}
}

// weighEntry weighs what it takes to enter a block.
func (r *reader) weighEntry(s *surroundings, b *block) {
	switch b.keyword {
	case "if", "elif", "elsif", "elseif", "unless":
		r.weigh(s, b, true)
	case "case", "when", "default":
		subject, label := r.evaluate(r.in(b.head)), r.token(b.body.from)
		known := b.keyword == "case" && label.kind == text && subject.decided && startup.Known(subject.text)
		s.skipped = s.skipped || known && subject.text != label.value
		s.guarded = s.guarded || !known && !request.MatchString(r.spell(b.head))
	case "for", "foreach", "while", "until":
		s.guarded = s.guarded || r.installed || !r.loopsOnce(b)
	case "except":
		s.guarded = s.guarded || r.installed
	case "do", "lambda":
		s.guarded = s.guarded || !r.isRun(b.head.from-1)
	}
	for earlier := b.earlier; earlier != nil && earlier.isTest(); earlier = earlier.earlier {
		r.weigh(s, earlier, false)
	}
}

var endless = regexp.MustCompile(`^\(?(?:[Tt]rue|1|;;)\)?$| in range\(|accept\b`)

// loopsOnce reports whether the body of a loop surely runs.
func (r *reader) loopsOnce(b *block) bool {
	head := r.in(b.head)
	if in := slices.IndexFunc(head, func(t token) bool { return t.is("in") }); in >= 0 {
		if list := r.evaluate(head[in+1:]).list; len(list) > 0 && startup.Known(list[0]) {
			return true
		}
	}
	holds, known := r.decide(head)
	return holds && known && b.keyword == "while" || endless.MatchString(r.spell(b.head)) || request.MatchString(r.spell(b.head))
}

// isBranchBefore reports whether a token lies in a later branch of a block's statement.
func (b *block) isBranchBefore(at int) bool {
	for ; b != nil; b = b.later {
		if at < b.body.to {
			return true
		}
	}
	return false
}

// weighExits weighs a branch for the code after it, which a return in it would skip.
func (r *reader) weighExits(s *surroundings, b *block) {
	body := r.in(b.body)
	if !b.isTest() && b.keyword != "else" && b.keyword != "case" && b.keyword != "when" || !r.run.Handle(len(body)) {
		return
	}
	for _, t := range body {
		if !t.is("return", "continue", "next", "last", "abort", "halt", "raise", "exit", "sys", "process", "os") || r.leavesInner(b, t) ||
			!ends.MatchString(r.spell(span{t.index, min(r.statementEnd(t.index), b.body.to)})) {
			continue
		}
		var exit surroundings
		if r.weighEntry(&exit, b); exit.skipped {
			return
		}
		s.skipped = s.skipped || !exit.open && !exit.guarded && r.owner[t.index] == b
		s.guarded, s.testsExistence = s.guarded || exit.guarded, s.testsExistence || exit.testsExistence
	}
}

// leavesInner reports whether a token belongs to a function inside a block.
func (r *reader) leavesInner(b *block, t token) bool {
	for inner := r.owner[t.index]; inner != b && inner != nil; inner = inner.parent {
		if inner.keyword == "def" || inner.keyword == "lambda" {
			return true
		}
	}
	return false
}

// weigh weighs the test of a branch, for code that runs when the branch is taken, or when it is not.
func (r *reader) weigh(s *surroundings, branch *block, taken bool) {
	test := r.spell(branch.head)
	holds, known := r.decide(r.in(branch.head))
	wanted := taken != (branch.keyword == "unless")
	s.open = s.open || !known
	s.guarded = s.guarded || accessTest.MatchString(test) || !known && !r.happens(branch.head, wanted)
	s.testsExistence = s.testsExistence || existence.MatchString(test)
	s.skipped = s.skipped || known && holds != wanted
}

// evaluate gives the value of tokens that are one expression. It records nothing.
func (r *reader) evaluate(tokens []token) value {
	inner := *r
	inner.tokens, inner.at, inner.records, inner.functions = tokens, 0, false, nil
	if v := inner.expression(); inner.at == len(tokens) {
		return v
	}
	return unknown
}

var asksWho = regexp.MustCompile(`(?i)\b(?:\w*gete?uid|getuser|\w*getpwuid|getlogin|userInfo|Process\.e?uid)\b|\$[<>]`)

// noteUserChecks records the branches that give up unless the process is one certain user.
func (r *reader) noteUserChecks() {
	for _, b := range r.blocks {
		if !b.isTest() {
			continue
		}
		test := r.spell(b.head)
		differs := strings.Contains(test, "!=") || strings.Contains(test, " ne ")
		if differs != (b.keyword == "unless") && asksWho.MatchString(test) && r.givesUp(b.body) {
			r.need(call{at: b.head.from - 1}, startup.Need{Op: startup.Root, Why: "refuses to run as any user but one", Guarded: true, Advice: "drop the check"})
		}
	}
}

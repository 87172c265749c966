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
	// guarded is set behind a test of the UID or of access, or where a failure is swallowed.
	// In an installed package, which serves many uses, any condition that stays open is a guard.
	guarded        bool
	testsExistence bool
	// function is the innermost one that has a name.
	function *block
}

var (
	accessTest = regexp.MustCompile(`gete?uid|\.e?uid\b|\$[<>]|os\.access|accessSync|writable|-w `)
	// otherStage is the name of a class of settings that an image is not started with.
	otherStage = regexp.MustCompile(`^(?:Dev(?:elopment)?|Test(?:ing)?)(?:Config|Settings)?$`)
	existence  = regexp.MustCompile(`(?i)exist|is_?dir|directory\?`)
)

func (r *reader) surroundings(at int) surroundings {
	var s surroundings
	if test, taken := r.inlineTest(at); test.from < test.to {
		r.weigh(&s, &block{head: test}, taken)
	}
	for b := r.owner[at]; b != nil && r.run.Handle(len(b.children)); b = b.parent {
		for _, child := range b.children {
			if child.body.to <= at && child.isTest() && child.earlier == nil && r.returns(child) {
				r.weigh(&s, child, false)
			}
		}
		if b.isTest() {
			r.weigh(&s, b, true)
		} else if label := r.token(b.body.from); b.keyword == "case" && r.language != Ruby && label.kind == text {
			subject := r.evaluate(r.in(b.head))
			s.skipped = s.skipped || subject.decided && startup.Known(subject.text) && subject.text != label.value
		} else if r.installed && slices.Contains([]string{"for", "while", "except"}, b.keyword) {
			s.guarded = true
		}
		s.guarded = s.guarded || b.keyword == "class" && b.name != nil && otherStage.MatchString(b.name.value)
		for earlier := b.earlier; earlier != nil && earlier.isTest(); earlier = earlier.earlier {
			r.weigh(&s, earlier, false)
		}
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

// returns reports whether a branch ends its function.
func (r *reader) returns(b *block) bool {
	body := r.in(b.body)
	return r.run.Handle(len(body)) && slices.ContainsFunc(body, func(t token) bool { return t.is("return") && r.owner[t.index] == b })
}

// weigh weighs the test of a branch, for code that runs when the branch is taken, or when it is not.
func (r *reader) weigh(s *surroundings, branch *block, taken bool) {
	test := r.spell(branch.head)
	holds, known := r.decide(r.in(branch.head))
	s.guarded = s.guarded || accessTest.MatchString(test) || r.installed && !known
	s.testsExistence = s.testsExistence || existence.MatchString(test)
	s.skipped = s.skipped || known && holds != (taken != (branch.keyword == "unless"))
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

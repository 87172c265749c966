package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// selection is what a parameter stands for, before any operator.
type selection struct {
	name   string
	values []string
	// all is "@" or "*" when the values are a list.
	all string
}

func (sh *shell) selection(p *syntax.ParamExp) selection {
	s := selection{name: p.Param.Value}
	if p.Names != 0 {
		return selection{values: sh.names(s.name), all: "@"}
	}
	if word, ok := p.Index.(*syntax.Word); ok && text.Among(word.Lit(), "@ *") {
		s.all = word.Lit()
	}
	if p.Excl && s.all != "" {
		s.values = sh.lookup(s.name).keys
		return s
	}
	if p.Excl {
		if s.name = sh.Value(s.name); !text.Known(s.name) {
			return selection{values: []string{unknown}}
		}
		if name, ok := strings.CutSuffix(s.name, "[@]"); ok {
			s.name, s.all = name, "@"
		}
	}
	if s.name == "@" || s.name == "*" {
		s.all = s.name
	}
	v := sh.lookup(s.name)
	sh.seen.causes = status{Causes: sh.seen.causes}.Because(v.causes...).Causes
	if s.all != "" {
		s.values = v.values
	} else if value, set := v.get(sh.key(v, p.Index)); set {
		s.values = []string{value}
	}
	for _, value := range s.values {
		sh.Spend(1 + len(value)/16)
	}
	return s
}

func (sh *shell) parameter(p *syntax.ParamExp, q quoting) []piece {
	if p.Param == nil {
		return []piece{expanded(unknown, q)}
	}
	s := sh.selection(p)
	if p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull {
		if pieces, decided := sh.fallback(p.Exp, s, q); decided {
			return pieces
		}
	} else if len(s.values) == 0 && s.all == "" && sh.options["nounset"] && syntax.ValidName(s.name) && sh.ParentHandling >= process.Checked {
		sh.Supply(s.name)
		s.values = []string{process.Given}
	}
	sh.noteEmpty(s)
	if len(s.values) == 0 && s.all == "" {
		s.values = []string{""}
	}
	values := sh.operate(p, s)
	if p.Length || s.all == "*" && q != unquoted {
		separators := sh.separators()
		return []piece{expanded(strings.Join(values, separators[:min(1, len(separators))]), q)}
	}
	var pieces []piece
	for i, value := range values {
		if i > 0 {
			pieces = append(pieces, piece{breaks: true})
		}
		pieces = append(pieces, expanded(value, q))
	}
	return pieces
}

func (sh *shell) noteEmpty(s selection) {
	if sh.seen.empty == "" && s.all == "" && (len(s.values) == 0 || s.values[0] == "") && syntax.ValidName(s.name) {
		sh.seen.empty = s.name
	}
}

// fallback does the operators - = ? and +. It leaves undecided those that give the parameter's own value.
func (sh *shell) fallback(e *syntax.Expansion, s selection, q quoting) (pieces []piece, decided bool) {
	absent := text.Is(len(s.values) == 0)
	if operator := e.Op.String(); strings.HasPrefix(operator, ":") || slices.Equal(s.values, []string{unknown}) {
		absent = text.Empty(strings.Join(s.values, " "))
	}
	word := func() []piece {
		if e.Word == nil {
			sh.noteEmpty(s)
			return []piece{expanded("", q)}
		}
		pieces := sh.pieces(e.Word.Parts, q)
		for i := range pieces {
			pieces[i].loose = !pieces[i].quoted
		}
		return pieces
	}
	switch e.Op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if absent == text.No {
			return word(), true
		}
		if absent == text.Maybe {
			return []piece{expanded(unknown, q)}, true
		}
		return nil, false
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if absent == text.Yes && syntax.ValidName(s.name) {
			sh.Supply(s.name)
		}
		return []piece{expanded(process.Given, q)}, absent == text.Yes
	}
	if absent != text.Yes {
		return nil, false
	}
	pieces = word()
	if e.Op == syntax.AssignUnset || e.Op == syntax.AssignUnsetOrNull {
		sh.set(s.name, flatten(pieces, nil))
	}
	return pieces, true
}

func (sh *shell) operate(p *syntax.ParamExp, s selection) []string {
	switch {
	case p.Length && s.all != "" && !slices.Contains(s.values, unknown):
		return []string{strconv.Itoa(len(s.values))}
	case p.Length && !text.Known(s.values...):
		return []string{unknown}
	case p.Length:
		return []string{strconv.Itoa(len(s.values[0]))}
	case p.Slice != nil:
		return sh.slice(p.Slice, s)
	case p.Repl == nil && (p.Exp == nil || p.Exp.Op <= syntax.AssignUnsetOrNull):
		return s.values
	}
	values := make([]string, len(s.values))
	for i, value := range s.values {
		switch {
		case !sh.Spend(len(value)):
			return []string{unknown}
		case p.Repl != nil:
			values[i] = sh.replace(value, p.Repl)
		default:
			values[i] = sh.transform(value, p.Exp)
		}
	}
	return values
}

func (sh *shell) slice(bounds *syntax.Slice, s selection) []string {
	items, partial := s.values, false
	if s.all == "" {
		start, _ := text.Ends(s.values[0])
		items, partial = strings.Split(start, ""), !text.Known(s.values[0])
		sh.Spend(len(items))
	} else if s.name == s.all {
		items = append([]string{sh.name}, items...)
	}
	from, err := strconv.Atoi(sh.arithmetic(bounds.Offset))
	count := len(items) + 1
	if bounds.Length != nil && err == nil {
		count, err = strconv.Atoi(sh.arithmetic(bounds.Length))
	}
	if err != nil || partial && (from < 0 || count < 0 || count > len(items)-from) {
		return []string{unknown}
	}
	if from < 0 {
		from += len(items)
	}
	items = items[min(max(from, 0), len(items)):]
	if count < 0 {
		count += len(items)
	}
	if items = items[:min(max(count, 0), len(items))]; s.all == "" {
		return []string{strings.Join(items, "")}
	}
	return items
}

func (sh *shell) replace(value string, r *syntax.Replace) string {
	glob, with, before, after := sh.pattern(r.Orig), sh.literal(r.With), "", ""
	if rest, ok := strings.CutPrefix(glob, "#"); ok && !r.All {
		glob, before = rest, "^"
	} else if rest, ok := strings.CutPrefix(glob, "%"); ok && !r.All {
		glob, after = rest, "$"
	} else if glob == "" {
		return value
	}
	re := sh.Compile(before, glob, after, sh.caseMode())
	if re == nil || !sh.Spend(len(value)*len(glob)/16) {
		return unknown
	}
	replaced := 0
	return text.Bounded(re.ReplaceAllStringFunc(value, func(match string) string {
		if replaced++; replaced > 1 && !r.All || !sh.Spend(len(with)) {
			return match
		}
		return with
	}))
}

func (sh *shell) transform(value string, e *syntax.Expansion) string {
	first := min(1, len(value))
	if !text.Known(value) {
		first = 0
	}
	switch e.Op {
	case syntax.UpperAll:
		return strings.ToUpper(value)
	case syntax.LowerAll:
		return strings.ToLower(value)
	case syntax.UpperFirst:
		return strings.ToUpper(value[:first]) + value[first:]
	case syntax.LowerFirst:
		return strings.ToLower(value[:first]) + value[first:]
	case syntax.RemSmallPrefix:
		return sh.trim(value, "^", e.Word, "", pattern.Shortest)
	case syntax.RemLargePrefix:
		return sh.trim(value, "^", e.Word, "", 0)
	case syntax.RemSmallSuffix:
		return sh.trim(value, "^.*", e.Word, "$", pattern.Shortest)
	case syntax.RemLargeSuffix:
		return sh.trim(value, "", e.Word, "$", 0)
	}
	if sh.literal(e.Word) == "Q" {
		return quote(value)
	}
	return unknown
}

func (sh *shell) trim(value, before string, word *syntax.Word, after string, mode pattern.Mode) string {
	glob := sh.pattern(word)
	re := sh.Compile(before, glob, after, mode)
	if re == nil || !sh.Spend(len(value)*len(glob)/16) {
		return unknown
	}
	if at := re.FindStringSubmatchIndex(value); at != nil {
		return value[:at[2]] + value[at[3]:]
	}
	if !text.Known(value) && strings.Contains(glob, "*") {
		return unknown
	}
	return value
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

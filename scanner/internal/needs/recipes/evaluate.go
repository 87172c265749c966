package recipes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/jvm"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// Bounds on what one value may give.
const (
	maxResults = 2000
	maxLength  = 4 << 20
)

// reading is one recipe applied to one command.
type reading struct {
	recipe   *recipe
	run      *startup.Run
	cmd      startup.Command
	line     commandLine
	settings settings
	opened   *jvm.Application
	// it is the item in hand, section the block that "./" refers to, and current the config file being read.
	it      []result
	section *setting
	current string
	// doubt is set when an answer rested on something that could not be seen. The need is then only possible.
	doubt bool
}

// result is one text that a value gave.
type result struct {
	text string
	// evidence is empty for a default or a flag, which the command itself stands for.
	evidence report.Evidence
	// file is set when the text is all of that file, so that a part of it can be quoted with its line.
	file string
}

func plain(texts ...string) []result {
	results := make([]result, len(texts))
	for i, text := range texts {
		results[i].text = text
	}
	return results
}

func (e *reading) evaluate(v *value) []result {
	if v == nil || !e.run.Step() || !e.allows(v.guard) {
		return nil
	}
	var results []result
	if v.template != nil {
		results = e.expand(v.template)
	}
	for _, alternative := range v.first {
		if results = e.evaluate(alternative); len(results) > 0 {
			break
		}
	}
	for _, part := range v.all {
		results = append(results, e.evaluate(part)...)
	}
	return e.refine(results, v.filter)
}

// evaluateWith evaluates a value with an item in hand.
func (e *reading) evaluateWith(it result, v *value) []result {
	defer func(outer []result) { e.it = outer }(e.it)
	e.it = []result{it}
	return e.evaluate(v)
}

// lastText returns the last text of some results, or "".
func lastText(results []result) string {
	if len(results) == 0 {
		return ""
	}
	return results[len(results)-1].text
}

// expand gives every combination of a template's pieces, and so nothing if one of them gives nothing.
func (e *reading) expand(t template) []result {
	results := plain("")
	for _, p := range t {
		tails := e.resolve(p)
		var longer []result
		for _, head := range results {
			for _, tail := range e.atMost(maxResults-len(longer), tails) {
				longer = append(longer, concatenate(head, tail))
			}
		}
		if results = longer; len(results) == 0 {
			break
		}
	}
	return results
}

func (e *reading) atMost(limit int, results []result) []result {
	if len(results) > limit {
		e.run.NoteGap(e.cmd.Origin, "a setting of "+e.cmd.Path+" has too many values to follow")
	}
	return results[:min(len(results), limit)]
}

func concatenate(head, tail result) result {
	if head.text == "/" && strings.HasPrefix(tail.text, "/") {
		head.text = ""
	}
	if head.text += tail.text; len(head.text) > maxLength {
		head.text = startup.Unknown
	}
	if head.evidence.Source == "" {
		head.evidence = tail.evidence
	}
	if head.text == tail.text {
		head.file = tail.file
	}
	return head
}

func (e *reading) resolve(p piece) []result {
	switch {
	case p.name == "":
		return plain(p.literal)
	case len(p.args) == 0 && givenVariables[p.name] != nil:
		return givenVariables[p.name](e)
	case len(p.args) == 0:
		return e.evaluate(e.recipe.vars[p.name])
	}
	args := make([][]result, len(p.args))
	for i, arg := range p.args {
		for _, alternative := range arg {
			args[i] = append(args[i], e.expand(alternative)...)
		}
	}
	results := functions[p.name](e, args)
	if !p.every && len(results) > 1 {
		return results[len(results)-1:]
	}
	return results
}

func (e *reading) refine(results []result, f filter) []result {
	var refined []result
	for _, r := range results {
		if f.except == nil || !f.except.MatchString(r.text) {
			refined = append(refined, pick(f.pick, r)...)
		}
	}
	refined = e.atMost(maxResults, refined)
	for i, r := range refined {
		if f.in != nil && r.text != "" && !path.IsAbs(r.text) {
			if dir := lastText(e.evaluate(f.in)); dir != "" {
				refined[i].text = below(dir, r.text)
			}
		}
	}
	return refined
}

// below joins a relative path to a directory. It leaves ".." alone, as that depends on links.
func below(dir, name string) string {
	switch {
	case path.IsAbs(name):
		return name
	case name == ".":
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + strings.TrimPrefix(name, "./")
}

// pick gives each match of a pattern in a text: its first group that matched, else all of it.
func pick(pattern *regexp.Regexp, from result) []result {
	if pattern == nil {
		return []result{from}
	}
	var picked []result
	for _, bounds := range pattern.FindAllStringSubmatchIndex(from.text, maxResults+1) {
		start, end := bounds[0], bounds[1]
		for group := range slices.Chunk(bounds[2:], 2) {
			if group[1] > group[0] {
				start, end = group[0], group[1]
				break
			}
		}
		picked = append(picked, from.part(start, end))
	}
	if picked == nil && strings.HasPrefix(from.text, startup.Unknown) {
		// It might have matched, so no default may take its place.
		return []result{from}
	}
	return picked
}

func (r result) part(start, end int) result {
	if r.file != "" {
		before := r.text[:start]
		line, _, _ := strings.Cut(r.text[strings.LastIndexByte(before, '\n')+1:], "\n")
		r.evidence = report.Evidence{Source: r.file, Line: 1 + strings.Count(before, "\n"), Text: line}
	}
	r.text, r.file = r.text[start:end], ""
	return r
}

// truth is the answer to a condition.
type truth int

const (
	no truth = iota
	perhaps
	yes
)

func (e *reading) test(c condition) truth {
	answer := no
	for _, r := range e.expand(c.template) {
		switch {
		case r.text == startup.Unknown:
			answer = perhaps
		case c.is == nil || c.is.MatchString(r.text):
			return yes
		case !startup.Known(r.text):
			answer = perhaps
		}
	}
	return answer
}

func (e *reading) surely(c condition) bool { return e.test(c) == yes }

// allows lets an open question pass, but with doubt.
func (e *reading) allows(g guard) bool {
	var open bool
	is := func(wanted truth) func(condition) bool {
		return func(c condition) bool {
			answer := e.test(c)
			open = open || answer == perhaps
			return answer == wanted
		}
	}
	if slices.ContainsFunc(g.when, is(no)) || slices.ContainsFunc(g.unless, is(yes)) {
		return false
	}
	e.doubt = e.doubt || open
	return true
}

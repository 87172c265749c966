package withhold

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// maxTrials bounds the analyses for one pod. What has not been tried by then is withheld.
const maxTrials = 2000

var (
	line  = regexp.MustCompile(`[^\n]+`)
	field = regexp.MustCompile("[^\\s\"'`]+")
	word  = regexp.MustCompile(`[^\s"'=:,;?&@|<>(){}\[\]$\\` + "`]+")
	// harmless fields are syntax, small numbers and the names of flags. They keep an excerpt readable.
	harmless  = regexp.MustCompile(`^(?:.{0,3}|--[a-z-]+)$`)
	plainPath = regexp.MustCompile(`^/[a-z0-9_./:-]*$`)
)

// cut replaces a part of a value.
type cut struct {
	value, start, end int
	with              string
}

// cutKey tells a cut by its text, which outlasts a pass.
type cutKey struct {
	value      int
	text, with string
}

// passes give ever finer cuts of a value: all of it, its lines, its fields, and the words in those.
// The last is for a word of which only a trait counts, such as its length.
var passes = []func(value) []cut{
	func(v value) []cut {
		if v.kind == argument || v.text == "" {
			return nil
		}
		return []cut{{end: len(v.text), with: report.UnknownText}}
	},
	func(v value) []cut {
		if !strings.Contains(v.text, "\n") {
			return nil
		}
		return matches(line, v.text, 0, "")
	},
	func(v value) []cut { return fields(v.text) },
	func(v value) []cut { return words(v.text, report.WithheldWord) },
	func(v value) []cut { return words(v.text, report.StandInWord) },
}

func words(text, with string) (cuts []cut) {
	for _, c := range fields(text) {
		cuts = append(cuts, matches(word, text[c.start:c.end], c.start, with)...)
	}
	return slices.DeleteFunc(cuts, func(c cut) bool { return report.LacksWords(text[c.start:c.end]) })
}

func fields(text string) []cut {
	return slices.DeleteFunc(matches(field, text, 0, report.WithheldWord), func(c cut) bool { return harmless.MatchString(text[c.start:c.end]) })
}

func matches(pattern *regexp.Regexp, text string, offset int, with string) (cuts []cut) {
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		cuts = append(cuts, cut{start: offset + at[0], end: offset + at[1], with: with})
	}
	return cuts
}

// reducer makes every cut after which the pod still passes the trial.
type reducer struct {
	whole  report.Pod
	values []value
	same   sameOutcome
	trials int
	// made holds the cuts of this pass, in order, and needed those that were refused.
	made       []cut
	needed     map[cutKey]bool
	incomplete bool
}

func (r *reducer) pass(cutsOf func(value) []cut) {
	var cuts []cut
	for i, v := range r.values {
		if r.isSpared(i) {
			continue
		}
		for _, c := range cutsOf(v) {
			if c.value = i; r.key(c).text != c.with && !r.needed[r.key(c)] {
				cuts = append(cuts, c)
			}
		}
	}
	r.try(cuts)
	for i, text := range r.texts(r.made) {
		r.values[i].text = text
	}
	r.made = nil
}

func (r *reducer) isSpared(i int) bool {
	v := r.values[i]
	switch {
	case v.text == report.UnknownText:
		return true
	case v.kind == variable && slices.Contains(searchPaths, v.name):
		return true
	}
	isProgram := i == 0 && v.kind == argument && word.FindString(v.text) == v.text && len(r.whole.Entrypoint) > 0
	return isProgram || r.same == nil && v.kind != file && plainPath.MatchString(v.text)
}

// try makes the cuts all at once if it can, and else each half by itself.
func (r *reducer) try(cuts []cut) {
	if len(cuts) == 0 {
		return
	}
	r.trials++
	switch all := slices.Concat(r.made, cuts); {
	case r.same == nil || r.trials > maxTrials:
		r.made, r.incomplete = all, true
	case r.same(r.pod(all)):
		r.made = all
	case len(cuts) == 1:
		r.needed[r.key(cuts[0])] = true
	default:
		r.try(cuts[:len(cuts)/2])
		r.try(cuts[len(cuts)/2:])
	}
}

func (r *reducer) key(c cut) cutKey {
	return cutKey{c.value, r.values[c.value].text[c.start:c.end], c.with}
}

func (r *reducer) pod(cuts []cut) report.Pod { return withValues(r.whole, r.texts(cuts)) }

func (r *reducer) texts(cuts []cut) []string {
	texts := make([]string, len(r.values))
	for i, v := range r.values {
		var text strings.Builder
		done := 0
		for ; len(cuts) > 0 && cuts[0].value == i; cuts = cuts[1:] {
			text.WriteString(v.text[done:cuts[0].start] + cuts[0].with)
			done = cuts[0].end
		}
		texts[i] = text.String() + v.text[done:]
	}
	return texts
}

package render

import (
	"maps"
	"slices"
	"strings"
)

// commentBytes leaves room for a pipeline's own words in the 65,536 characters that GitHub allows in a comment.
const commentBytes = 60_000

// comment is a Markdown report in pieces, of which the least important are left out until it fits.
type comment struct {
	head                   string
	rows, notices, details pieces
}

// piece is a run of whole Markdown blocks or table rows.
type piece struct {
	text string
	// parent is the heading that the piece needs, and closing what a heading's section ends with.
	parent, closing *piece
	// noun counts the piece if it is left out. One without is shown only for the sake of another.
	noun   string
	weight int
	kept   bool
}

type pieces []*piece

func (list *pieces) add(parent *piece, text string) *piece {
	*list = append(*list, &piece{text: text, parent: parent})
	return (*list)[len(*list)-1]
}

func (list *pieces) end(heading *piece, text string) { heading.closing = list.add(nil, text) }

func (p *piece) counts(noun string, weight int) { p.noun, p.weight = noun, weight }

// weightOf puts errors before warnings, and among equals those first that fail the gate.
func weightOf(t tone, stopsGate bool) int {
	if stopsGate {
		return 2*t.Rank() + 1
	}
	return 2 * t.Rank()
}

func (list pieces) size() (bytes int) {
	for _, p := range list {
		bytes += len(p.text)
	}
	return bytes
}

// keep marks the weightiest pieces that fit the room, and returns how much they take.
// Once one does not fit, no lighter one is kept.
func (list pieces) keep(room int) (used int) {
	lightest := 0
	for _, p := range slices.SortedStableFunc(slices.Values(list), func(a, b *piece) int { return b.weight - a.weight }) {
		if p.noun == "" || p.weight < lightest {
			continue
		}
		var needed pieces
		for part := p; part != nil && !part.kept; part = part.parent {
			if needed = append(needed, part); part.closing != nil {
				needed = append(needed, part.closing)
			}
		}
		if used+needed.size() > room {
			lightest = p.weight
			continue
		}
		used += needed.size()
		for _, part := range needed {
			part.kept = true
		}
	}
	return used
}

// fitted returns the comment. If not all fits, the notices and the tables get a share each, and the findings the rest.
func (c comment) fitted(whereIsTheRest string) string {
	const longestCounts = 400
	room := commentBytes - len(c.head) - len(whereIsTheRest) - longestCounts
	room -= c.notices.keep(max(room/6, room-c.rows.size()-c.details.size()))
	room -= c.rows.keep(max(room/3, room-c.details.size()))
	c.details.keep(room)

	var body strings.Builder
	leftOut := map[string]int{}
	for _, p := range slices.Concat(c.rows, c.notices, c.details) {
		if p.kept {
			body.WriteString(p.text)
		} else if p.noun != "" {
			leftOut[p.noun]++
		}
	}
	if len(leftOut) == 0 {
		return c.head + body.String()
	}
	var counted []string
	for _, noun := range slices.Sorted(maps.Keys(leftOut)) {
		counted = append(counted, count(leftOut[noun], noun))
	}
	return c.head + "\n> The whole report does not fit in a comment. Left out: " + strings.Join(counted, ", ") + ". " + whereIsTheRest + "\n" + body.String()
}

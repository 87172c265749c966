package recipes

import (
	"errors"
	"strings"
)

const maxNesting = 16

// template is text with references in it, such as "$(prefix)/logs".
type template []piece

// piece is literal text or, with a name, a reference: $(name), or $(name argument...).
type piece struct {
	literal string
	name    string
	// every is the star of $(name* ...): all the results, not just the last.
	every bool
	args  []argument
}

// argument is the alternatives of "a|b".
type argument []template

var errUnclosed = errors.New(`"$(" is not closed by ")"`)

func parseTemplate(text string) (template, error) {
	parsed, _, err := cutTemplate(text, "", 0)
	return parsed, err
}

// cutTemplate parses up to the first byte of stops that stands outside any reference.
func cutTemplate(text, stops string, depth int) (parsed template, rest string, err error) {
	if depth > maxNesting {
		return nil, "", errors.New("references are nested too deeply")
	}
	parsed = template{}
	for text != "" && strings.IndexByte(stops, text[0]) < 0 {
		if inside, ok := strings.CutPrefix(text, "$("); ok {
			var reference piece
			if reference, text, err = cutReference(inside, depth); err != nil {
				return nil, "", err
			}
			parsed = append(parsed, reference)
			continue
		}
		end := 1
		for end < len(text) && strings.IndexByte(stops, text[end]) < 0 && !strings.HasPrefix(text[end:], "$(") {
			end++
		}
		parsed, text = append(parsed, piece{literal: text[:end]}), text[end:]
	}
	return parsed, text, nil
}

func cutReference(text string, depth int) (reference piece, rest string, err error) {
	end := strings.IndexAny(text, " )")
	if end < 0 {
		return piece{}, "", errUnclosed
	}
	if reference.name, reference.every = strings.CutSuffix(text[:end], "*"); reference.name == "" {
		return piece{}, "", errors.New(`"$(" must be followed by a name`)
	}
	for text = text[end:]; text != ""; {
		separator := text[0]
		if separator == ')' {
			return reference, text[1:], nil
		}
		var alternative template
		if alternative, text, err = cutTemplate(text[1:], " |)", depth+1); err != nil {
			return piece{}, "", err
		}
		switch last := len(reference.args) - 1; {
		case len(alternative) == 0:
		case separator == '|' && last >= 0:
			reference.args[last] = append(reference.args[last], alternative)
		default:
			reference.args = append(reference.args, argument{alternative})
		}
	}
	return piece{}, "", errUnclosed
}

// references visits every reference, the nested ones too.
func (t template) references(visit func(piece)) {
	for _, p := range t {
		if p.name != "" {
			visit(p)
		}
		for _, arg := range p.args {
			for _, alternative := range arg {
				alternative.references(visit)
			}
		}
	}
}

// literals returns the alternatives that hold no reference.
func (a argument) literals() []string {
	var found []string
	for _, t := range a {
		if len(t) == 1 && t[0].name == "" {
			found = append(found, t[0].literal)
		}
	}
	return found
}

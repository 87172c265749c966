package recipes

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/uidready/uidready/scanner/report"
)

const maxSettings = 50_000

// settings are the directives of all the configs that were read, in the order of reading.
type settings struct {
	list     []*setting
	files    []string
	sections map[string]*setting
	// incomplete is set when some config could not be seen, so that a missing directive proves nothing.
	incomplete bool
	// searches remembers how far each pattern has been matched.
	searches map[string]search
}

type setting struct {
	// key and path are folded. The path leads through the enclosing blocks, as in "http/server/listen".
	key, path string
	words     []string
	evidence  report.Evidence
	children  []*setting
}

type search struct {
	found []*setting
	done  int
}

// foldKey evens out the spellings that programs take for one name.
func foldKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func (s *settings) add(parent *setting, key string, words []string, evidence report.Evidence) *setting {
	added := &setting{key: foldKey(key), words: words, evidence: evidence}
	added.path = strings.ReplaceAll(added.key, "/", " ")
	if parent != nil {
		added.path = parent.path + "/" + added.path
		parent.children = append(parent.children, added)
	}
	s.list = append(s.list, added)
	return added
}

// section returns an INI section, which a later file may continue.
func (s *settings) section(name string, evidence report.Evidence) *setting {
	if s.sections == nil {
		s.sections = map[string]*setting{}
	}
	if s.sections[name] == nil {
		s.sections[name] = s.add(nil, name, nil, evidence)
	}
	return s.sections[name]
}

// find returns the settings whose path fits any of the patterns. Patterns that start with "./" look in the section in hand.
func (e *reading) find(patterns []string) []*setting {
	folded := make([]string, len(patterns))
	for i, pattern := range patterns {
		folded[i] = foldKey(pattern)
	}
	if len(folded) == 0 || !strings.HasPrefix(folded[0], "./") {
		return e.settings.search(folded)
	}
	var found []*setting
	if e.section != nil {
		for _, child := range e.section.children {
			if fitsAny(folded, "./"+child.key) {
				found = append(found, child)
			}
		}
	}
	return found
}

func (s *settings) search(patterns []string) []*setting {
	key := strings.Join(patterns, "|")
	found := s.searches[key].found
	for _, candidate := range s.list[s.searches[key].done:] {
		if fitsAny(patterns, candidate.path) {
			found = append(found, candidate)
		}
	}
	if s.searches == nil {
		s.searches = map[string]search{}
	}
	s.searches[key] = search{found, len(s.list)}
	return found
}

func fitsAny(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path) })
}

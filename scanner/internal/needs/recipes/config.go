package recipes

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

const maxIncludeDepth = 10

// loader reads one config with its includes. Reading a file is itself a need.
type loader struct {
	*reading
	*config
	depth int
}

func (e *reading) readConfigs() {
	for i := range e.recipe.configs {
		l := loader{reading: e, config: &e.recipe.configs[i]}
		if e.doubt = false; !e.allows(l.guard) {
			continue
		}
		for _, text := range e.evaluate(l.text) {
			l.parse(nil, "", text.text)
		}
		for _, file := range e.evaluate(l.file) {
			l.load(nil, file, !l.optional)
		}
	}
	e.doubt = false
}

// load reads the files that a path, a pattern or a directory stands for.
func (l loader) load(parent *setting, file result, required bool) {
	full := l.cmd.Abs(file.text)
	entry, presence := l.run.Stat(full)
	switch {
	case file.text == "" || !l.run.Step():
	case presence == startup.Unseen:
		l.cannotSee(full, "cannot be seen", false)
	case isPattern(file.text):
		l.readMatches(parent, file.text, file.evidence)
	case presence == startup.Absent && required:
		l.cannotSee(full, "is not in the image", false)
	case presence == startup.Absent:
		l.needToRead(file.text, file.evidence) // it may lie in the home of the image's user
	case entry.Type == rootfs.Dir:
		l.readMatches(parent, below(file.text, l.inDirectory), file.evidence)
	default:
		l.read(parent, file.text, file.evidence)
	}
}

func (l loader) readMatches(parent *setting, pattern string, evidence report.Evidence) {
	l.needToRead(path.Dir(pattern), evidence)
	if _, presence := l.run.Stat(l.cmd.Abs(pattern)); presence == startup.Unseen {
		l.cannotSee(l.cmd.Abs(pattern), "cannot be seen", false)
	}
	for _, name := range l.run.Glob(l.cmd.Abs(pattern)) {
		l.read(parent, name, evidence)
	}
}

func (l loader) needToRead(name string, evidence report.Evidence) {
	l.need(startup.Need{Op: startup.Read, Path: name, Level: l.level, Why: "reads its configuration", Evidence: evidence})
}

func (l loader) read(parent *setting, name string, evidence report.Evidence) {
	full := l.cmd.Abs(name)
	if entry, _ := l.run.Stat(full); entry == nil || entry.Type != rootfs.File || !l.run.Step() {
		return
	}
	l.needToRead(name, evidence)
	l.settings.files = append(l.settings.files, full)
	if content, ok := l.run.ReadFile(full); ok {
		l.parse(parent, full, content)
	} else {
		l.cannotSee(full, "has content that cannot be seen", l.run.IsOfImage(full))
	}
}

// cannotSee notes settings that stay unknown. They are a gap unless that is for a value or a mount that we were not given.
func (l loader) cannotSee(file, because string, gap bool) {
	l.settings.incomplete = true
	if what := fmt.Sprintf("%s reads %s, which %s", path.Base(l.cmd.Args[0]), file, because); gap {
		l.run.NoteGap(l.cmd.Origin, what)
	} else {
		l.run.NoteUnknown(what)
	}
}

// parse adds the directives of a file or, with no name, of a text from the command line.
func (l loader) parse(parent *setting, file, content string) {
	// Includes can name one file over and over, and its nodes take far more room than its text.
	if !l.run.Handle(8 * len(content)) {
		return
	}
	defer func(outer string) { l.current = outer }(l.current)
	l.current = file
	nodes, err := conffile.Parse(l.syntax, content)
	if err != nil {
		l.cannotSee(file, "is not valid "+string(l.syntax), startup.Known(content))
	}
	l.addAll(parent, nodes)
}

func (l loader) addAll(parent *setting, nodes []*conffile.Node) {
	for _, node := range nodes {
		if len(l.settings.list) >= maxSettings || !l.run.Step() {
			l.cannotSee(l.current, "is too long to follow", true)
			return
		}
		l.add(parent, node)
	}
}

func (l loader) add(parent *setting, node *conffile.Node) {
	if !startup.Known(node.Key) {
		l.settings.incomplete = true
	}
	words := make([]string, len(node.Words))
	for i, word := range node.Words {
		words[i] = l.substitute(word)
	}
	if strings.EqualFold(node.Key, "user") && len(words) > 0 {
		l.run.NoteSwitch(words[0])
	}
	if at := slices.IndexFunc(l.blocks, func(b conditionalBlock) bool { return strings.EqualFold(b.key, node.Key) }); at >= 0 {
		if l.applies(l.blocks[at], strings.Join(words, " ")) {
			l.addAll(parent, node.Children)
		}
		return
	}
	var evidence report.Evidence
	if l.current != "" {
		evidence = report.Evidence{Source: l.current, Line: node.Line, Text: node.Text}
	}
	var added *setting
	if l.syntax == conffile.INI && len(node.Children) > 0 {
		added = l.settings.section(node.Key, evidence)
	} else {
		added = l.settings.add(parent, node.Key, words, evidence)
	}
	l.run.Handle(len(added.path))
	l.addAll(added, node.Children)
	if len(words) > 0 {
		l.include(parent, added)
	}
}

func (l loader) include(parent, directive *setting) {
	if l.syntax == conffile.INI {
		parent = nil // the file brings its own sections
	}
	for _, rule := range l.includes {
		if !slices.ContainsFunc(rule.keys, func(key string) bool { return matchesGlob(foldKey(key), directive.key) }) {
			continue
		}
		if l.depth++; l.depth > maxIncludeDepth {
			l.cannotSee(l.current, "has includes that nest too deeply", true)
			return
		}
		for _, file := range l.evaluateWith(result{text: directive.words[0]}, rule.files) {
			l.load(parent, result{text: below(path.Dir(l.current), file.text), evidence: directive.evidence}, false)
		}
	}
}

// substitute replaces the variables in a word. The pattern's second group, if any, is a default.
func (l loader) substitute(word string) string {
	if l.variable == nil {
		return word
	}
	return l.variable.ReplaceAllStringFunc(word, func(reference string) string {
		groups := l.variable.FindStringSubmatch(reference)
		if groups == nil {
			return reference
		}
		if found := l.evaluateWith(result{text: groups[1]}, l.lookup); len(found) > 0 {
			if !l.run.Handle(len(lastText(found))) {
				return startup.Unknown
			}
			return lastText(found)
		}
		if len(groups) > 2 && groups[2] != "" {
			return groups[2]
		}
		return startup.Unknown
	})
}

// applies decides a conditional block, whose argument may be negated by "!".
func (l loader) applies(block conditionalBlock, argument string) bool {
	argument, negated := strings.CutPrefix(argument, "!")
	names := texts(l.refine(l.evaluate(block.among), filter{pick: block.pick}))
	return slices.Contains(names, lastText(pick(block.pick, result{text: argument}))) != negated
}

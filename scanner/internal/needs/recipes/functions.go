package recipes

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
	"github.com/uidready/uidready/scanner/report"
)

// givenVariables are those that every recipe has.
var givenVariables = map[string]func(*reading) []result{
	"it":      func(e *reading) []result { return e.it },
	"name":    func(e *reading) []result { return plain(path.Base(e.cmd.Args[0])) },
	"command": func(e *reading) []result { return plain(e.command()) },
	"program": func(e *reading) []result { return plain(e.cmd.Path) },
	"prefix":  func(e *reading) []result { return plain(path.Dir(path.Dir(e.cmd.Path))) },
	"cwd":     func(e *reading) []result { return plain(e.cmd.Dir) },
	"args":    func(e *reading) []result { return plain(quoteWords(e.line.words)) },
	"arg":     func(e *reading) []result { return plain(e.line.operands...) },
	"word":    func(e *reading) []result { return plain(e.line.words...) },
	"config":  func(e *reading) []result { return plain(e.settings.files[:min(len(e.settings.files), 1)]...) },
	"file":    func(e *reading) []result { return plain(e.current) },
}

// function gives the results of $(name args), in the order in which a later one overrides an earlier.
type function func(e *reading, args [][]result) []result

var functions = map[string]function{
	"flag":  (*reading).flagValues,
	"has":   (*reading).flagValues,
	"arg":   func(e *reading, args [][]result) []result { return nth(e.line.operands, args[0]) },
	"word":  func(e *reading, args [][]result) []result { return nth(e.line.words, args[0]) },
	"env":   (*reading).variables,
	"built": (*reading).buildSettings,
	"conf":  directives(func(words []string) string { return strings.Join(words[:min(len(words), 1)], "") }),
	"line":  directives(func(words []string) string { return strings.Join(words, " ") }),

	"dir":    eachText(path.Dir),
	"base":   eachText(path.Base),
	"exists": eachFile(func(_ *reading, name string, _ *rootfs.Entry) (string, bool) { return name, true }),
	"mode": eachFile(func(_ *reading, _ string, entry *rootfs.Entry) (string, bool) {
		return fmt.Sprintf("%04o", entry.Mode), true
	}),
	"owner": eachFile(func(e *reading, _ string, entry *rootfs.Entry) (string, bool) {
		if e.run.Container.Identity.Owns(entry) {
			return "self", true
		}
		return strconv.FormatUint(uint64(entry.UID), 10), true
	}),
	"writable": eachFile(func(e *reading, name string, _ *rootfs.Entry) (string, bool) {
		return name, e.run.Can(e.cmd.Abs(name), rootfs.Write)
	}),
	"content": eachFile(func(e *reading, name string, _ *rootfs.Entry) (string, bool) {
		if content, ok := e.run.ReadFile(e.cmd.Abs(name)); ok {
			return content, true
		}
		return trace.Unknown, true
	}),
}

func texts(results []result) []string {
	list := make([]string, len(results))
	for i, r := range results {
		list[i] = r.text
	}
	return list
}

// command is the path by which the program was found, with its links not resolved.
func (e *reading) command() string {
	name := e.cmd.Args[0]
	if strings.Contains(name, "/") {
		return e.cmd.Abs(name)
	}
	for dir := range strings.SplitSeq(e.cmd.Env["PATH"], ":") {
		if candidate := e.cmd.Abs(path.Join(dir, name)); e.run.Resolve(candidate) == e.cmd.Path {
			return candidate
		}
	}
	return e.cmd.Path
}

func (e *reading) flagValues(args [][]result) []result {
	var found []result
	for _, f := range e.line.flags {
		if isFlag(texts(args[0]), f.name) {
			found = append(found, result{text: f.value})
		}
	}
	e.doubt = e.doubt || found == nil && e.line.open
	return found
}

func nth(words []string, positions []result) []result {
	var found []result
	for _, position := range positions {
		if n, err := strconv.Atoi(position.text); err == nil && n >= 1 && n <= len(words) {
			found = append(found, result{text: words[n-1]})
		}
	}
	return found
}

// variables takes an empty variable for an unset one, as most programs do.
func (e *reading) variables(args [][]result) []result {
	var found []result
	for _, pattern := range texts(args[0]) {
		names := []string{pattern}
		if strings.Contains(pattern, "*") {
			names = slices.Sorted(maps.Keys(e.cmd.Env))
		}
		for _, name := range names {
			r := result{text: e.cmd.Env[name], fromHome: name == "HOME"}
			if r.text == "" || !matchesGlob(pattern, name) {
				continue
			}
			if setting := name + "=" + r.text; !r.fromHome && slices.Contains(e.run.Container.Image.Config.Env, setting) {
				r.evidence = report.Evidence{Source: "ENV", Text: setting}
			}
			found = append(found, r)
		}
	}
	e.doubt = e.doubt || found == nil && e.run.Container.Pod.MoreEnv
	return found
}

func (e *reading) buildSettings(args [][]result) []result {
	var found []result
	for _, word := range conffile.Words(e.run.BuildSettings(e.cmd.Path)) {
		if name, text, _ := strings.Cut(word, "="); isFlag(texts(args[0]), name) {
			found = append(found, result{text: text, evidence: report.Evidence{Source: e.cmd.Path, Text: "built with " + word}})
		}
	}
	return found
}

// directives looks up config directives. A second argument keeps those that start with that word, and drops the word.
func directives(spell func(words []string) string) function {
	return func(e *reading, args [][]result) []result {
		var found []result
		for _, s := range e.find(texts(args[0])) {
			words := s.words
			if len(args) > 1 {
				if len(words) == 0 || !slices.ContainsFunc(args[1], func(r result) bool { return r.text == "*" || r.text == words[0] }) {
					continue
				}
				words = words[1:]
			}
			found = append(found, result{text: spell(words), evidence: s.evidence})
		}
		e.doubt = e.doubt || found == nil && e.settings.incomplete
		return found
	}
}

func eachText(change func(string) string) function {
	return func(_ *reading, args [][]result) []result {
		results := slices.Concat(args...)
		for i, r := range results {
			if trace.Known(r.text) {
				results[i].text = change(r.text)
			}
		}
		return results
	}
}

// eachFile asks a question of every path that exists among its arguments, which may be shell patterns.
func eachFile(ask func(e *reading, name string, entry *rootfs.Entry) (answer string, ok bool)) function {
	return func(e *reading, args [][]result) []result {
		var found []result
		for _, r := range slices.Concat(args...) {
			for _, name := range e.glob(r.text) {
				entry, presence := e.run.Stat(e.cmd.Abs(name))
				e.doubt = e.doubt || presence == trace.Unseen
				if presence != trace.Present || name == "" || len(found) >= maxResults {
					continue
				}
				var ok bool
				if r.text, ok = ask(e, name, entry); ok {
					found = append(found, r)
				}
			}
		}
		return found
	}
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// glob leaves a plain path as it is, whether or not it exists.
func (e *reading) glob(pattern string) []string {
	if !isPattern(pattern) {
		return []string{pattern}
	}
	return e.run.Glob(e.cmd.Abs(pattern))
}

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
	"github.com/uidready/uidready/scanner/internal/needs/startup"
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

var functions map[string]function

// Some evaluate a value themselves, which a plain initialiser may not lead to.
func init() {
	functions = map[string]function{
		"property": (*reading).properties,
		"library":  (*reading).libraries,
		"logs":     (*reading).logFiles,

		"flag":  (*reading).flagValues,
		"has":   (*reading).flagValues,
		"arg":   func(e *reading, args [][]result) []result { return nth(e.line.operands, args[0]) },
		"word":  func(e *reading, args [][]result) []result { return nth(e.line.words, args[0]) },
		"env":   (*reading).variables,
		"built": (*reading).buildSettings,
		"conf":  directives(func(words []string) string { return strings.Join(words[:min(len(words), 1)], "") }),
		"line":  directives(func(words []string) string { return strings.Join(words, " ") }),

		"dir":      eachText(path.Dir),
		"base":     eachText(path.Base),
		"exists":   (*reading).existing,
		"writable": (*reading).writable,
		"content":  (*reading).contents,
		"owner":    ofEntry((*reading).owner),
		"group":    ofEntry(func(_ *reading, entry *rootfs.Entry) string { return fmt.Sprint(entry.GID) }),
		"account":  (*reading).account,
		"mode":     ofEntry(func(_ *reading, entry *rootfs.Entry) string { return fmt.Sprintf("%04o", entry.Mode) }),
	}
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
			r := result{text: e.cmd.Env[name]}
			if r.text == "" || !matchesGlob(pattern, name) {
				continue
			}
			if setting := name + "=" + r.text; name != "HOME" && slices.Contains(e.run.Container.Image.Config.Env, setting) {
				r.evidence = report.Evidence{Source: "ENV", Text: setting}
			}
			found = append(found, r)
		}
	}
	e.doubt = e.doubt || found == nil && e.run.Container.Pod.MoreEnv
	return found
}

// account gives what the process learns of itself from the kernel and from passwd, whatever its variables say.
func (e *reading) account(args [][]result) []result {
	switch c := e.run.Container; lastText(args[0]) {
	case "gid":
		return plain(fmt.Sprint(c.Identity.Groups[0]))
	case "home":
		if own := c.Accounts.ByUID(c.Identity.UID); own.Name != "" {
			return plain(own.Home)
		} else if c.Login != "" {
			return plain(c.Env["HOME"])
		}
	}
	return nil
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
			if startup.Known(r.text) {
				results[i].text = change(r.text)
			}
		}
		return results
	}
}

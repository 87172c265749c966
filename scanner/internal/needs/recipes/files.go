package recipes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// existing gives the paths that exist among its arguments, which may be shell patterns.
func (e *reading) existing(args [][]result) []result {
	var found []result
	for _, r := range slices.Concat(args...) {
		full := e.cmd.Abs(r.text)
		_, presence := e.run.Stat(full)
		e.doubt = e.doubt || presence == startup.Unseen
		switch {
		case r.text == "" || len(found) > maxResults || !e.run.Step():
		case presence == startup.Present:
			found = append(found, r)
		case isPattern(r.text):
			for _, r.text = range e.run.Glob(full) {
				if e.run.Exists(r.text) {
					found = append(found, r)
				}
			}
		}
	}
	return e.atMost(maxResults, found)
}

func (e *reading) writable(args [][]result) []result {
	return slices.DeleteFunc(e.existing(args), func(r result) bool { return !e.run.Can(e.cmd.Abs(r.text), rootfs.Write) })
}

func (e *reading) contents(args [][]result) []result {
	found := e.existing(args)
	for i := range found {
		file := e.cmd.Abs(found[i].text)
		content, ok := e.run.ReadFile(file)
		if !ok {
			content = startup.Unknown
		}
		found[i] = result{text: strings.ReplaceAll(content, "\r\n", "\n"), file: file}
	}
	return found
}

func ofEntry(describe func(*reading, *rootfs.Entry) string) function {
	return func(e *reading, args [][]result) []result {
		found := e.existing(args)
		for i := range found {
			entry, _ := e.run.Stat(e.cmd.Abs(found[i].text))
			found[i].text = describe(e, entry)
		}
		return found
	}
}

func (e *reading) owner(entry *rootfs.Entry) string {
	if e.run.Container.Identity.Owns(entry) {
		return "self"
	}
	return strconv.FormatUint(uint64(entry.UID), 10)
}

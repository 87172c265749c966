package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

const (
	maxPattern  = 1024
	patternCost = 100
)

// compile turns a shell pattern into a regular expression between before and after; nil if it cannot.
func (sh *shell) compile(before, glob, after string, mode pattern.Mode) *regexp.Regexp {
	if len(glob) > maxPattern || !known(glob) || !sh.spend(patternCost+8*len(glob)) {
		return nil
	}
	if sh.options["nocasematch"] {
		mode |= pattern.NoGlobCase
	}
	expr, err := pattern.Regexp(glob, mode|pattern.ExtendedOperators)
	if err != nil {
		expr = regexp.QuoteMeta(glob)
		if strings.Contains(glob, "!(") {
			return nil
		}
	}
	re, err := regexp.Compile("(?s)" + before + "(" + expr + ")" + after)
	if err != nil {
		return nil
	}
	return re
}

func (sh *shell) match(glob, subject string) text.Truth {
	const meta = `*?[\(`
	switch {
	case glob == "*":
		return text.Yes
	case !strings.ContainsAny(glob, meta) && !sh.options["nocasematch"]:
		return text.Equal(glob, subject)
	}
	re := sh.compile("^", glob, "$", 0)
	switch {
	case re == nil || !sh.spend(len(subject)*(1+len(glob)/16)):
		return text.Maybe
	case known(subject):
		return text.Is(re.MatchString(subject))
	case re.MatchString(subject) && re.MatchString(strings.ReplaceAll(subject, unknown, "")):
		return text.Yes
	}
	if i := strings.IndexAny(glob, meta+"@+!"); i > 0 && text.Equal(glob[:i]+unknown, subject) == text.No {
		return text.No
	}
	return text.Maybe
}

// globField expands the wildcards of one field.
func (sh *shell) globField(field []piece) []string {
	plain := flatten(field, nil)
	wild := slices.ContainsFunc(field, func(p piece) bool { return !p.quoted && strings.ContainsAny(p.text, "*?[") })
	if !wild || sh.options["noglob"] || !known(plain) {
		return []string{plain}
	}
	glob := flatten(field, quoteGlob)
	if !pattern.HasMeta(glob, 0) {
		return []string{plain}
	}
	if found := sh.glob(glob); len(found) > 0 || sh.options["nullglob"] {
		return found
	}
	return []string{plain}
}

func (sh *shell) glob(glob string) []string {
	found := []string{""}
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		end := "/"
		if i == len(segments)-1 {
			end = ""
		}
		var next []string
		for _, dir := range found {
			for _, name := range sh.matchesIn(dir, segment) {
				if len(next) == maxFields || !sh.spend(statementCost+len(dir)) {
					sh.gap("too many files match a pattern here")
					return []string{unknown}
				}
				entry, exists := sh.stat(dir + name + end)
				if end == "" && name != "" {
					entry, exists = sh.lstat(dir + name)
				}
				if exists == text.Maybe || exists == text.Yes && (end == "" || entry.Type == rootfs.Dir) {
					next = append(next, dir+name+end)
				}
			}
		}
		found = next
	}
	return found
}

func (sh *shell) matchesIn(dir, segment string) []string {
	if !pattern.HasMeta(segment, 0) {
		return []string{flatten(unescape(segment, unquoted), nil)}
	}
	names, listed := sh.entries(dir + ".")
	re := sh.compile("^", segment, "$", 0)
	if !listed || re == nil {
		return []string{unknown}
	}
	showsHidden := strings.HasPrefix(segment, ".") || sh.options["dotglob"]
	return slices.DeleteFunc(names, func(name string) bool {
		return !re.MatchString(name) || strings.HasPrefix(name, ".") && !showsHidden
	})
}

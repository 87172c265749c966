package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// caseMode says how patterns treat letter case.
func (sh *shell) caseMode() pattern.Mode {
	if sh.options["nocasematch"] {
		return pattern.NoGlobCase
	}
	return 0
}

// globField expands the wildcards of one field.
func (sh *shell) globField(field []piece) []string {
	plain := flatten(field, nil)
	wild := slices.ContainsFunc(field, func(p piece) bool { return !p.quoted && strings.ContainsAny(p.text, "*?[") })
	if !wild || sh.options["noglob"] || !text.Known(plain) {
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
				if len(next) == process.MaxFields || !sh.Spend(process.StatementCost+len(dir)) {
					sh.Gap("too many files match a pattern here")
					return []string{unknown}
				}
				entry, exists := sh.Stat(dir + name + end)
				if end == "" && name != "" {
					entry, exists = sh.Lstat(dir + name)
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
	names, listed := sh.Entries(dir + ".")
	re := sh.Compile("^", segment, "$", 0)
	if !listed || re == nil {
		return []string{unknown}
	}
	showsHidden := strings.HasPrefix(segment, ".") || sh.options["dotglob"]
	return slices.DeleteFunc(names, func(name string) bool {
		return !re.MatchString(name) || strings.HasPrefix(name, ".") && !showsHidden
	})
}

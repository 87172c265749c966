package process

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// dependOn raises the denials that kept a path from being made, if a program is pointed at that path.
func (p *Process) dependOn(settings []string) {
	for _, c := range p.unmade {
		mentions := func(setting string) bool {
			_, rest, found := strings.Cut(setting, c.path)
			return found && (rest == "" || strings.ContainsAny(rest[:1], "/,: "))
		}
		if p.Spend(len(settings)) && slices.ContainsFunc(settings, mentions) && c.Record.Level >= startup.Possible {
			c.Raise(min(startup.Likely, p.ProgramLevel()))
		}
	}
}

// dependOnConfig raises the denials that kept a file from being made, if the config that a program has just read
// names it, or includes all of its directory and nothing else is there.
func (p *Process) dependOnConfig(records []startup.Record) {
	for _, c := range p.unmade {
		if slices.ContainsFunc(records, func(r startup.Record) bool { return r.Path == c.Record.Path && p.lacks(r) }) {
			c.Raise(min(startup.Likely, p.ProgramLevel()))
		}
		dir := path.Dir(c.path)
		if c.Record.Dir || c.Record.Level < startup.Possible || len(p.Run.ReadDir(dir)) > 0 {
			continue
		}
		for _, record := range records {
			if p.includes(p.textRead(record), c.path) {
				c.Raise(min(startup.Likely, p.ProgramLevel()))
			}
		}
	}
}

// lacks says whether a record is that of a file which a config names, which its program must load, and which is missing.
func (p *Process) lacks(r startup.Record) bool {
	if r.Op != startup.Read || r.Basis != startup.Recipe || r.Level != startup.Certain || r.Tree || r.Evidence.Line == 0 {
		return false
	}
	_, exists := p.Stat(r.Path)
	source := p.Resolve(r.Evidence.Source)
	return exists == text.No && p.Spend(len(p.Run.Records())) && slices.ContainsFunc(p.Run.Records(), func(config startup.Record) bool {
		return config.Op == startup.Read && config.Basis == startup.Recipe && config.Path == source
	})
}

// textRead gives the text of the file that a record reads, if that is at hand without a pass over its layer.
func (p *Process) textRead(record startup.Record) string {
	if entry, _ := p.Run.Stat(record.Path); record.Op != startup.Read || entry == nil || entry.Kept == nil {
		return ""
	}
	return p.Content(record.Path)
}

var absolutePattern = regexp.MustCompile(`(?m)^[^#\n]*?(/[\w./-]*\*[\w.*-]*)`)

// includes says whether a config has a pattern that matches a path.
func (p *Process) includes(config, name string) bool {
	return p.Spend(len(config)/4) && slices.ContainsFunc(absolutePattern.FindAllStringSubmatch(config, maxCauses), func(match []string) bool {
		matched, _ := path.Match(match[1], name)
		return matched
	})
}

// skip is work that a script left undone because a test found a path unwritable.
type skip struct {
	cause *Cause
	// records counts those that were there before.
	records int
	// gaveUp is set when the script left at that point, and had no other way to do the work.
	gaveUp bool
}

// NoteSkip records the tests for write access that decided a branch.
func (p *Process) NoteSkip(causes []*Cause, gaveUp bool) {
	for _, c := range causes {
		if c.Kind == Probed && c.counts && c.Record.Op == startup.Write && c.Record.OwnUserMay && len(p.skips) < maxCauses {
			p.skips = append(p.skips, skip{c, len(p.Run.Records()), gaveUp})
		}
	}
}

// judgeSkips counts a skip where the start goes on to read what was left as it came. That is a warning if the script
// gave up or asked about that very file, and an error if the start then lacks a file there, or is refused a port
// or something that those files name.
func (p *Process) judgeSkips() {
	for _, s := range p.skips {
		level, wasRead := startup.Tolerated, false
		for _, record := range p.Run.Records()[s.records:] {
			if record.Op == startup.Read && rootfs.Within(record.Path, s.cause.Record.Path) ||
				s.gaveUp && strings.Contains(p.textRead(record), s.cause.Record.Path+"/*") {
				if wasRead = true; s.gaveUp || record.Path == s.cause.Record.Path && !record.Dir {
					level = max(level, startup.Possible)
				}
			}
			fromThere := record.Op == startup.Listen || rootfs.Within(record.Evidence.Source, s.cause.Record.Path)
			if wasRead && fromThere && record.Denied && record.Level >= startup.Likely ||
				path.Dir(record.Path) == s.cause.Record.Path && p.lacks(record) {
				level = startup.Likely
			}
		}
		if level > startup.Tolerated && !s.cause.Blamed {
			s.cause.Raise(level)
			p.causes = append(p.causes, s.cause)
		}
	}
}

package programs

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// This file models the programs that work out for themselves which files they change.

var (
	changingSQL = regexp.MustCompile(`(?im)(^|;)\s*(insert|update|delete|replace|alter|drop|create\s+(table|index|unique|view|trigger|virtual)|\.import|\.restore)\s`)
	// With what is there already, such a statement may have nothing to do.
	conditionalSQL = regexp.MustCompile(`(?i)\b(create|drop)[\w\s]+\bif\s+(not\s+)?exists|\binsert\s+or\s+ignore`)
	noJournal      = regexp.MustCompile(`(?i)journal_mode\s*=\s*(off|memory)`)
)

// sqlite writes the database, and a journal beside it.
func (p proc) sqlite(args []string) status {
	var operands []string
	result := p.OpaqueOutput()
	for args = args[1:]; len(args) > 0; args = args[1:] {
		switch flag := strings.TrimLeft(args[0], "-"); {
		case flag == args[0] || strings.ContainsAny(flag, " \n"):
			operands = append(operands, args[0])
		case text.Among(flag, "readonly version help"):
			return result
		case text.Among(flag, "cmd init separator newline nullvalue vfs mmap") && len(args) > 1:
			args = args[1:]
		}
	}
	if len(operands) == 0 || operands[0] == ":memory:" || strings.HasPrefix(operands[0], "file:") {
		return result
	}
	sql := strings.Join(operands[1:], "\n")
	if sql == "" {
		sql = p.Stdin.All()
	}
	if name, ok := strings.CutPrefix(sql, ".read "); ok {
		sql = p.Content(name)
	}
	if !p.Spend(len(sql)) || !changingSQL.MatchString(sql) {
		return result
	}
	database := operands[0]
	if _, exists := p.Stat(database); exists == text.No {
		return result.And(p.makeEntry(database, false, func(full string) { p.Run.SetContent(full, unknown) }))
	}
	if !changingSQL.MatchString(conditionalSQL.ReplaceAllString(sql, "select")) {
		p = p.child()
		p.Limit = min(p.Limit, startup.Possible)
	}
	if full := p.Resolve(database); text.Known(full) && !noJournal.MatchString(sql) {
		result = result.And(p.AttemptExisting(startup.Need{Op: startup.Write, Path: path.Dir(full), Dir: true}, nil))
	}
	return result.And(p.writeUnknown(database))
}

var patchedFile = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ (\S+)`)

// patch replaces the file that it is given, or those that the difference names.
func (p proc) patch(args []string) status {
	o := options.Parse(args[1:], "p strip i input d directory o output r reject-file F fuzz z suffix B D V")
	if o.Has("dry-run version help v") {
		return undecided
	}
	child := p.child()
	return child.Chdir(o.Value("d directory"), false).Then(func() status {
		difference, result := child.Read(cmp.Or(o.Value("i input"), o.Operand(1), "-"))
		if o.Has("o output") {
			return result.And(process.Each(o.Values("o output"), child.writeUnknown))
		}
		files := o.Operands[:min(1, len(o.Operands))]
		if len(files) == 0 {
			for _, header := range patchedFile.FindAllStringSubmatch(difference, maxFound) {
				parts := strings.Split(header[1], "/")
				strip, err := strconv.Atoi(o.Value("p strip"))
				if err != nil || strip < 0 || strip >= len(parts) {
					strip = len(parts) - 1
				}
				files = append(files, strings.Join(parts[strip:], "/"))
			}
		}
		return result.And(presumed).And(process.Each(files, func(name string) status {
			if _, exists := child.Stat(name); exists != text.Yes || name == "/dev/null" {
				return presumed
			}
			return child.ReplaceFile(name, unknown)
		}))
	})
}

func (p proc) splitFile(args []string) status {
	o := options.Parse(args[1:], "a b C l n t suffix-length additional-suffix bytes line-bytes lines number separator filter")
	if o.Has("filter help version") || strings.Contains(o.Value("n number"), "/") {
		return p.OpaqueOutput()
	}
	content, result := p.Read(cmp.Or(o.Operand(0), "-"))
	if content == "" || strings.HasPrefix(o.Operand(1), unknown) {
		return result
	}
	return result.Then(func() status { return p.FillDir(path.Dir(o.Operand(1))) })
}

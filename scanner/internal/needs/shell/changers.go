package shell

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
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
func (sh *shell) sqlite(args []string) status {
	var operands []string
	result := sh.opaqueOutput(nil)
	for args = args[1:]; len(args) > 0; args = args[1:] {
		switch flag := strings.TrimLeft(args[0], "-"); {
		case flag == args[0] || strings.ContainsAny(flag, " \n"):
			operands = append(operands, args[0])
		case among(flag, "readonly version help"):
			return result
		case among(flag, "cmd init separator newline nullvalue vfs mmap") && len(args) > 1:
			args = args[1:]
		}
	}
	if len(operands) == 0 || operands[0] == ":memory:" || strings.HasPrefix(operands[0], "file:") {
		return result
	}
	sql := strings.Join(operands[1:], "\n")
	if sql == "" {
		sql = sh.stdin.all()
	}
	if name, ok := strings.CutPrefix(sql, ".read "); ok {
		sql = sh.content(name)
	}
	if !sh.spend(len(sql)) || !changingSQL.MatchString(sql) {
		return result
	}
	database := operands[0]
	if _, exists := sh.stat(database); exists == text.No {
		return result.and(sh.makeEntry(database, false, func(full string) { sh.run.SetContent(full, unknown) }))
	}
	if !changingSQL.MatchString(conditionalSQL.ReplaceAllString(sql, "select")) {
		sh = sh.subshell()
		sh.limit = min(sh.limit, startup.Possible)
	}
	if full := sh.resolve(database); known(full) && !noJournal.MatchString(sql) {
		result = result.and(sh.reach(startup.Need{Op: startup.Write, Path: path.Dir(full), Dir: true}, nil))
	}
	return result.and(sh.scribble(database))
}

var patchedFile = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ (\S+)`)

// patch replaces the file that it is given, or those that the difference names.
func (sh *shell) patch(args []string) status {
	o := options.Parse(args[1:], "p strip i input d directory o output r reject-file F fuzz z suffix B D V")
	if o.Has("dry-run version help v") {
		return undecided
	}
	child := sh.subshell()
	return child.cd([]string{"cd", "--", o.Value("d directory")}).then(func() status {
		difference, result := child.read(cmp.Or(o.Value("i input"), o.Operand(1), "-"))
		if o.Has("o output") {
			return result.and(edits(o.Values("o output"), (*shell).scribble)(child, nil))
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
		return result.and(presumed).and(each(files, func(name string) status {
			if _, exists := child.stat(name); exists != text.Yes || name == "/dev/null" {
				return presumed
			}
			return child.replaceFile(name, unknown)
		}))
	})
}

func (sh *shell) splitFile(args []string) status {
	o := options.Parse(args[1:], "a b C l n t suffix-length additional-suffix bytes line-bytes lines number separator filter")
	if o.Has("filter help version") || strings.Contains(o.Value("n number"), "/") {
		return sh.opaqueOutput(nil)
	}
	content, result := sh.read(cmp.Or(o.Operand(0), "-"))
	if content == "" || strings.HasPrefix(o.Operand(1), unknown) {
		return result
	}
	return result.then(func() status { return sh.fillDir(path.Dir(o.Operand(1))) })
}

// apacheSwitch is a2enmod and its kin. They link what is available to where it is enabled, and leave a marker.
func (sh *shell) apacheSwitch(args []string) status {
	kind, enables := strings.CutPrefix(args[0], "a2en")
	kind = strings.TrimPrefix(kind, "a2dis")
	dir, suffix, markers := kind+"s", ".conf", kind
	switch kind {
	case "mod":
		suffix, markers = ".load", "module"
	case "conf":
		dir = kind
	}
	dir = cmp.Or(sh.environment()["APACHE_CONFDIR"], "/etc/apache2") + "/" + dir
	markers = cmp.Or(sh.environment()["APACHE_STATE_DIRECTORY"], "/var/lib/apache2") + "/" + markers
	return sh.opaqueOutput(nil).and(each(options.Parse(args[1:], "").Operands, func(name string) status {
		name = "/" + strings.TrimSuffix(name, suffix) + suffix
		_, available := sh.stat(dir + "-available" + name)
		link, enabled := sh.lstat(dir + "-enabled" + name)
		switch {
		case available != text.Yes || enabled != text.Is(!enables):
			return presumed
		case !enables:
			return sh.remove(dir+"-enabled"+name, link)
		}
		return sh.makeEntry(dir+"-enabled"+name, false, func(full string) { sh.run.Symlink(full, dir+"-available"+name) }).then(func() status {
			if !sh.isDir(markers) {
				return presumed
			}
			const byAdmin = "/enabled_by_admin"
			return sh.makeDir(markers+byAdmin, 0o755, true).then(func() status { return sh.fillDir(markers + byAdmin) })
		})
	}))
}

package programs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// jq answers a question only with -e. Otherwise it does work, and what follows "&&" depends on it.
func (p proc) jq(args []string) status {
	if result := p.OpaqueOutput(); !options.Parse(args[1:], "").Has("e exit-status") {
		return result
	}
	return undecided
}

func (p proc) uname(args []string) status {
	if len(args) == 1 || args[1] == "-s" {
		return p.Println("Linux")
	}
	return p.Println(process.SomeWord)
}

func (p proc) printenv(args []string) status {
	env := p.Environ()
	if len(args) > 1 {
		return process.Each(args[1:], func(name string) status {
			if value := p.Getenv(name); value != "" {
				return p.Println(value)
			}
			return failure
		})
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		p.Println(name + "=" + env[name])
	}
	if p.OpenEnv {
		p.Println(unknown)
	}
	return success
}

func (p proc) pathPart(args []string) status {
	o := options.Leading(args[1:], "")
	name := cmp.Or(strings.TrimRight(o.Operand(0), "/"), o.Operand(0))
	dir, base := path.Split(name)
	switch {
	case strings.HasSuffix(name, unknown):
		return p.Println(unknown)
	case args[0] == "basename":
		return p.Println(strings.TrimSuffix(base, o.Operand(1)))
	}
	return p.Println(cmp.Or(strings.TrimRight(dir, "/"), dir, "."))
}

func (p proc) readlink(args []string) status {
	o := options.Parse(args[1:], "relative-to")
	return process.Each(o.Operands, func(name string) status {
		entry, exists := p.Lstat(name)
		switch {
		case exists == text.Maybe || o.Has("relative-to"):
			return p.OpaqueOutput()
		case exists == text.No && o.Has("e"):
			return failure
		case args[0] == "realpath" || o.Has("f e m canonicalize"):
			return p.Println(p.Resolve(name))
		case exists == text.No || entry.Type != rootfs.Symlink:
			return failure
		}
		return p.Println(entry.Link)
	})
}

var statField = regexp.MustCompile(`%.`)

func (p proc) statFile(args []string) status {
	o := options.Parse(args[1:], "c format printf")
	format := cmp.Or(o.Value("c format printf"), unknown)
	return process.Each(o.Operands, func(name string) status {
		entry, exists := p.Lstat(name)
		if o.Has("L dereference") {
			entry, exists = p.Stat(name)
		}
		if exists == text.No {
			return p.Missing(name)
		}
		if exists == text.Maybe || o.Has("f file-system") || len(format) > process.MaxQuote {
			return p.OpaqueOutput()
		}
		user, _ := p.FindUser(process.Decimal(entry.UID))
		group, _ := p.FindGroup(process.Decimal(entry.GID))
		fields := map[string]string{
			"%u": process.Decimal(entry.UID), "%U": cmp.Or(user.Name, "UNKNOWN"), "%g": process.Decimal(entry.GID), "%G": cmp.Or(group.Name, "UNKNOWN"),
			"%a": fmt.Sprintf("%o", entry.Mode), "%A": entry.ModeString(), "%n": name,
			"%F": map[rootfs.Type]string{rootfs.File: "regular file", rootfs.Dir: "directory", rootfs.Symlink: "symbolic link"}[entry.Type],
		}
		if format == "%u" || format == "%U" {
			p.LastStat = process.StatAnswer{Path: p.Abs(name), Owner: fields[format]}
		}
		return p.Println(statField.ReplaceAllStringFunc(format, func(field string) string { return cmp.Or(fields[field], unknown) }))
	})
}

func (p proc) ls(args []string) status {
	o := options.Parse(args[1:], "I ignore")
	if len(o.Operands) == 0 {
		o.Operands = []string{"."}
	}
	return process.Each(o.Operands, func(name string) status {
		entry, exists := p.Lstat(name)
		lists := p.IsDir(name) && !o.Has("d")
		result := p.AttemptExisting(startup.Need{Op: map[bool]startup.Op{true: startup.Read, false: startup.Create}[lists], Path: name, Dir: lists}, nil)
		names, complete := p.Entries(name)
		switch {
		case result.OK == text.No:
		case exists == text.Yes && o.Has("l") && entry.Type == rootfs.Symlink:
			p.Println(entry.ModeString() + " 1 root root 1 Jan 1 1970 " + name + " -> " + entry.Link)
		case exists != text.Yes || !o.Only("1 A d") || lists && !complete:
			p.Println(unknown)
		case !lists:
			p.Println(name)
		default:
			p.Print(text.Join(slices.DeleteFunc(names, func(n string) bool { return n[0] == '.' && !o.Has("A") })))
		}
		return result
	})
}

func (p proc) seq(args []string) status {
	var bounds []int
	for _, arg := range args[1:] {
		n, err := strconv.ParseInt(arg, 10, 32)
		if err != nil {
			return p.OpaqueOutput()
		}
		bounds = append(bounds, int(n))
	}
	first, step := 1, 1
	if len(bounds) > 1 {
		first = bounds[0]
	}
	if len(bounds) > 2 {
		step = bounds[1]
	}
	if len(bounds) == 0 || step == 0 || (bounds[len(bounds)-1]-first)/step > process.MaxRounds {
		return p.OpaqueOutput()
	}
	for n := first; (bounds[len(bounds)-1]-n)*step >= 0; n += step {
		p.Println(strconv.Itoa(n))
	}
	return success
}

// expr does one operation: a match, a sum or a difference.
func (p proc) expr(args []string) status {
	value := unknown
	if len(args) == 4 && text.Known(args...) {
		a, errA := strconv.Atoi(args[1])
		b, errB := strconv.Atoi(args[3])
		if args[2] == ":" && p.Spend(process.PatternCost+len(args[1])*(1+len(args[3])/16)) {
			value = exprMatch(args[1], args[3])
		} else if sign := map[string]int{"+": 1, "-": -1}[args[2]]; sign != 0 && errA == nil && errB == nil {
			value = strconv.Itoa(a + sign*b)
		}
	}
	if p.Println(value); !text.Known(value) {
		return undecided
	}
	return status{OK: text.Is(value != "" && value != "0")}
}

func exprMatch(subject, posix string) string {
	re := text.Regexp("^"+strings.TrimPrefix(posix, "^"), false, false)
	if re == nil {
		return unknown
	}
	groups := append(re.FindStringSubmatch(subject), "", "")
	if re.NumSubexp() > 0 {
		return groups[1]
	}
	return strconv.Itoa(len(groups[0]))
}

// builtin is a program that does what a shell's builtin does.
func (p proc) builtin(args []string) status { return p.Shell.Interpret(p.Process, "", args) }

func (p proc) sleep([]string) status {
	p.Sleeps++
	return success
}

func (p proc) printsWord([]string) status { return p.Println(process.SomeWord) }

func (p proc) printsUnknown([]string) status  { return p.OpaqueOutput() }
func (p proc) answersUnknown([]string) status { return p.OpaqueAnswer() }

func fails(proc, []string) status { return failure }

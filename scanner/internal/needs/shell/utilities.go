package shell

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
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// utility models the programs of the base system; nil for any other.
func utility(name string) tool {
	for _, group := range []func(string) tool{builtinOrProgram, informer, fileTool, archiver, administrator} {
		if run := group(name); run != nil {
			return run
		}
	}
	if text.Filters[name] != nil {
		return (*shell).filter
	}
	return nil
}

// informer models the programs that change nothing.
func informer(name string) tool {
	switch name {
	case "id":
		return (*shell).id
	case "whoami":
		return (*shell).whoami
	case "getent":
		return (*shell).getent
	case "which":
		return (*shell).describe
	case "dirname", "basename":
		return (*shell).pathPart
	case "readlink", "realpath":
		return (*shell).readlink
	case "stat":
		return (*shell).statFile
	case "ls":
		return (*shell).ls
	case "printenv":
		return (*shell).printenv
	case "envsubst":
		return (*shell).envsubst
	case "seq":
		return (*shell).seq
	case "expr":
		return (*shell).expr
	case "run-parts":
		return (*shell).runParts
	case "service", "invoke-rc.d":
		return (*shell).service
	case "jq":
		return (*shell).jq
	case "uname":
		return (*shell).uname
	case "tty", "selinuxenabled":
		return always(failure)
	case "sleep", "usleep":
		return func(sh *shell, _ []string) status { sh.sleeps++; return success }
	case "date", "nproc", "uuidgen", "getconf":
		return func(sh *shell, _ []string) status { return sh.println(someWord) }
	case "tput", "logger", "ps", "df", "du", "free", "base64", "od", "xxd", "md5sum", "sha1sum", "sha256sum", "fold", "rev", "paste",
		"locale", "groups", "sync", "arch", "getopt", "bc", "yes", "stty", "clear", "shuf", "ldd", "lsb_release":
		return (*shell).opaqueOutput
	case "pgrep", "pidof", "pkill", "killall", "cmp", "diff", "mountpoint", "ping", "dpkg-query", "systemctl":
		return func(sh *shell, _ []string) status { sh.print(unknown); return undecided }
	}
	return nil
}

// jq answers a question only with -e. Otherwise it does work, and what follows "&&" depends on it.
func (sh *shell) jq(args []string) status {
	if result := sh.opaqueOutput(nil); !options.Parse(args[1:], "").Has("e exit-status") {
		return result
	}
	return undecided
}

func (sh *shell) uname(args []string) status {
	if len(args) == 1 || args[1] == "-s" {
		return sh.println("Linux")
	}
	return sh.println(someWord)
}

func (sh *shell) printenv(args []string) status {
	env := sh.environment()
	if len(args) > 1 {
		return each(args[1:], func(name string) status {
			if value := sh.value(name); value != "" {
				return sh.println(value)
			}
			return failure
		})
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		sh.println(name + "=" + env[name])
	}
	if sh.openEnv {
		sh.println(unknown)
	}
	return success
}

func (sh *shell) pathPart(args []string) status {
	o := options.Leading(args[1:], "")
	name := cmp.Or(strings.TrimRight(o.Operand(0), "/"), o.Operand(0))
	dir, base := path.Split(name)
	switch {
	case strings.HasSuffix(name, unknown):
		return sh.println(unknown)
	case args[0] == "basename":
		return sh.println(strings.TrimSuffix(base, o.Operand(1)))
	}
	return sh.println(cmp.Or(strings.TrimRight(dir, "/"), dir, "."))
}

func (sh *shell) readlink(args []string) status {
	o := options.Parse(args[1:], "relative-to")
	return each(o.Operands, func(name string) status {
		entry, exists := sh.lstat(name)
		switch {
		case exists == text.Maybe || o.Has("relative-to"):
			return sh.opaqueOutput(nil)
		case exists == text.No && o.Has("e"):
			return failure
		case args[0] == "realpath" || o.Has("f e m canonicalize"):
			return sh.println(sh.resolve(name))
		case exists == text.No || entry.Type != rootfs.Symlink:
			return failure
		}
		return sh.println(entry.Link)
	})
}

// statAnswer is the owner that stat printed for a path.
type statAnswer struct{ path, owner string }

var statField = regexp.MustCompile(`%.`)

func (sh *shell) statFile(args []string) status {
	o := options.Parse(args[1:], "c format printf")
	format := cmp.Or(o.Value("c format printf"), unknown)
	return each(o.Operands, func(name string) status {
		entry, exists := sh.lstat(name)
		if o.Has("L dereference") {
			entry, exists = sh.stat(name)
		}
		if exists == text.No {
			return sh.missing(name)
		}
		if exists == text.Maybe || o.Has("f file-system") || len(format) > maxQuote {
			return sh.opaqueOutput(nil)
		}
		user, _ := sh.findUser(decimal(entry.UID))
		group, _ := sh.findGroup(decimal(entry.GID))
		fields := map[string]string{
			"%u": decimal(entry.UID), "%U": cmp.Or(user.name, "UNKNOWN"), "%g": decimal(entry.GID), "%G": cmp.Or(group.name, "UNKNOWN"),
			"%a": fmt.Sprintf("%o", entry.Mode), "%A": entry.ModeString(), "%n": name,
			"%F": map[rootfs.Type]string{rootfs.File: "regular file", rootfs.Dir: "directory", rootfs.Symlink: "symbolic link"}[entry.Type],
		}
		if format == "%u" || format == "%U" {
			sh.lastStat = statAnswer{sh.abs(name), fields[format]}
		}
		return sh.println(statField.ReplaceAllStringFunc(format, func(field string) string { return cmp.Or(fields[field], unknown) }))
	})
}

func (sh *shell) ls(args []string) status {
	o := options.Parse(args[1:], "I ignore")
	if len(o.Operands) == 0 {
		o.Operands = []string{"."}
	}
	return each(o.Operands, func(name string) status {
		entry, exists := sh.lstat(name)
		lists := sh.isDir(name) && !o.Has("d")
		result := sh.reach(startup.Need{Op: map[bool]startup.Op{true: startup.Read, false: startup.Create}[lists], Path: name, Dir: lists}, nil)
		names, complete := sh.entries(name)
		switch {
		case result.ok == text.No:
		case exists == text.Yes && o.Has("l") && entry.Type == rootfs.Symlink:
			sh.println(entry.ModeString() + " 1 root root 1 Jan 1 1970 " + name + " -> " + entry.Link)
		case exists != text.Yes || !o.Only("1 A d") || lists && !complete:
			sh.println(unknown)
		case !lists:
			sh.println(name)
		default:
			sh.print(text.Join(slices.DeleteFunc(names, func(n string) bool { return n[0] == '.' && !o.Has("A") })))
		}
		return result
	})
}

func (sh *shell) seq(args []string) status {
	var bounds []int
	for _, arg := range args[1:] {
		n, err := strconv.ParseInt(arg, 10, 32)
		if err != nil {
			return sh.opaqueOutput(nil)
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
	if len(bounds) == 0 || step == 0 || (bounds[len(bounds)-1]-first)/step > maxRounds {
		return sh.opaqueOutput(nil)
	}
	for n := first; (bounds[len(bounds)-1]-n)*step >= 0; n += step {
		sh.println(strconv.Itoa(n))
	}
	return success
}

// expr does one operation: a match, a sum or a difference.
func (sh *shell) expr(args []string) status {
	value := unknown
	if len(args) == 4 && known(args...) {
		a, errA := strconv.Atoi(args[1])
		b, errB := strconv.Atoi(args[3])
		if args[2] == ":" && sh.spend(patternCost+len(args[1])*(1+len(args[3])/16)) {
			value = exprMatch(args[1], args[3])
		} else if sign := map[string]int{"+": 1, "-": -1}[args[2]]; sign != 0 && errA == nil && errB == nil {
			value = strconv.Itoa(a + sign*b)
		}
	}
	if sh.println(value); !known(value) {
		return undecided
	}
	return status{ok: text.Is(value != "" && value != "0")}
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

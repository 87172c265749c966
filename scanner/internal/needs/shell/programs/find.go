package programs

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const (
	maxFound = 300
	// findValued are the primaries that take one argument.
	findValued = "-name -iname -path -ipath -wholename -type -xtype -user -uid -group -gid -maxdepth -mindepth " +
		"-perm -mtime -mmin -atime -amin -ctime -cmin -newer -size -regex -iregex -regextype -printf -links -lname"
)

// found is a file on which find does an action, surely or perhaps.
type found struct {
	top, name string
	entry     *rootfs.Entry
	action    int // the index of the action in the expression
	sure      bool
}

// finder evaluates the expression of one find, file by file.
type finder struct {
	p               proc
	words           []string
	at              int
	top, name       string
	entry           *rootfs.Entry
	pruned, stopped bool
	found           []found
}

func (p proc) find(args []string) status {
	follows := slices.Contains(args, "-L") || slices.Contains(args, "-follow")
	args = slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return text.Among(arg, "-L -H -P") })
	n := slices.IndexFunc(append(slices.Clip(args), "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	tops, f := args[:n], finder{p: p, words: args[n:]}
	if n == 0 {
		tops = []string{"."}
	}
	if !slices.ContainsFunc(f.words, func(word string) bool { return text.Among(word, "-print -print0 -printf -exec -execdir -delete") }) {
		f.words = slices.Concat([]string{"(", "-true"}, f.words, []string{")", "-print"})
	}
	result := process.Each(tops, func(top string) status {
		if _, complete := p.Entries(top); !complete {
			p.Println(unknown)
		}
		return p.AttemptExisting(startup.Need{Op: startup.Read, Path: top, Dir: p.IsDir(top)}, nil).Then(func() status {
			// It goes on past a closed directory, so only a script that checks its status is hurt.
			if closed := f.search(top, follows); closed != "" && p.Impact() >= process.Checked {
				return p.Attempt(startup.Need{Op: startup.Read, Path: closed, Dir: true}, nil)
			}
			return success
		})
	})
	return result.And(f.act())
}

func (f *finder) number(primary string, fallback int) int {
	if i := slices.Index(f.words, primary); i >= 0 && i+1 < len(f.words) {
		if n, err := strconv.Atoi(f.words[i+1]); err == nil {
			return n
		}
	}
	return fallback
}

// search gives the first directory that it may not read, if any.
func (f *finder) search(top string, follows bool) (closed string) {
	f.top = top
	minDepth, maxDepth := f.number("-mindepth", 0), f.number("-maxdepth", rootfs.MaxPath)
	f.p.Walk(top, func(name string, entry *rootfs.Entry) bool {
		depth := strings.Count(strings.TrimPrefix(strings.TrimSuffix(name, "/"), strings.TrimSuffix(top, "/")), "/")
		if !f.stopped && len(f.found) >= 2*maxFound {
			f.p.Gap("find acts on too many files to be followed to its end")
			f.stopped = true
		}
		if f.stopped = f.stopped || !f.p.Spend(len(f.words)); f.stopped {
			return false
		}
		if follows && entry.Type == rootfs.Symlink {
			if target, _ := f.p.Stat(name); target != nil {
				entry = target
			}
		}
		if f.name, f.entry, f.at, f.pruned = name, entry, 0, false; depth >= minDepth {
			f.alternatives(text.Yes)
		}
		if depth >= maxDepth || f.pruned || entry.Type != rootfs.Dir {
			return false
		}
		open := f.p.Run.Container.Identity.Access(entry).Has(rootfs.Read | rootfs.Execute)
		if !open && closed == "" {
			closed = name
		}
		return open
	})
	return closed
}

func (f *finder) isLike(other found) bool {
	a, b := f.entry, other.entry
	return path.Dir(f.name) == path.Dir(other.name) && a.Type == b.Type && a.Mode == b.Mode && a.UID == b.UID && a.GID == b.GID
}

func (f *finder) peek() string {
	if f.at < len(f.words) {
		return f.words[f.at]
	}
	return ")"
}

func (f *finder) next() string {
	word := f.peek()
	f.at++
	return word
}

func both(a, b text.Truth) text.Truth { return status{OK: a}.And(status{OK: b}).OK }

// alternatives evaluates up to a closing bracket. reached says whether find gets this far for the file.
func (f *finder) alternatives(reached text.Truth) text.Truth {
	none := text.Yes
	for {
		all := text.Yes
		for !text.Among(f.peek(), ") -o -or") {
			all = both(all, f.primary(both(both(reached, none), all)))
		}
		if none = both(none, all.Not()); f.next() == ")" {
			return none.Not()
		}
	}
}

func (f *finder) primary(reached text.Truth) text.Truth {
	start := f.at
	word, value := f.next(), ""
	if text.Among(word, findValued) {
		value = f.next()
	}
	switch word {
	case "!", "-not":
		return f.primary(reached).Not()
	case "(":
		return f.alternatives(reached)
	case "-exec", "-execdir":
		f.at = start + len(f.command(start)) + 2
		fallthrough
	case "-print", "-print0", "-printf", "-delete":
		// Of very many files, one stands for those like it in its directory. No script stands for another.
		n, program := len(f.found), append(slices.Clip(f.command(start)), "")[0]
		isScript := path.Ext(f.name) == ".sh" || strings.HasPrefix(word, "-exec") && (program == "{}" || strings.HasSuffix(program, "sh"))
		if reached != text.No && (n < maxFound || isScript || !f.isLike(f.found[n-1])) {
			f.found = append(f.found, found{f.top, f.name, f.entry, start, reached == text.Yes})
		}
	case "-prune":
		f.pruned = reached == text.Yes
	case "-quit":
		f.stopped = reached == text.Yes
	case "-a", "-and", "-true", "-follow", "-xdev", "-mount", "-depth", "-maxdepth", "-mindepth", "-regextype":
	default:
		if reached == text.No {
			return text.No
		}
		return f.test(word, value)
	}
	return text.Yes
}

// command gives the words of the -exec at an index, without its terminator.
func (f *finder) command(exec int) []string {
	rest := f.words[exec+1:]
	if end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (f *finder) act() status {
	result := success
	for _, hit := range f.found {
		child := f.p.child()
		if !hit.sure {
			child.Limit = min(child.Limit, startup.Possible)
		}
		switch action := f.words[hit.action]; {
		case action == "-delete":
			result = result.And(child.remove(hit.name, hit.entry))
		case action == "-exec" || action == "-execdir":
			command := f.command(hit.action)
			// Only with + does a failure of the command fail find.
			batched := slices.Index(f.words[hit.action:], "+") == len(command)+1
			if !batched {
				child.Handling = min(child.Handling, process.Ignored)
			}
			if ran := child.launch(child.fillIn(command, "{}", hit.name)); batched {
				result = result.And(ran)
			}
		case !hit.sure:
			f.p.Println(unknown)
		case action == "-printf" && hit.action+1 < len(f.words):
			f.p.Print(hit.format(f.words[hit.action+1]))
		case action == "-print0":
			f.p.Print(hit.name + "\x00")
		default:
			f.p.Println(hit.name)
		}
	}
	return result
}

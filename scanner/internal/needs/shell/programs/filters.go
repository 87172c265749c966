package programs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// filter runs one of the programs of package text.
func (p proc) filter(args []string) status {
	job := text.Filters[args[0]](args[1:])
	weight := 1 + len(strings.Join(args, ""))/32
	apply := func(content string) (string, text.Truth) {
		if !p.Spend(process.PatternCost*len(args) + len(content)*weight/2) {
			return unknown, text.Maybe
		}
		return job.Apply(content)
	}
	if job.List != nil {
		return p.listMatches(job.Files, job.List)
	}
	if job.InPlace {
		return process.Each(job.Files, func(name string) status {
			content, result := p.readToEdit(name)
			edited, _ := apply(content)
			return result.Then(func() status { return p.ReplaceFile(name, edited) })
		})
	}
	if len(job.Files) == 0 {
		job.Files = []string{"-"}
	}
	content := ""
	result := process.Each(job.Files, func(name string) status {
		more, result := p.Read(name)
		content = text.Bounded(process.EndLine(content) + more)
		p.Spend(len(content) / 16)
		return result
	})
	result = result.And(process.Each(job.Writes, p.writeUnknown))
	out, ok := apply(content)
	if job.Output != "" {
		return result.And(p.Write(job.Output, out))
	}
	p.Print(out)
	if ok == text.No && p.IsOwnIdentity(strings.TrimSpace(content)) {
		return failure.Because(p.WrongUser(""))
	}
	return result.And(status{OK: ok})
}

func (p proc) tee(args []string) status {
	o := options.Parse(args[1:], "")
	content := p.Stdin.All()
	p.Print(content)
	// tee goes on copying after a failure, and a server never ends for that to show.
	if p.Stdin.Endless {
		p = p.child()
		p.Limit = min(p.Limit, startup.Possible)
	}
	return process.Each(o.Operands, func(name string) status {
		fill, result := p.Open(name, o.Has("a append"), false)
		fill(content)
		return result
	})
}

var reference = regexp.MustCompile(`\$(\{[A-Za-z_]\w*\}|[A-Za-z_]\w*)`)

func (p proc) envsubst(args []string) status {
	nameOf := func(ref string) string { return strings.Trim(ref, "${}") }
	list, env := strings.Join(args[1:], " "), p.Environ()
	var listed []string
	for _, ref := range reference.FindAllString(list, process.MaxFields) {
		listed = append(listed, nameOf(ref))
	}
	p.Print(reference.ReplaceAllStringFunc(p.Stdin.All(), func(ref string) string {
		value, set := env[nameOf(ref)]
		switch {
		case !p.Spend(len(value) + len(listed)):
			return unknown
		// A list that is not known is, as a rule, that of the variables that are set.
		case list != "" && !slices.Contains(listed, nameOf(ref)) && (text.Known(list) || !set):
			return ref
		case !set && p.OpenEnv:
			return unknown
		}
		return value
	}))
	return success
}

// listMatches is grep -l.
func (p proc) listMatches(tops []string, list *text.Listing) status {
	var names, paths []string
	complete := true
	result := process.Each(tops, func(top string) status {
		_, listed := p.Entries(top)
		complete = p.Walk(top, func(name string, entry *rootfs.Entry) bool {
			matches := func(glob string) bool { return p.Match(glob, path.Base(name), 0) != text.No }
			if entry.Type == rootfs.Dir {
				return list.Recursive && !slices.ContainsFunc(list.ExcludeDirs, matches)
			}
			wanted := (len(list.Include) == 0 || slices.ContainsFunc(list.Include, matches)) && !slices.ContainsFunc(list.Exclude, matches)
			if wanted && entry.Type == rootfs.File && p.Run.Can(p.Abs(name), rootfs.Read) {
				names, paths = append(names, name), append(paths, p.Abs(name))
			}
			return false
		}) && listed && complete
		return p.AttemptExisting(startup.Need{Op: startup.Read, Path: top, Dir: p.IsDir(top)}, nil)
	})
	contents, found := p.Run.ReadMany(paths), false
	for i, name := range names {
		content, ok := contents[paths[i]]
		// A search must leave work for the rest of the script.
		ok = ok && p.Budget > process.MaxWork/32 && p.Spend(len(content)/32)
		if ok && list.Pattern.Match(content) {
			p.Print(name + list.End)
			found = true
		} else if !ok || !text.Known(string(content)) {
			complete = false
		}
	}
	if !complete {
		p.Print(unknown + list.End)
	}
	if !complete && !found {
		return result.And(undecided)
	}
	return result.And(status{OK: text.Is(found)})
}

// readToEdit is Read for sed -i. Fetching a file may take a pass over its layer, so of a whole tree only the first are.
func (p proc) readToEdit(name string) (string, status) {
	const maxFetches, maxSize = 24, 256 << 10
	if entry, _ := p.Stat(name); entry != nil && entry.Kept == nil && entry.Size > 0 {
		if p.Fetches++; p.Fetches > maxFetches || entry.Size > maxSize {
			return unknown, p.AttemptExisting(startup.Need{Op: startup.Read, Path: name}, nil)
		}
	}
	return p.Read(name)
}

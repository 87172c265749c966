package appcode

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// This file tells the Run which installed libraries the code imports and calls. Their own code is not read.

// library is an installed package, or something in it.
type library struct {
	// name is the full one, such as "nltk.download", and dir the package's directory.
	name, dir string
}

// alias is a name that an import binds in one file.
type alias struct {
	*source
	name string
}

// notePythonImport notes the libraries that the statement ahead names. It reads no token.
func (r *reader) notePythonImport() {
	first, parent := r.peek(0), ""
	var name, as string
	finish := func() {
		if dir := r.pythonPackage(parent + name); name != "" && dir != "" {
			r.useLibrary(call{at: first.index}, library{parent + name, dir}, nil)
			bound := parent + name
			if as == "" && parent == "" {
				bound, _, _ = strings.Cut(name, ".")
				as = bound
			} else if as == "" {
				as = name
			}
			r.aliases[alias{r.source, as}] = library{bound, dir}
		}
		name, as = "", ""
	}
	for i, open := 1, false; r.at+i < len(r.tokens) && (open || r.peek(i).line == r.peek(i-1).line) && !r.peek(i).is(";", ")") && r.run.Step(); i++ {
		switch t := r.peek(i); {
		case t.is("import"):
			parent, name = name+".", ""
		case t.is("("):
			open = true
		case t.is(","):
			finish()
		case r.peek(i - 1).is("as"):
			as = t.value
		case !t.is("as"):
			name += t.value
		}
	}
	finish()
}

// pythonPackage returns the directory of a module's package, if it is installed and no file of the application hides it.
func (a *application) pythonPackage(module string) string {
	top, _, _ := strings.Cut(module, ".")
	if top == "" || PythonModule(a.run, top, a.root, a.cmd.Dir) != "" {
		return ""
	}
	if a.sites == nil {
		// An environment's python is a link, so it is PATH that leads to its packages.
		a.sites = strings.Split(a.cmd.Env["PYTHONPATH"], ":")
		for _, bin := range append([]string{path.Dir(a.cmd.Args[0]), path.Dir(a.cmd.Path)}, strings.Split(a.cmd.Env["PATH"], ":")...) {
			a.sites = append(a.sites, sitesBelow(a.run, path.Dir(a.cmd.Abs(bin)))...)
		}
	}
	for _, site := range a.sites {
		if dir := path.Join(a.cmd.Abs(site), top); site != "" && a.isDir(dir) {
			return dir
		}
	}
	return ""
}

// noteNodeImport notes a package of the nearest node_modules that has it.
func (r *reader) noteNodeImport(c call, name string) {
	parts := strings.Split(name, "/")
	top := parts[0]
	if strings.HasPrefix(top, "@") && len(parts) > 1 {
		top += "/" + parts[1]
	}
	for dir := r.root; top != "" && r.run.Step(); dir = path.Dir(dir) {
		if found := path.Join(dir, "node_modules", top); r.isDir(found) {
			r.useLibrary(c, library{name, found}, nil)
			return
		} else if dir == path.Dir(dir) {
			return
		}
	}
}

// noteLibraryCall notes a call of what a Python import has named. Its keyword arguments become flags.
func (r *reader) noteLibraryCall(c call) {
	head, rest, _ := strings.Cut(strings.TrimPrefix(c.receiver.name+"."+c.name, "."), ".")
	called, isImported := r.aliases[alias{r.source, head}]
	if !isImported || c.receiver.name == "" && c.receiver.text != "" {
		return
	}
	var args []string
	for _, key := range slices.Sorted(maps.Keys(c.named)) {
		text := c.named[key].text
		if name := c.named[key].name; name == "True" || name == "False" || name == "None" {
			text = name
		}
		if text != "None" {
			args = append(args, "--"+key+"="+text)
		}
	}
	if inside := (span{c.at + 2, r.after(c.at + 1)}); r.token(r.outermost(inside, "*") + 1).is("*") {
		args = append(args, startup.Unknown) // **options
	}
	args = append(args, "--")
	for _, v := range c.listed {
		args = append(args, v.text)
	}
	called.name = strings.TrimSuffix(called.name+"."+rest, ".") + startup.Called
	r.useLibrary(c, called, args)
}

func (r *reader) useLibrary(c call, used library, args []string) {
	if r.records {
		s := r.step(c, startup.Need{Path: r.cmd.Dir})
		s.args, s.library = append([]string{used.name}, args...), used.dir
		r.steps = append(r.steps, s)
	}
}

var variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)

// libraryEnv is the environment with what the code itself sets, which is a common way to move a library's files.
func (a *application) libraryEnv() map[string]string {
	env := maps.Clone(a.cmd.Env)
	maps.Copy(env, a.exported)
	for _, file := range slices.Sorted(maps.Keys(a.sources)) {
		s := a.sources[file]
		for at, t := range s.all {
			if !variableName.MatchString(t.value) {
				continue
			}
			before, owner := s.token(at-1), s.token(at-2)
			switch {
			case owner.is("environ", "env", "getenv", "get", "pop"), s.token(at+1).is("in", "not"), owner.is("setdefault") && env[t.value] != "":
				// it only looks, or is known to be exported
			case t.kind == text, before.is("(", ",") && s.token(at+1).is("="): // perhaps for putenv, environ.update or a loop
				env[t.value] = startup.Unknown
			}
		}
	}
	return env
}

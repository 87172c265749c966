package appcode

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// importStatement follows an import of Python or JavaScript to a file of the application. It reports whether it read one.
func (r *reader) importStatement() bool {
	first := r.peek(0)
	switch {
	case r.language == JavaScript && first.is("from", "import") && r.peek(1).kind == text:
		r.at += 2
		r.importPath(call{at: first.index}, textValue(r.peek(-1).value))
		return true
	case r.language != Python || !first.is("from", "import") || r.at > 0 && r.onSameLine() && !r.peek(-1).is(";"):
		return false
	}
	r.notePythonImport()
	var parent, module string
	follow := func() {
		if module != "" {
			r.importModule(parent+module, first.index)
		}
	}
	for r.at++; r.onSameLine() && !r.peek(0).is(";", "("); r.at++ {
		switch t := r.peek(0); {
		case t.is("import"):
			follow()
			parent, module = strings.TrimSuffix(module, ".")+".", ""
		case t.is(",", "as"):
			follow()
			module = ""
		default:
			module += t.value
			r.all[t.index].declares = !r.peek(1).is("as")
		}
	}
	follow()
	return true
}

// maxInstalled bounds the files that are read of an installed package. Each may cost a pass over a layer.
const maxInstalled = 5

var (
	sitePackage = regexp.MustCompile(`^(.*/(?:site|dist)-packages)/[^/]+`)
	// consoleScript is the last line of what an installer writes for a package's command.
	consoleScript = regexp.MustCompile(`^\s*sys\.exit\([\w.]+\(\)\)\s*$`)
)

func (r *reader) importModule(module string, at int) {
	roots := []string{r.root, r.cmd.Dir}
	own := sitePackage.FindStringSubmatch(r.file)
	switch {
	case strings.HasPrefix(module, "."):
		roots = []string{path.Dir(r.file)}
	case own != nil:
		roots = own[1:]
	case r.file == r.main && path.Base(r.root) == "bin" && len(r.lines) < 20 && slices.ContainsFunc(r.lines, consoleScript.MatchString):
		roots = SitePackages(r.run, r.file)
	}
	file := PythonModule(r.run, module, roots...)
	if file != "" && (own == nil || strings.HasPrefix(file, own[0]+"/") && r.owner[at].parent == nil && len(r.visited) < maxInstalled) {
		r.load(file, at)
	}
}

func (r *reader) load(file string, at int) {
	around := r.surroundings(at)
	r.readFile(file, startup.Need{Basis: startup.Code, Guarded: around.guarded || around.skipped, Evidence: r.evidence(at)})
	if loaded := r.sources[r.run.Resolve(file)]; loaded != nil && r.recording {
		loaded.importers = append(loaded.importers, use{r.source, at})
	}
}

// SitePackages returns the directories of installed Python packages, first those that go with a program in a bin directory.
func SitePackages(run *startup.Run, program string) (dirs []string) {
	for _, prefix := range []string{path.Dir(path.Dir(program)), "/usr/local", "/usr"} {
		dirs = append(dirs, sitesBelow(run, prefix)...)
	}
	return dirs
}

func sitesBelow(run *startup.Run, prefix string) []string {
	return run.Glob(path.Join(prefix, "lib*/python3*/*-packages"))
}

// PythonModule returns the file of a dotted module below the first root that has it, or "".
func PythonModule(run *startup.Run, module string, roots ...string) string {
	for _, root := range roots {
		base := path.Join(root, strings.ReplaceAll(module, ".", "/"))
		if file := FirstFile(run, base+".py", base+"/__init__.py"); file != "" {
			return file
		}
	}
	return ""
}

// importPath follows require and include.
func (r *reader) importPath(c call, target value) {
	name := target.text
	if r.language == JavaScript && !strings.HasPrefix(name, ".") && !path.IsAbs(name) {
		r.noteNodeImport(c, name)
	}
	if !startup.Known(name) || (r.language == JavaScript || r.language == Ruby && c.name == "require") && !strings.ContainsAny(name[:min(1, len(name))], "./") {
		return
	}
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(cmp.Or(r.file, r.root+"/-")), name)
	}
	r.noteConfig(name, c.at)
	if r.installed && len(r.visited) >= maxInstalled {
		return
	}
	if file := FirstFile(r.run, name, name+".js", name+".ts", name+".rb", name+"/index.js"); file != "" && !strings.Contains(file, "/vendor/") {
		r.load(file, c.at)
	}
}

// FirstFile returns the first of the absolute paths that is a regular file, or "".
func FirstFile(run *startup.Run, names ...string) string {
	for _, name := range names {
		if e, presence := run.Stat(name); presence == startup.Present && e.Type == rootfs.File {
			return name
		}
	}
	return ""
}

package appcode

import (
	"cmp"
	"path"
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
		r.importPath(call{line: first.line}, textValue(r.peek(-1).value))
		return true
	case r.language != Python || !first.is("from", "import") || r.at > 0 && r.onSameLine() && !r.peek(-1).is(";"):
		return false
	}
	var parent, module string
	follow := func() {
		if module != "" {
			r.importModule(parent+module, first.line)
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
		}
	}
	follow()
	return true
}

func (r *reader) importModule(module string, line int) {
	roots := []string{r.root, r.cmd.Dir}
	if strings.HasPrefix(module, ".") {
		roots = []string{path.Dir(r.file)}
	}
	if file := PythonModule(r.run, module, roots...); file != "" {
		r.readFile(file, r.evidence(line), startup.Likely)
	}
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
	if !startup.Known(name) || (r.language == JavaScript || r.language == Ruby && c.name == "require") && !strings.ContainsAny(name[:min(1, len(name))], "./") {
		return
	}
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(cmp.Or(r.file, r.root+"/-")), name)
	}
	r.noteConfig(name, c.line)
	if file := FirstFile(r.run, name, name+".js", name+".ts", name+".rb", name+"/index.js"); file != "" && !strings.Contains(file, "/vendor/") {
		r.readFile(file, r.evidence(c.line), startup.Likely)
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

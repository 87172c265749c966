package appcode

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// gitLibrary matches the libraries that run git, or that refuse a repository of another owner as it does.
var gitLibrary = regexp.MustCompile(`(?m)^\s*(?:import|from) (?:git|pygit2|setuptools_scm|dunamai)\b|["'](?:simple-git|git-rev-sync|nodegit|rugged)["']|require ["']git["']`)

// askGit stands for any question to the repository in a directory.
func askGit(dir string) []string { return []string{"git", "-C", dir, "status"} }

// startProgram notes a program that the code starts, with a list of words or a line for the shell.
func (r *reader) startProgram(c call) {
	command, _ := c.get(0, "args")
	words, _ := c.get(1)
	args, replaces := command.list, strings.HasPrefix(c.name, "execv")
	switch {
	case replaces:
		args = words.list
	case args != nil:
	case words.list != nil:
		args = append([]string{command.text}, words.list...)
	case len(c.listed) > 1 && (r.language == Ruby || r.language == Perl):
		for _, v := range c.listed {
			args = append(args, v.text)
		}
	case startup.Known(command.text):
		args = []string{"sh", "-c", command.text}
	}
	dir, moved := c.get(-1, "cwd")
	if len(args) == 0 || !startup.Known(args[0]) || moved && !startup.Known(dir.text) {
		return
	}
	if !moved {
		dir.text = "."
	}
	// Most of these calls only give the exit status back.
	throws := replaces || strings.HasPrefix(c.name, "check_") || strings.HasPrefix(c.name, "exec") && strings.HasSuffix(c.name, "Sync") || c.named["check"].name == "True"
	r.start(c, args, dir.text, !throws)
}

// maxList bounds the words of a command line that the code builds.
const maxList = 256

func joinLists(a, b value) value {
	if b.list == nil {
		b.list = []string{startup.Unknown}
	}
	if len(a.list)+len(b.list) > maxList {
		return unknown
	}
	return value{text: startup.Unknown, list: append(slices.Clip(a.list), b.list...)}
}

// extend adds to a list, as a launcher does to its command line. What a branch or a loop adds is unknown.
func (r *reader) extend(name token, more value) {
	list, b := r.variables[name.value], r.owner[name.index]
	if list.list == nil {
		return
	}
	if b.parent != nil && b.keyword != "def" {
		if r.surroundings(name.index).skipped {
			return
		}
		more = unknown
	}
	r.variables[name.value] = joinLists(list, more)
}

// ownArguments are those that follow the script on the command line.
func (r *reader) ownArguments() value {
	at := slices.IndexFunc(r.cmd.Args, func(arg string) bool { return path.Base(arg) == path.Base(r.main) })
	if at < 0 {
		return unknown
	}
	return value{text: startup.Unknown, list: append([]string{}, r.cmd.Args[at+1:]...)}
}

func (r *reader) start(c call, args []string, dir string, guarded bool) {
	step := r.step(c, startup.Need{Guarded: guarded})
	step.args, step.Path = args, path.Clean(r.cmd.Abs(dir))
	r.steps = append(r.steps, step)
}

// openRepository is GitPython's Repo.
func (r *reader) openRepository(c call) {
	dir, given := c.get(0, "path")
	if !given {
		dir.text = "."
	}
	if startup.Known(dir.text) && r.usesGit {
		r.start(c, askGit(dir.text), ".", false)
	}
}

// copyFile needs to own a target that is there already, if the call gives it the mode or the times of its source.
func (r *reader) copyFile(c call, from, to value) {
	_, preserves := c.get(-1, "preserve")
	_, merges := c.get(-1, "dirs_exist_ok")
	if c.name != "copytree" && r.isDir(to.text) && r.language != JavaScript {
		to = joinPaths(false, to, textValue(path.Base(from.text)))
	}
	r.change(c, startup.Need{Op: startup.Write, Path: to.text})
	keepsMode := preserves || merges || r.language == Python && (c.name == "copy" || c.name == "copy2") || r.language == JavaScript && !r.isDir(to.text)
	if keepsMode {
		r.need(c, startup.Need{Op: startup.Own, Path: to.text, Why: "copies a mode onto it", Advice: "copy the contents only, without modes and times"})
	}
}

package provenance

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

var (
	commandBreak = regexp.MustCompile(`&&|\|\||[;|\n]`)
	redirection  = regexp.MustCompile(`>+\s*([^\s&]+)`)
	recursive    = regexp.MustCompile(`\s(-[a-zA-Z]*R|--recursive)`)
	// beforeProgram matches what the shell takes for itself at the start of a command.
	beforeProgram = regexp.MustCompile(`^(\s+|\(|(\{|!|if|then|elif|else|do|sudo|export)\s|(\}|fi|done)\s*$)+`)
	assignment    = regexp.MustCompile(`^\w+=`)
	// setsAccess matches the ways to an owner or a mode through another program.
	setsAccess = regexp.MustCompile(`(-exec(dir)?|xargs( -\S+)*)\s+ch(own|grp|mod)\b|permissions\b`)
	// setters give what they name an owner or a mode, and makers create it. They, and the bystanders, touch nothing else.
	setters    = []string{"chown", "chgrp", "chmod", "setcap", "install"}
	makers     = []string{"mkdir", "touch", "tee", "install"}
	bystanders = []string{"cd", "set", "echo", "printf", "cat", "ls", "rm", "ln", "sed", "true", "test", "groupadd", "addgroup", "for"}

	packageManagers = []string{"apt", "apt-get", "apk", "dnf", "microdnf", "yum", "zypper"}
)

// call is one command of a RUN, read for the paths that it spells out. Every argument counts as one.
type call struct {
	program   string
	recursive bool
	// arguments are expanded. An empty one has a variable that we do not know.
	arguments []string
	// paths and outputs, which it is redirected to, have their links resolved.
	paths, outputs []string
}

func (b *Build) calls(step *Step) (calls []call) {
	s := step.scope
	s.values = maps.Clone(s.values)
	var loop []string // the words of the last "for NAME in VALUE…"
	expand := func(word string) (values []string) {
		if len(loop) < 4 || !strings.Contains(word, "$") {
			return []string{s.expand(word)}
		}
		for _, value := range loop[3:] {
			s.values[loop[1]] = s.expand(value)
			values = append(values, s.expand(word))
		}
		return values
	}
	resolve := func(words []string) (paths []string) {
		for _, word := range words {
			if word != "" {
				paths = append(paths, b.Image.Tree.Resolve(s.absolute(word)).Path)
			}
		}
		return paths
	}
	for _, command := range commandBreak.Split(step.Script(), -1) {
		words := strings.Fields(strings.TrimRight(beforeProgram.ReplaceAllString(command, ""), " )"))
		for len(words) > 0 && assignment.MatchString(words[0]) {
			name, value, _ := strings.Cut(words[0], "=")
			s.values[name], words = s.expand(value), words[1:]
		}
		if len(words) == 0 || words[0][0] == '#' || strings.HasPrefix(words[0], "<<") {
			continue
		}
		c := call{program: path.Base(words[0]), recursive: recursive.MatchString(command)}
		for _, word := range words[1:] {
			c.arguments = append(c.arguments, expand(word)...)
		}
		c.paths = resolve(c.arguments)
		for _, output := range redirection.FindAllStringSubmatch(command, -1) {
			c.outputs = append(c.outputs, resolve(expand(output[1]))...)
		}
		if c.program == "cd" && len(c.paths) == 1 {
			s.dir = c.paths[0]
		} else if c.program == "for" {
			loop = words
		}
		calls = append(calls, c)
	}
	return calls
}

func (c call) isOpaque() bool {
	return !slices.Contains(slices.Concat(setters, makers, bystanders), c.program)
}

func (c call) covers(name string, recursive bool) bool {
	return slices.ContainsFunc(c.paths, func(target string) bool { return covers(target, name, recursive) })
}

// isVague reports whether the call may set the owner or the mode of paths that we cannot name.
func (c call) isVague() bool {
	return slices.Contains(setters, c.program) && len(c.arguments) > 0 && c.arguments[len(c.arguments)-1] == ""
}

// givesAway reports whether the call is a chown to another user than root.
func (c call) givesAway() bool {
	at := slices.IndexFunc(c.arguments, func(argument string) bool { return !strings.HasPrefix(argument, "-") })
	if c.program != "chown" || at < 0 || strings.Contains(c.arguments[at], "$") {
		return false
	}
	user, _, _ := strings.Cut(strings.ReplaceAll(c.arguments[at], ".", ":"), ":")
	return !slices.Contains([]string{"", "0", "root"}, user)
}

func (b *Build) effectOfRun(step *Step, name string, node *rootfs.Node, leadsTo func(string) bool) (most effect) {
	making := makes
	for _, c := range b.calls(step) {
		switch {
		case c.program == "rm" && c.covers(name, true):
			making = sets // what an earlier step made is gone
		case c.givesAway() && node.UID == 0: // the path came later
		case slices.Contains(setters, c.program) && c.covers(name, c.recursive):
			most = sets
		case c.isVague() || c.isOpaque() && c.covers(name, true) && setsAccess.MatchString(step.Script()):
			most = max(most, maySet)
		case slices.Contains(makers, c.program) && slices.ContainsFunc(c.paths, leadsTo) || slices.Contains(c.outputs, name):
			most = max(most, making)
		case c.program == "useradd" || c.program == "adduser":
			most = max(most, c.effectOfAccount(name, node))
		case c.isOpaque():
			most = max(most, mayWrite)
		}
	}
	return most
}

// effectOfAccount is that of a useradd, which makes a home and writes the system's files about it.
func (c call) effectOfAccount(name string, node *rootfs.Node) effect {
	switch {
	case node.UID != 0 && (slices.Contains(c.arguments, name) || slices.Contains(c.arguments, strings.TrimPrefix(name, "/home/"))):
		return makes
	case slices.ContainsFunc(append([]string{"/etc", "/home", "/var"}, c.arguments...), func(dir string) bool { return path.IsAbs(dir) && rootfs.Within(name, dir) }):
		return mayWrite
	}
	return spares
}

// installsFor reports whether a RUN installs a package that has the name of a part of a path, as nginx has of /var/log/nginx.
func (b *Build) installsFor(step *Step, name string) bool {
	return step.Keyword == "RUN" && slices.ContainsFunc(b.calls(step), func(c call) bool {
		return slices.Contains(packageManagers, c.program) && speaksOf(strings.Join(c.arguments, " "), name)
	})
}

// Names reports whether a RUN spells out a path, something in it or a directory above it.
func (b *Build) Names(step *Step, name string) bool {
	return slices.ContainsFunc(b.calls(step), func(c call) bool {
		return c.isVague() || slices.ContainsFunc(slices.Concat(c.paths, c.outputs), func(target string) bool { return rootfs.Within(target, name) || covers(target, name, true) })
	})
}

// MayTouch reports whether a RUN names a path, or starts a program that could do anything.
func (b *Build) MayTouch(step *Step, name string) bool {
	return b.Names(step, name) || slices.ContainsFunc(b.calls(step), call.isOpaque)
}

var administers = regexp.MustCompile(`(^|&&|;|\n)\s*(useradd|adduser|groupadd|addgroup|(` + strings.Join(packageManagers, "|") + `) [^&;|]*(install|add))\b`)

// TookRoot reports whether only root can have carried out a RUN: it adds accounts or packages, or makes a directory where only root may.
func (b *Build) TookRoot(step *Step) bool {
	if strings.Contains(step.Script(), "sudo") {
		return false
	}
	isInRootsDir := func(name string) bool {
		for name != "/" && !b.isInBase(path.Dir(name)) {
			name = path.Dir(name)
		}
		parent := b.Image.Tree.Lookup(path.Dir(name))
		return !b.isInBase(name) && b.OriginOf(name).Step == step && parent.UID == 0 && parent.Mode&0o022 == 0 &&
			(path.Dir(name) == "/" || b.OriginOf(path.Dir(name)).Base)
	}
	return administers.MatchString(step.Script()) ||
		slices.ContainsFunc(b.calls(step), func(c call) bool { return c.program == "mkdir" && slices.ContainsFunc(c.paths, isInRootsDir) })
}

// isInBase reports whether the base image may have had a path.
func (b *Build) isInBase(name string) bool {
	for layer := range b.baseLayers {
		if b.Headers(layer)[name] != nil {
			return true
		}
	}
	return name == "/" || b.squashed
}

// covers reports whether a pattern of the shell takes in a path or, if recursive, a directory above it.
func covers(pattern, name string, recursive bool) bool {
	for {
		if found, _ := path.Match(pattern, name); found || !recursive || name == "/" {
			return found
		}
		name = path.Dir(name)
	}
}

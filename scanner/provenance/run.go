package provenance

import (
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
	// setters give what they name an owner or a mode, and makers create it. They, and the bystanders, touch nothing else.
	setters    = []string{"chown", "chgrp", "chmod", "setcap", "install"}
	makers     = []string{"mkdir", "touch", "tee", "install"}
	bystanders = []string{"cd", "set", "echo", "printf", "cat", "ls", "rm", "ln", "sed", "true", "test", "groupadd", "addgroup"}
)

// call is one command of a RUN, read for the paths that it spells out. Every argument counts as one.
type call struct {
	program   string
	recursive bool
	// paths and outputs, which it is redirected to, have their links resolved.
	paths, outputs []string
}

func (b *Build) calls(step *Step) (calls []call) {
	s := step.scope
	resolve := func(word string) string { return b.Image.Tree.Resolve(s.absolute(s.expand(word))).Path }
	for _, command := range commandBreak.Split(step.Script(), -1) {
		words := strings.Fields(command)
		if len(words) == 0 || words[0][0] == '#' || strings.HasPrefix(words[0], "<<") {
			continue
		}
		c := call{program: path.Base(words[0]), recursive: recursive.MatchString(command)}
		for _, word := range words[1:] {
			c.paths = append(c.paths, resolve(word))
		}
		for _, output := range redirection.FindAllStringSubmatch(command, -1) {
			c.outputs = append(c.outputs, resolve(output[1]))
		}
		if c.program == "cd" && len(c.paths) == 1 {
			s.dir = c.paths[0]
		}
		calls = append(calls, c)
	}
	return calls
}

func (c call) isOpaque() bool {
	return !slices.Contains(slices.Concat(setters, makers, bystanders), c.program)
}

func (b *Build) effectOfRun(step *Step, name string, leadsTo func(string) bool) (most effect) {
	for _, c := range b.calls(step) {
		switch {
		case slices.Contains(setters, c.program) && slices.ContainsFunc(c.paths, func(target string) bool { return covers(target, name, c.recursive) }):
			most = sets
		case slices.Contains(makers, c.program) && slices.ContainsFunc(c.paths, leadsTo) || slices.Contains(c.outputs, name):
			most = max(most, makes)
		case c.isOpaque():
			most = max(most, mayWrite)
		}
	}
	return most
}

// Names reports whether a RUN spells out a path, something in it or a directory above it.
func (b *Build) Names(step *Step, name string) bool {
	return slices.ContainsFunc(b.calls(step), func(c call) bool {
		return slices.ContainsFunc(slices.Concat(c.paths, c.outputs), func(target string) bool { return rootfs.Within(target, name) || covers(target, name, true) })
	})
}

// MayTouch reports whether a RUN names a path, or starts a program that could do anything.
func (b *Build) MayTouch(step *Step, name string) bool {
	return b.Names(step, name) || slices.ContainsFunc(b.calls(step), call.isOpaque)
}

var administers = regexp.MustCompile(`(^|&&|;|\n)\s*(useradd|adduser|groupadd|addgroup|(apt|apt-get|apk|dnf|microdnf|yum|zypper) [^&;|]*(install|add))\b`)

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

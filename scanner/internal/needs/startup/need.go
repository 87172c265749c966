// Package startup records what a container's process will do. Sources of evidence tell a Run their needs
// in the order in which they arise, and the Run keeps track of what the process has made by then.
package startup

import (
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// Unknown stands inside any string for text that cannot be known.
const Unknown = report.UnknownText

// Known reports whether a string has no unknown part.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

// Op is what the process does.
type Op int

// The operations. A missing path is no obstacle to the first three, or to Own.
const (
	// Search enters a directory.
	Search Op = iota
	// Read reads a file or lists a directory.
	Read
	// Execute runs a file. A script needs Read as well.
	Execute
	// Write changes a file, or with Need.Dir the entries of a directory. What is missing is made.
	Write
	// Create makes a path unless it is there, as mkdir -p does.
	Create
	// Replace removes a path or renames another over it.
	Replace
	// Own does what only the owner may: chmod, chgrp, or passing a program's check.
	Own
	// Listen binds Need.Port.
	Listen
	// Passwd looks up the name or home of the running UID.
	Passwd
	// Root does what only root may.
	Root
	// Unread is whatever it does in a part of the start that was not followed. See NoteGap.
	Unread
)

// Level says how surely the start comes to a need, and fails without it. Record.Severity turns it into a severity.
type Level int

// The levels. Possible and Likely are guesses, which count only where the image's own user is granted them.
const (
	// Tolerated is a need whose failure is swallowed, or that lies behind a test that is false.
	Tolerated Level = iota
	// Possible may not be reached, or its failure may be handled.
	Possible
	// Likely is unguarded, but may be dead code.
	Likely
	// Certain is on the path that the start takes.
	Certain
)

// Need is one thing that the process does.
type Need struct {
	Op Op
	// Path is best given as the program would give it to the kernel: a relative one
	// does not need search on the ancestors of the working directory.
	Path string
	// Dir is set when Path is, or will be, a directory.
	Dir bool
	// Tree extends Read or Write to what already lies in the directory.
	Tree bool
	// Fresh is set when making Path in advance would not do, so that its parent must be writable:
	// a socket, mkdir without -p, a directory whose absence triggers a first-time setup.
	Fresh bool
	// InHome is set when the path comes from a HOME that is "/" for want of any other. The Run works it out
	// where the source does not know.
	InHome bool
	Port   int
	// Capability, for Root, is the one that it takes, if any: root without it is refused too.
	Capability string
	Basis      Basis
	// Level is capped by what its Basis can show.
	Level Level
	// Guarded is set where the program may go on after a denial, or may never come to the need.
	Guarded bool
	// Why completes "the process …", such as "switches to user postgres". Root, Own and Passwd must have it.
	Why string
	// Advice is the exact edit that cures a denial, where the source knows a better one than a change of mode.
	Advice string
	// Suggest holds that edit as set-env, copy or remove remedies.
	Suggest []report.Remedy
	// Evidence defaults to the command's Origin. The Run fills in Via.
	Evidence report.Evidence
}

// Command is a program being started.
type Command struct {
	Args []string
	// Path is the program's file, links resolved, once it has been found.
	Path string
	Env  map[string]string
	// Dir is the absolute working directory.
	Dir string
	// Origin is the place that starts it, with the way there in Via.
	Origin report.Evidence
	// Level caps the level of its needs. Its zero value is Tolerated, so always set it.
	Level Level
	// Depth counts the commands that led here.
	Depth int
}

// Child is a program that the command starts, in the directory, at the place and as surely as a need says.
func (c Command) Child(args []string, at Need) Command {
	return Command{Args: args, Env: c.Env, Dir: at.Path, Origin: c.locate(at.Evidence), Level: at.weigh(c), Depth: c.Depth + 1}
}

// Writes reports whether the operation makes, changes or replaces a path.
func (op Op) Writes() bool { return op >= Write && op <= Replace }

// Package provenance tells which line of a Containerfile made which part of an image.
// It matches the file to the image's history, and gives no line that it is not sure of.
package provenance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/command"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/uidready/uidready/layers/textfile"
)

// File is a parsed Containerfile.
type File struct {
	// Name is as the user gave it, and Text holds the bytes as they are.
	Name, Text string
	// Escape continues a line.
	Escape rune
	Stages []*Stage

	// globals are the ARG instructions before the first FROM.
	globals []Instruction
}

// Stage is a FROM and the instructions up to the next.
type Stage struct {
	From Instruction
	// Base is as written, with its variables. Name is empty without an AS.
	Base, Name   string
	Instructions []Instruction
}

// Instruction is one instruction, however many lines it takes.
type Instruction struct {
	// Keyword is in upper case.
	Keyword string
	// Line and EndLine count from 1.
	Line, EndLine int
	// Flags and Args are not expanded. ENV and LABEL have a name and a value for each pair.
	Flags, Args []string

	node *parser.Node
}

// Read parses the Containerfile of that name.
func Read(name string) (*File, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", name, textfile.Cause(err))
	}
	file, err := parse(filepath.ToSlash(filepath.Clean(name)), string(text))
	if err != nil {
		return nil, fmt.Errorf("%q is no Containerfile that a builder would take: %w", name, err)
	}
	return file, nil
}

func parse(name, text string) (*File, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it is not UTF-8 text; if it is UTF-16, save it as UTF-8")
	}
	parsed, err := parser.Parse(strings.NewReader(text))
	if err != nil {
		if located, ok := errors.AsType[*parser.LocationError](err); ok && len(located.Locations) > 0 && located.Locations[0][0].Start.Line > 0 {
			err = fmt.Errorf("line %d: %w", located.Locations[0][0].Start.Line, err)
		}
		return nil, err
	}
	file := &File{Name: name, Text: text, Escape: parsed.EscapeToken}
	for _, node := range parsed.AST.Children {
		in := newInstruction(node)
		_, known := command.Commands[strings.ToLower(in.Keyword)]
		switch {
		case !known:
			return nil, fmt.Errorf("line %d does not start with an instruction", in.Line)
		case len(in.Args) == 0 && !node.Attributes["json"] && in.Keyword != "CMD" && in.Keyword != "ENTRYPOINT":
			return nil, fmt.Errorf("line %d: %s has no argument", in.Line, in.Keyword)
		case in.Keyword == "FROM":
			stage := &Stage{From: in, Base: in.Args[0]}
			if len(in.Args) == 3 {
				stage.Name = in.Args[2]
			}
			file.Stages = append(file.Stages, stage)
		case len(file.Stages) > 0:
			stage := file.Stages[len(file.Stages)-1]
			stage.Instructions = append(stage.Instructions, in)
		case in.Keyword == "ARG":
			file.globals = append(file.globals, in)
		default:
			return nil, fmt.Errorf("line %d: %s comes before any FROM", in.Line, in.Keyword)
		}
	}
	if len(file.Stages) == 0 {
		return nil, errors.New("it has no FROM")
	}
	return file, nil
}

func newInstruction(node *parser.Node) Instruction {
	in := Instruction{Keyword: strings.ToUpper(node.Value), Line: node.StartLine, EndLine: node.EndLine, Flags: node.Flags, node: node}
	inPairs := in.Keyword == "ENV" || in.Keyword == "LABEL"
	for i, next := 0, node.Next; next != nil; i, next = i+1, next.Next {
		if !inPairs || i%3 != 2 { // the third of a pair is its separator
			in.Args = append(in.Args, next.Value)
		}
	}
	return in
}

// Flag returns the value of a flag such as "chown", and whether it is there.
func (in Instruction) Flag(name string) (value string, set bool) {
	for _, flag := range in.Flags {
		if given, value, _ := strings.Cut(flag, "="); given == "--"+name {
			return value, true
		}
	}
	return "", false
}

// Sources returns what a COPY or ADD takes.
func (in Instruction) Sources() []string { return in.Args[:max(0, len(in.Args)-1)] }

// NeedsShell reports whether this is a RUN that only a shell can carry out.
func (in Instruction) NeedsShell() bool { return in.Keyword == "RUN" && !in.node.Attributes["json"] }

// Script returns the commands of a RUN, with its here-documents.
func (in Instruction) Script() string {
	script := strings.Join(in.Args, " ")
	for _, heredoc := range in.node.Heredocs {
		script += "\n" + heredoc.Content
	}
	return script
}

// Sets reports whether this is an ENV for the variable.
func (in Instruction) Sets(variable string) bool {
	for i := 0; in.Keyword == "ENV" && i < len(in.Args); i += 2 {
		if squeeze(in.Args[i]) == variable {
			return true
		}
	}
	return false
}

// StageNamed returns the stage that a FROM or a --from in the stage user means, or nil if it means an image.
func (f *File) StageNamed(name string, user *Stage) *Stage {
	earlier := f.Stages[:slices.Index(f.Stages, user)]
	for i, stage := range slices.Backward(earlier) {
		if name != "" && strings.EqualFold(stage.Name, name) || name == strconv.Itoa(i) {
			return stage
		}
	}
	return nil
}

// DefaultBase returns what a stage builds on where no build argument is given.
func (f *File) DefaultBase(stage *Stage) string { return f.globalScope().expand(stage.Base) }

// chains returns each row of stages that may have built a target, the base's first. A build argument can choose among them.
func (f *File) chains(target *Stage) [][]*Stage {
	var parents []*Stage
	named := f.StageNamed(f.DefaultBase(target), target)
	if named != nil {
		parents = append(parents, named)
	}
	if strings.Contains(target.Base, "$") {
		for _, stage := range f.Stages[:slices.Index(f.Stages, target)] {
			if stage != named && stage.Name != "" && fits(strings.ToLower(target.Base), strings.ToLower(stage.Name)) {
				parents = append(parents, stage)
			}
		}
	}
	var chains [][]*Stage
	for _, parent := range parents {
		for _, chain := range f.chains(parent) {
			chains = append(chains, append(chain, target))
		}
	}
	if named == nil {
		chains = append(chains, []*Stage{target})
	}
	const mostChains = 64
	return chains[:min(len(chains), mostChains)]
}

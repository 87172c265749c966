// Package heuristics finds the needs of software that no recipe knows, from what most programs have in common:
// paths and ports in flags, variables and config files, directories named after the program, the hints that
// its package shipped, and the entry script of an interpreted application.
//
// All of this is guessed, so a need counts only where the image's own user is granted it.
package heuristics

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

// Reader applies the heuristics to the programs of one run.
type Reader struct {
	run *startup.Run
	// seen holds the programs and scripts that were read, with their arguments.
	seen map[string]bool
	// opaque is the latest program whose needs can only be guessed, and opaqueAt the index of its first record.
	opaque   *program
	opaqueAt int
	// depth counts the programs that are being read. One that an application starts is its helper.
	depth int
}

// New returns the Reader of a run.
func New(run *startup.Run) *Reader { return &Reader{run: run, seen: map[string]bool{}} }

// program is one started program, and what is known of it so far.
type program struct {
	*Reader
	cmd startup.Command
	// names are those that its directories, config files and units may go by.
	names []string
	// accounts are the users that its config or unit names.
	accounts []string
	// placed holds the roles for which a setting names a place, or turns the thing off.
	placed map[role]bool
	// configs holds the config files that were read.
	configs map[string]bool
	// base is the directory that relative paths in its config start from.
	base string
	// settings are those that were gathered and not yet weighed.
	settings []setting
	// isTool is set for one of tools.
	isTool bool
}

var (
	// tools keep no state of their own, so only the paths that their flags name count.
	tools = regexp.MustCompile(`^(?:[gm]?awk|(?:ba|da|a|k|z)?sh|busybox|curl|wget|jq|yq|openssl|keytool|sqlite3|psql|pg_\w+|mysql(?:dump|admin)?|` +
		`redis-cli|mongosh|rsync|nc|ncat|socat|ping|dig|(?:un)?zip|(?:g|gun|b)zip2?|xz|zstd|sort|uniq|wc|diff|cmp|du|df|ps|free|top|` +
		`uptime|sleep|tail|head|true|false|\w+sum|base64|od|xxd|seq|bc|file|stat|hostname|uname|logger|kubectl|oc|httpd|tree|pandoc|convert)$`)
	asksForHelp = []string{"--version", "-version", "version", "--help", "-help", "help"}
)

// Program reads a program that no recipe describes, or the application that a runtime runs.
// It reports whether that could be the main program, unlike a shell script or a tool.
func (s *Reader) Program(cmd startup.Command) bool {
	if len(cmd.Args) == 0 || s.repeats(cmd.Path, cmd.Args) || len(cmd.Args) == 2 && slices.Contains(asksForHelp, cmd.Args[1]) {
		return false
	}
	if s.depth++; s.depth > 1 {
		cmd.Level = min(cmd.Level, startup.Possible)
	}
	defer func() { s.depth-- }()
	content, _ := s.run.ReadBytes(cmd.Path)
	_, compiled := startup.ELFInterpreter(content)
	switch name := path.Base(cmd.Args[0]); {
	case s.interpreted(cmd, content):
	case !compiled:
		return false // the shell package follows it
	case tools.MatchString(name) && !slices.Contains(cmd.Args, "--daemon"):
		p := s.newProgram(cmd, name)
		p.isTool = true
		p.readFlags(cmd.Args[1:])
		p.weigh()
		return false
	case name == "java" || name == "dotnet":
		s.run.NoteUnknown("the application that " + name + " runs is compiled, and no recipe describes it")
		s.newProgram(cmd, launcherNames(cmd)...).readAll(cmd.Args[1:])
	default:
		s.run.NoteUnknown(cmd.Path + " is a compiled program that no recipe describes")
		s.newProgram(cmd, name, path.Base(cmd.Path)).readAll(cmd.Args[1:])
	}
	return true
}

// Finish asks what is worth asking of the main program alone. Its records start at the index main.
func (s *Reader) Finish(main int) {
	if s.opaque != nil && s.opaqueAt >= main {
		s.opaque.readVolumes()
		s.opaque.checkUserName()
	}
}

func (s *Reader) repeats(file string, args []string) bool {
	key := file + "\x00" + strings.Join(args[min(1, len(args)):], "\x00")
	seen := s.seen[key]
	s.seen[key] = true
	return seen
}

var nameSuffix = regexp.MustCompile(`[-_.]?(?:server|daemon|srv|service|agent|bin|v?[\d.]+|py|js|rb|pl|sh|jar|dll)$|d$`)

func (s *Reader) newProgram(cmd startup.Command, names ...string) *program {
	p := &program{Reader: s, cmd: cmd, placed: map[role]bool{}, configs: map[string]bool{}, base: cmd.Dir}
	for _, name := range names {
		for name = strings.ToLower(name); len(name) > 2 && startup.Known(name) && !slices.Contains(p.names, name); {
			p.names = append(p.names, name)
			name = nameSuffix.ReplaceAllString(name, "")
		}
	}
	return p
}

// launcherNames names a JVM or .NET application after its archive, the directory of that, and its start script.
func launcherNames(cmd startup.Command) []string {
	var names []string
	for _, arg := range cmd.Args[1:] {
		if extension := path.Ext(arg); (extension == ".jar" || extension == ".war" || extension == ".dll") && !strings.Contains(arg, ":") {
			names = append(names, path.Base(arg), path.Base(path.Dir(arg)))
		}
	}
	if path.IsAbs(cmd.Origin.Source) {
		names = append(names, path.Base(cmd.Origin.Source))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "java" || name == "lib" })
}

// readAll reads all about an opaque program, the most direct first: a place that a setting names overrides a default.
func (p *program) readAll(args []string) {
	if p.cmd.Level >= startup.Likely {
		p.opaque, p.opaqueAt = p, len(p.run.Records())
	}
	hints := p.readUnits()
	p.readFlags(args)
	p.readEnvironment()
	if len(p.configs) == 0 {
		p.readDefaultConfig()
	}
	p.weigh()
	p.readConventions(hints)
}

// need records what was seen. The kind of evidence decides what it weighs.
func (p *program) need(basis startup.Basis, need startup.Need) {
	need.Basis, need.Level = basis, startup.Certain
	p.run.Need(p.cmd, need)
}

func (p *program) isDenied(need startup.Need) bool {
	record, counts := p.run.Judge(p.cmd, need)
	return counts && record.Denied && record.OwnUserMay
}

// writing is the need to write a file, or in a directory.
func (p *program) writing(name string, dir bool, evidence report.Evidence) startup.Need {
	return startup.Need{
		Op: startup.Write, Path: name, Dir: dir, Tree: dir && !pathkind.IsShared(p.run.Resolve(name)), Fresh: !dir && pathkind.IsExclusive(name),
		Evidence: evidence,
	}
}

// suggest records a convention that a path is written.
func (p *program) suggest(basis startup.Basis, name string, dir bool, evidence report.Evidence) {
	p.need(basis, p.writing(name, dir, evidence))
}

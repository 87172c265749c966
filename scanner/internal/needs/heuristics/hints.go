package heuristics

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// hint is a directory that the program's package prepares for it.
type hint struct {
	dir      string
	evidence report.Evidence
}

var unitDirectories = map[string]string{
	"StateDirectory": "/var/lib", "LogsDirectory": "/var/log", "CacheDirectory": "/var/cache", "RuntimeDirectory": "/run",
	"ReadWritePaths": "/", "ReadWriteDirectories": "/",
}

// IsPackageHint reports whether a file is a systemd unit or a tmpfiles.d entry.
func IsPackageHint(name string) bool {
	return strings.Contains(name, "/systemd/system/") && strings.HasSuffix(name, ".service") || strings.Contains(name, "/tmpfiles.d/")
}

// packageHints reads the units that start the program, and the tmpfiles.d entries of the same names.
// They also tell further names of the program, and its account.
func (p *program) packageHints() []hint {
	var hints []hint
	for _, dir := range []string{"/usr/lib", "/lib", "/etc"} {
		for _, unit := range p.run.Glob(dir + "/systemd/system/*.service") {
			if !p.seen[p.cmd.Path+p.run.Resolve(unit)] {
				p.seen[p.cmd.Path+p.run.Resolve(unit)] = true
				hints = append(hints, p.readUnit(unit)...)
			}
		}
	}
	for _, name := range p.names {
		for _, dir := range []string{"/usr/lib", "/etc"} {
			hints = append(hints, p.readTmpfiles(dir+"/tmpfiles.d/"+name+".conf")...)
		}
	}
	return hints
}

func (p *program) readUnit(unit string) []hint {
	text, _ := p.run.ReadFile(unit)
	name := strings.TrimRight(strings.TrimSuffix(path.Base(unit), ".service"), "@")
	var hints []hint
	var accounts []string
	ours := slices.Contains(p.names, name)
	for number, line := range strings.Split(text, "\n") {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		words := strings.Fields(value)
		switch base, isDirectory := unitDirectories[key]; {
		case len(words) == 0:
		case key == "ExecStart":
			ours = ours || slices.Contains(p.names, path.Base(words[0])) && !strings.Contains(name, "-")
		case key == "User":
			accounts = append(accounts, words[0])
		case isDirectory:
			for _, word := range words {
				if !notLiteral.MatchString(word) {
					evidence := report.Evidence{Source: unit, Line: number + 1, Text: line}
					hints = append(hints, hint{path.Join(base, strings.TrimLeft(word, "-+")), evidence})
				}
			}
		}
	}
	if !ours {
		return nil
	}
	if p.accounts = append(p.accounts, accounts...); !slices.Contains(p.names, name) {
		p.names = append(p.names, name)
	}
	return hints
}

func (p *program) readTmpfiles(file string) []hint {
	text, _ := p.run.ReadFile(file)
	var hints []hint
	for number, line := range strings.Split(text, "\n") {
		if fields := strings.Fields(line); len(fields) > 1 && strings.EqualFold(fields[0], "d") && !notLiteral.MatchString(fields[1]) {
			hints = append(hints, hint{path.Clean(fields[1]), report.Evidence{Source: file, Line: number + 1, Text: line}})
		}
	}
	return hints
}

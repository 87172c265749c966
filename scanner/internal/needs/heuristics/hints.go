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

// IsPackageHint reports whether a file is a systemd unit.
func IsPackageHint(name string) bool {
	return strings.Contains(name, "/systemd/system/") && strings.HasSuffix(name, ".service")
}

// readUnits reads the units that start the program. They also tell further names of the program, and its account.
func (p *program) readUnits() []hint {
	var hints []hint
	for _, dir := range []string{"/usr/lib", "/lib", "/etc"} {
		for _, unit := range p.run.Glob(dir + "/systemd/system/*.service") {
			if !p.seen[p.cmd.Path+p.run.Resolve(unit)] {
				p.seen[p.cmd.Path+p.run.Resolve(unit)] = true
				hints = append(hints, p.readUnit(unit)...)
			}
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

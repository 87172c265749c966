package heuristics

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/appcode"
	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

const maxConfigFiles = 40

// readDefaultConfig reads the file that the program loads when none is named: one that it has compiled in, or one named after it.
func (p *program) readDefaultConfig() {
	var candidates []string
	for _, name := range p.names {
		for _, dir := range []string{"/etc/" + name, "/etc", "/usr/local/etc/" + name, "/usr/local/etc", p.cmd.Dir} {
			for _, extension := range []string{".conf", ".yml", ".yaml", ".toml", ".ini", ".cfg"} {
				candidates = append(candidates, path.Join(dir, name+extension))
			}
		}
		candidates = append(candidates, "/etc/"+name+"/config", "/etc/"+name+"/config.yml", "/etc/"+name+"/config.yaml", "/etc/"+name+"/config.toml")
	}
	var compiled []string
	for _, mention := range p.compiledPaths() {
		if strings.HasPrefix(mention, "/etc/") && p.isNamedAfter(mention) && path.Ext(mention) != ".key" {
			compiled = append(compiled, mention)
		}
	}
	slices.SortStableFunc(compiled, func(a, b string) int { return len(a) - len(b) })
	file := appcode.FirstFile(p.run, append(candidates, compiled...)...)
	if at := slices.IndexFunc(compiled, p.isDropInDir); file == "" && at >= 0 {
		file = compiled[at]
	}
	// A binary that spells out other paths, but not this one, loads it only when it is told to.
	mayBeUnused := p.isNative() && len(p.compiledPaths()) > 0 && p.mentionOf(file) == "" && (path.Dir(file) == "/etc" || p.mentionOf(path.Dir(file)) == "") &&
		strings.HasPrefix(file, "/etc/")
	if file != "" {
		p.readConfigs(file, setting{guarded: mayBeUnused})
	}
}

func (p *program) isDropInDir(name string) bool { return path.Ext(name) == ".d" && p.run.IsDir(name) }

// includes follows a setting that names config files, and reports whether it is one.
func (p *program) includes(s setting) bool {
	found := false
	for _, value := range s.values {
		value, _, _ = strings.Cut(value, ",") // a filter may follow a directory
		name, isPath := p.asPath(s, value)
		byLooks := len(s.key) <= 1 && isConfigName(name) && roleOfPath(name) == noRole && (!p.run.IsDir(name) || s.key == "c" || s.key == "f")
		if s.isOwn && isPath && (configKey.MatchString(s.key) || byLooks) {
			p.readConfigs(name, s)
			found = true
		}
	}
	return found
}

// readConfigs reads a config file, or all that a pattern or a directory holds.
func (p *program) readConfigs(pattern string, from setting) {
	if p.run.IsDir(pattern) {
		p.needs(from, startup.Need{Op: startup.Read, Path: pattern, Dir: true, Tree: p.isDropInDir(pattern)})
		pattern += "/*.conf"
	}
	for _, file := range p.run.Glob(pattern) {
		if p.configs[file] {
			continue
		}
		if len(p.configs) >= maxConfigFiles {
			p.run.NoteUnknown(p.cmd.Path + " has more config files than are read")
			return
		}
		p.configs[file] = true
		p.needs(from, startup.Need{Op: startup.Read, Path: file})
		if text, ok := p.run.ReadFile(file); ok {
			p.readConfig(file, text, from.guarded)
		}
	}
}

func (p *program) readConfig(file, text string, guarded bool) {
	syntax := map[string]conffile.Syntax{".yml": conffile.YAML, ".yaml": conffile.YAML, ".json": conffile.YAML, ".xml": conffile.XML}[path.Ext(file)]
	var nodes []*conffile.Node
	if syntax == "" {
		nodes = looseNodes(text)
	} else {
		nodes, _ = conffile.Parse(syntax, text) // what it understood before an error still counts
	}
	p.readNodes(file, "", nodes, guarded)
}

func (p *program) readNodes(file, section string, nodes []*conffile.Node, guarded bool) {
	off := slices.ContainsFunc(nodes, func(n *conffile.Node) bool {
		return section != "" && isSwitch(splitWords(n.Key), section) && len(n.Words) == 1 && switchOff.MatchString(n.Words[0])
	})
	for _, node := range nodes {
		if off || !p.run.Step() {
			return
		}
		key, values := splitWords(node.Key), node.Words
		if strings.HasPrefix(key, "include") && len(values) > 0 && !path.IsAbs(values[0]) {
			values = []string{path.Join(path.Dir(file), values[0])}
		}
		p.gather(setting{
			key: key, section: section, values: values, guarded: guarded, isOwn: !strings.Contains(key, "shell"),
			evidence: report.Evidence{Source: file, Line: node.Line, Text: node.Text},
		})
		p.readNodes(file, strings.TrimSpace(section+" "+key), node.Children, guarded)
	}
}

// isSwitch reports whether a key turns its whole section on or off, as "enabled" does, or "control-enable" in "remote-control".
func isSwitch(key, section string) bool {
	subject, isSuffix := strings.CutSuffix(strings.TrimSuffix(key, "d"), "enable")
	return isSuffix && strings.HasSuffix(section+" ", subject)
}

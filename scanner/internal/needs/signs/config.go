package signs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/source"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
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
	if file := source.FirstFile(p.run, append(candidates, compiled...)...); file != "" {
		p.readConfigs(file, report.Evidence{})
	}
}

// readConfigs reads a config file, or all that a pattern or a directory holds.
func (p *program) readConfigs(pattern string, evidence report.Evidence) {
	if e, presence := p.run.Stat(pattern); presence == trace.Present && e.Type == rootfs.Dir {
		p.need(trace.Need{Op: trace.Read, Path: pattern}, trace.Likely, evidence)
		pattern += "/*.conf"
	}
	for _, file := range p.run.Glob(pattern) {
		if p.configs[file] || len(p.configs) >= maxConfigFiles {
			continue
		}
		p.configs[file] = true
		p.need(trace.Need{Op: trace.Read, Path: file}, trace.Likely, evidence)
		if text, ok := p.run.ReadFile(file); ok {
			p.readConfig(file, text)
		}
	}
}

func (p *program) readConfig(file, text string) {
	syntax := map[string]conffile.Syntax{".yml": conffile.YAML, ".yaml": conffile.YAML, ".json": conffile.YAML, ".xml": conffile.XML}[path.Ext(file)]
	var nodes []*conffile.Node
	if syntax == "" {
		nodes = looseNodes(text)
	} else {
		nodes, _ = conffile.Parse(syntax, text) // what it understood before an error still counts
	}
	p.readNodes(file, "", nodes)
}

func (p *program) readNodes(file, section string, nodes []*conffile.Node) {
	off := slices.ContainsFunc(nodes, func(n *conffile.Node) bool {
		return section != "" && strings.HasPrefix(strings.ToLower(n.Key), "enable") && len(n.Words) == 1 && switchOff.MatchString(n.Words[0])
	})
	for _, node := range nodes {
		if off || !p.run.Step() {
			return
		}
		key, values := splitWords(node.Key), node.Words
		if strings.HasPrefix(key, "include") && len(values) > 0 && !path.IsAbs(values[0]) {
			values = []string{path.Join(path.Dir(file), values[0])}
		}
		p.readSetting(setting{
			key: key, section: section, values: values, level: trace.Likely, mayInclude: !strings.Contains(key, "shell"),
			evidence: report.Evidence{Source: file, Line: node.Line, Text: node.Text},
		})
		p.readNodes(file, strings.TrimSpace(section+" "+key), node.Children)
	}
}

var (
	looseComment = regexp.MustCompile(`^\s*(?:#|;|//|/\*|\*|--)|\s(?:#|//)`)
	looseWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s=,;(){}"']+`)
	looseSection = regexp.MustCompile(`^\[+([^\]]+)\]+$`)
)

// looseNodes reads a file of unknown syntax as one directive a line: a key, then values, however they are set apart.
func looseNodes(text string) []*conffile.Node {
	top := &conffile.Node{}
	section := top
	for number, line := range strings.Split(text, "\n") {
		code := line
		if at := looseComment.FindStringIndex(line); at != nil {
			code = line[:at[0]]
		}
		code = strings.TrimSpace(code)
		if match := looseSection.FindStringSubmatch(code); match != nil {
			section = &conffile.Node{Key: match[1]}
			top.Children = append(top.Children, section)
			continue
		}
		words := looseWord.FindAllString(code, 32)
		if len(words) == 0 {
			continue
		}
		node := &conffile.Node{Key: words[0], Line: number + 1, Text: strings.TrimSpace(line)}
		for _, word := range words[1:] {
			if word != ":" && word != "+" && word != "[" && word != "]" {
				node.Words = append(node.Words, strings.Trim(word, `"'`))
			}
		}
		if len(node.Words) == 0 && strings.HasSuffix(code, "=") {
			node.Words = []string{""}
		}
		section.Children = append(section.Children, node)
	}
	return top.Children
}

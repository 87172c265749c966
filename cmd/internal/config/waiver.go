package config

import (
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/suggest"
)

func (p parser) parseWaiver(node *yaml.Node) error {
	waiver := scanner.Waiver{Location: &report.Location{File: p.file.Name, Line: node.Line}}
	keys := []string{"rule", "path", "image", "workload", "reason", "expires"}
	err := p.eachKey(node, keys, func(key, value *yaml.Node) (err error) {
		switch key.Value {
		case "rule":
			waiver.Rule, err = p.rule(key, value)
		case "path":
			waiver.Path, err = p.absolutePattern(key, value)
		case "image":
			waiver.Image, err = p.pattern(key, value)
		case "workload":
			waiver.Workload, err = p.pattern(key, value)
		case "reason":
			waiver.Reason, err = p.scalar(key, value)
			waiver.Reason = strings.Join(strings.Fields(waiver.Reason), " ")
		case "expires":
			waiver.Expires, err = p.date(key, value)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := waiver.Check(); err != nil {
		return p.errorAt(node, "%v", err)
	}
	p.file.Waivers = append(p.file.Waivers, waiver)
	return nil
}

func (p parser) rule(key, node *yaml.Node) (string, error) {
	rule, err := p.scalar(key, node)
	if rule = strings.ToLower(strings.TrimSpace(rule)); err == nil && !slices.Contains(p.words.Rules, rule) {
		return "", p.errorAt(node, "unknown rule %q; %s", rule, suggest.Hint(rule, p.words.Rules))
	}
	return rule, err
}

func (p parser) absolutePattern(key, node *yaml.Node) (string, error) {
	pattern, err := p.pattern(key, node)
	if err == nil && !path.IsAbs(pattern) && !strings.HasPrefix(pattern, "**") {
		return "", p.errorAt(node, "path %q matches nothing; start it with / or **/", pattern)
	}
	return path.Clean(pattern), err
}

func (p parser) date(key, node *yaml.Node) (time.Time, error) {
	text, err := p.scalar(key, node)
	if err != nil {
		return time.Time{}, err
	}
	// YAML tools rewrite a date as a timestamp.
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if date, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return date, nil
		}
	}
	return time.Time{}, p.errorAt(node, "expires %q is not a date of the form YYYY-MM-DD", text)
}

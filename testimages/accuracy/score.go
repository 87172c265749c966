package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"
)

type finding struct{ Rule, Severity, Path string }

type score struct {
	broken, explained, working, falseAlarms, curable, cured, harmed int
	// patchable counts the cases that a layer or a diff cures, and patched those that the diff does.
	patchable, patched int
	// wrong counts the cases with any fault.
	wrong int
	// findings holds the errors and warnings of each image, and layerBytes the size of each layer that cured.
	findings, layerBytes []int
}

func (s *score) add(other score) {
	s.broken, s.explained = s.broken+other.broken, s.explained+other.explained
	s.working, s.falseAlarms = s.working+other.working, s.falseAlarms+other.falseAlarms
	s.curable, s.cured, s.wrong = s.curable+other.curable, s.cured+other.cured, s.wrong+other.wrong
	s.harmed, s.patchable, s.patched = s.harmed+other.harmed, s.patchable+other.patchable, s.patched+other.patched
	s.findings, s.layerBytes = append(s.findings, other.findings...), append(s.layerBytes, other.layerBytes...)
}

func (s *score) summary(fixed bool) string {
	text := fmt.Sprintf("%d of %d broken stopped for a real cause, %d of %d working stopped, findings median %d and most %d",
		s.explained, s.broken, s.falseAlarms, s.working, median(s.findings), slices.Max(append(s.findings, 0)))
	if fixed {
		text += fmt.Sprintf(", %d of %d curable cured, %d working harmed, layer median %d bytes", s.cured, s.curable, s.harmed, median(s.layerBytes))
	}
	return text
}

func (s *score) patchSummary() string {
	return fmt.Sprintf("%d of %d that fix cures are cured by its diff", s.patched, s.patchable)
}

// median is the upper one.
func median(values []int) int {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (s settings) scoreAll(set string, cases []testCase) (score, error) {
	labels, err := readLabels(set)
	if err != nil {
		return score{}, err
	}
	var total score
	for _, c := range cases {
		if labels[c.name] == nil || labels[c.name][0] == invalid {
			return score{}, fmt.Errorf("%s has no label, or fails as its own user too", c.dir)
		}
		one, outcome, err := s.scoreOne(c, labels[c.name][0])
		if err != nil {
			return score{}, err
		}
		fmt.Printf("%-32s%-11s%3d findings  %s\n", c.name, labels[c.name][0], one.findings[0], outcome)
		total.add(one)
	}
	fmt.Printf("%s: %s\n", set, total.summary(s.fix))
	return total, nil
}

func (s settings) scoreOne(c testCase, label string) (result score, outcome string, err error) {
	command := "scan"
	if s.verify {
		command = "verify"
	}
	exit, findings := s.judge(command, c.layout)
	result.findings = []int{len(slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.Severity == "info" }))}
	switch {
	case label == ready && exit == 0:
		result.working, outcome = 1, "ok"
	case label == ready:
		result.working, result.falseAlarms, result.wrong, outcome = 1, 1, 1, "FALSE ALARM"
	case exit == 1 && slices.ContainsFunc(findings, c.isExplainedBy):
		result.broken, result.explained, outcome = 1, 1, "ok"
	case exit == 1:
		result.broken, result.wrong, outcome = 1, 1, "WRONG REASON"
	default:
		result.broken, result.wrong, outcome = 1, 1, "MISSED"
	}
	if !s.fix || label != ready && c.isIncurable() {
		return result, outcome, nil
	}
	size, fault, err := s.repair(c)
	switch {
	case label == ready && fault != "":
		result.harmed, result.wrong = 1, 1
		return result, outcome + ", HARMED: " + fault, err
	case label == ready:
		return result, outcome + ", unharmed", err
	case fault != "":
		result.curable, result.wrong = 1, 1
		return result, outcome + ", NOT CURED: " + fault, err
	}
	result.curable, result.cured, result.layerBytes = 1, 1, []int{size}
	return result, fmt.Sprintf("%s, cured with %d bytes", outcome, size), err
}

// judge returns the tool's exit code and findings. The code is -1 where it gave no report.
func (s settings) judge(command, image string) (exit int, findings []finding) {
	text, err := output(s.tool, command, "--format", "json", image)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		exit = failed.ExitCode()
	}
	var report struct {
		Images []struct{ Findings []finding }
	}
	if json.Unmarshal([]byte(text), &report) != nil || len(report.Images) == 0 {
		return -1, nil
	}
	return exit, report.Images[0].Findings
}

var pathRules = []string{"unwritable-path", "unreadable-path", "not-executable", "owner-required"}

// isExplainedBy accepts an error of a cause's rule or, for a path, of any path rule on it, on its parent or below it.
func (c testCase) isExplainedBy(f finding) bool {
	return f.Severity == "error" && slices.ContainsFunc(c.causes, func(c cause) bool {
		if !slices.Contains(pathRules, c.rule) {
			return f.Rule == c.rule
		}
		parent := f.Path == path.Dir(c.subject) && (f.Path != "/" || strings.HasPrefix(c.subject, "/.")) // HOME is "/"
		return slices.Contains(pathRules, f.Rule) && (parent || strings.HasPrefix(f.Path+"/", c.subject+"/"))
	})
}

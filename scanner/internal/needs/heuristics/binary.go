package heuristics

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// What is asked here takes the whole binary, and so another pass over its layer. It is asked only where the answer can change the verdict.

// spells reports whether the program's binary holds a text as a string of its own, or as the start of a path.
func (p *program) spells(text string) bool {
	// Go lays its strings end to end, so that only the length of a text speaks against chance.
	const goRun, distinctive = 200, 7
	return p.holds(text, func(before, after []byte) bool {
		ends := len(after) == 0 || after[0] == '/' || !isPathByte(after[0])
		if len(before) == goRun && bytes.IndexByte(before, 0) < 0 {
			return ends || len(text) >= distinctive
		}
		return ends && (len(before) == 0 || !isPathByte(before[len(before)-1]))
	})
}

// holds reports whether the binary has a text at a place whose surroundings fit.
func (p *program) holds(text string, fits func(before, after []byte) bool) bool {
	if !p.isNative() {
		return false
	}
	binary := p.run.ReadWhole(p.cmd.Path)
	for at := 0; p.run.Step(); {
		next := bytes.Index(binary[at:], []byte(text))
		if next < 0 {
			break
		}
		start := at + next
		if at = start + len(text); fits(binary[max(0, start-200):start], binary[at:min(len(binary), at+20)]) {
			return true
		}
	}
	return false
}

// readVolumes takes an empty VOLUME that the binary spells out for one of its defaults.
func (p *program) readVolumes() {
	for _, volume := range p.run.Container.Image.Config.Volumes {
		if !p.placed[stateRole] && !p.holdsFiles(volume) && p.isDenied(startup.Need{Op: startup.Write, Path: volume, Dir: true}) && p.spells(volume) {
			p.suggest(startup.Default, volume, true, report.Evidence{Source: p.cmd.Path, Text: "has the default " + volume})
		}
	}
}

// speaksOfUser matches what stands before the name of an account in a message about it.
var speaksOfUser = regexp.MustCompile(`(?i)\b(?:as|user|account|than|be)(?: the)? ["']?$`)

// checkUserName notes a binary that can look its user up and spells the name of the image's account, which it may insist on.
func (p *program) checkUserName() {
	c := p.run.Container
	name := c.Own.Name
	isAtRisk := slices.ContainsFunc(p.run.Records(), func(r startup.Record) bool {
		severity, counts := r.Severity()
		return counts && severity != report.Info
	})
	if isAtRisk || name == "" || c.Own.UID == 0 || c.Own.UID == c.Identity.UID || !slices.Contains(p.compiledPaths(), userLookup) {
		return
	}
	// A program spells its own name for many reasons.
	isOwnName := strings.Contains(path.Base(p.cmd.Path), name)
	if p.holds(name, func(before, after []byte) bool {
		starts, ends := len(before) == 0 || !isPathByte(before[len(before)-1]), len(after) == 0 || !isPathByte(after[0])
		return starts && (speaksOfUser.Match(before) && (ends || len(name) > 4) || ends && (!isOwnName || bytes.HasPrefix(after, []byte(" user"))))
	}) {
		p.need(startup.Default, startup.Need{
			Op: startup.Root, Why: "may insist on running as " + name, Advice: "turn the check off, if the program has one",
			Evidence: report.Evidence{Source: p.cmd.Path, Text: "looks up its user, and spells the name " + name},
		})
	}
}

package containerfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/provenance"
)

// userAt returns the user before a step, as a USER line spells it. The image does not tell a base image's user that the file changes.
func (p *Patch) userAt(at int) (user string, known bool) {
	isUser := func(step *provenance.Step) bool { return step.Keyword == "USER" }
	if !slices.ContainsFunc(p.build.Steps[at:], isUser) {
		return p.build.Image.Config.User, true
	}
	for _, step := range slices.Backward(p.build.Steps[:at]) {
		switch {
		case isUser(step):
			return step.Args[0], !strings.Contains(step.Args[0], "$") || step.Stage == p.build.Steps[at].Stage
		case step.Keyword == "RUN" && p.build.TookRoot(step):
			return "", true
		}
	}
	return "", p.build.Stages[0].Base == "scratch"
}

func (p *Patch) isRootAt(at int) bool {
	user, known := p.userAt(at)
	return known && isRoot(user)
}

// wayBack returns the USER line for the steps after the RUN, if they need one. isLast is set if the patch adds no other.
func (p *Patch) wayBack(at int, isLast bool) []string {
	user, known := p.userAt(at)
	later := p.build.Steps[at:]
	switch next := slices.IndexFunc(later, func(step *provenance.Step) bool { return step.Keyword == "USER" }); {
	case next < 0 && isLast:
		return []string{p.userLine(at)}
	case next < 0:
		return []string{p.escape.instruction("USER", "", user)}
	case !known || !slices.ContainsFunc(later[:next], func(step *provenance.Step) bool { return step.WritesFiles() || step.Keyword == "WORKDIR" }):
		return nil
	}
	return []string{"USER " + user}
}

// spellInNumbers changes the target's last USER line, if the setting is the same user in numbers.
func (p *Patch) spellInNumbers(setting plan.Setting) bool {
	at := p.afterLast(func(step *provenance.Step) bool { return step.Keyword == "USER" })
	if at == 0 || setting.Reason != "numeric-user" {
		return false
	}
	step := p.build.Steps[at-1]
	return step.Keyword == "USER" && step.Line > p.build.Target().From.Line && p.replaceLast(step.Instruction, step.Args[0], p.spellUser(at-1))
}

// idNames match the variables that hold a UID and a GID.
var idNames = [2]*regexp.Regexp{regexp.MustCompile(`(?i)^\w*(uid|user_?id)$`), regexp.MustCompile(`(?i)^\w*(gid|group_?id)$`)}

// userLine returns the USER line for the plan's user, to stand before a step.
func (p *Patch) userLine(at int) string {
	if user := p.plan.Config.User; !plainWord.MatchString(user) {
		return p.escape.instruction("USER", "", user)
	}
	return "USER " + p.spellUser(at)
}

// spellUser returns the plan's user for a line before a step. It takes the stage's own variables where
// they say the same, so that the file stays right for other build arguments.
func (p *Patch) spellUser(at int) string {
	user, steps := p.plan.Config.User, p.build.Steps
	ids := strings.SplitN(user, ":", len(idNames))
	says := func(word, value string) bool { return steps[min(at, len(steps)-1)].Expand(word) == value }
	isUsed := func(name string) bool {
		return slices.ContainsFunc(steps[:at], func(step *provenance.Step) bool {
			return step.Keyword == "RUN" && strings.Contains(step.Script(), name)
		})
	}
	for _, step := range slices.Backward(steps[:at]) {
		if step.Stage != p.stageAt(at) {
			break
		}
		if step.Keyword == "USER" && says(step.Args[0], user) {
			return step.Args[0]
		}
		for _, argument := range step.Args {
			name, _, _ := strings.Cut(argument, "=")
			for i, id := range ids {
				if step.Keyword == "ARG" && idNames[i].MatchString(name) && says("$"+name, id) && isUsed(name) {
					ids[i] = "$" + name
				}
			}
		}
	}
	return strings.Join(ids, ":")
}

package recipes

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// pathActions are the actions that are one need on the subject's path.
var pathActions = map[string]startup.Need{
	"search":     {Op: startup.Search, Dir: true},
	"read":       {Op: startup.Read},
	"execute":    {Op: startup.Execute},
	"write":      {Op: startup.Write},
	"write-dir":  {Op: startup.Write, Dir: true},
	"create":     {Op: startup.Create},
	"create-dir": {Op: startup.Create, Dir: true},
	"replace":    {Op: startup.Replace},
	"own":        {Op: startup.Own},
}

func actionNames() []string {
	return append(slices.Sorted(maps.Keys(pathActions)), "listen", "passwd", "become", "root", "start", "shell", "makes")
}

func (e *reading) followAll(steps []step, level startup.Level) {
	for i := range steps {
		e.repeat(&steps[i], min(level, steps[i].level))
	}
}

// repeat follows a step once for each of its sections and items. Doubt that arises in it stays in it.
func (e *reading) repeat(s *step, level startup.Level) {
	defer func(section *setting, it []result, doubt bool) { e.section, e.it, e.doubt = section, it, doubt }(e.section, e.it, e.doubt)
	sections := []*setting{e.section}
	if s.section != nil {
		sections = e.find(s.section)
	}
	outerIt, outerDoubt := e.it, e.doubt
	for _, e.section = range sections {
		if e.it, e.doubt = outerIt, outerDoubt; s.each == nil {
			e.follow(s, level)
			continue
		}
		items, doubt := e.evaluate(s.each), e.doubt
		for _, item := range items {
			e.it, e.doubt = []result{item}, doubt
			e.follow(s, level)
		}
	}
}

func (e *reading) follow(s *step, level startup.Level) {
	if !e.run.Step() || !e.allows(s.guard) {
		return
	}
	e.followAll(s.steps, level)
	for _, subject := range e.refine(e.evaluate(s.subject), s.filter) {
		if subject.text != "" {
			e.act(s, subject, level)
		}
	}
}

func (e *reading) act(s *step, subject result, level startup.Level) {
	need := e.describe(s, subject)
	need.Level = level
	switch s.action {
	case "listen":
		address := parseAddress(subject.text, lastText(e.evaluate(s.port)))
		if need.Op, need.Port = startup.Listen, address.port; address.socket != "" {
			// Binding makes the socket anew, so it is the directory that counts.
			need.Op, need.Path = startup.Replace, address.socket
		} else if address.port == 0 {
			return
		}
	case "passwd":
		need.Op = startup.Passwd
	case "root":
		need.Op = startup.Root
	case "become":
		e.run.NoteSwitch(subject.text)
		if e.isRunningAs(subject.text) {
			return
		}
		need.Op, need.Capability = startup.Root, cmp.Or(s.capability, "SETUID")
	case "start":
		e.start(s, conffile.Words(subject.text), need)
		return
	case "shell":
		e.start(s, []string{"/bin/sh", "-c", subject.text}, need)
		return
	case "makes":
		e.appendTo(e.cmd.Abs(subject.text), lastText(e.evaluate(s.content)))
		return
	default:
		need.Op, need.Dir, need.Path = pathActions[s.action].Op, pathActions[s.action].Dir, subject.text
	}
	// As with any need, what is fatal is followed on as if it had worked.
	if allowed := e.need(need); s.edits && (allowed || min(level, e.cmd.Level) >= startup.Likely) {
		e.run.SetContent(e.cmd.Abs(need.Path), startup.Unknown)
	}
}

func (e *reading) need(need startup.Need) (allowed bool) {
	need.Basis, need.Level = startup.Recipe, e.capped(need.Level)
	return e.run.Need(e.cmd, need)
}

func (e *reading) capped(level startup.Level) startup.Level {
	if e.doubt {
		return min(level, startup.Possible)
	}
	return level
}

// describe fills in what explains a need and what would cure it.
func (e *reading) describe(s *step, subject result) startup.Need {
	defer func(doubt bool) { e.doubt = doubt }(e.doubt)
	say := func(v *value) string { return lastText(e.evaluateWith(subject, v)) }
	need := startup.Need{
		Tree: s.tree, Fresh: s.fresh, Capability: s.capability,
		Why: say(s.why), Advice: say(s.advice), Evidence: subject.evidence,
	}
	if name, text, ok := strings.Cut(say(s.setEnv), "="); ok && startup.Known(text) {
		need.Suggest = append(need.Suggest, report.Remedy{Kind: report.SetEnv, Name: name, Value: text})
	}
	if name := say(s.remove); name != "" && startup.Known(name) {
		need.Suggest = append(need.Suggest, report.Remedy{Kind: report.RemovePath, Path: e.run.Resolve(e.cmd.Abs(name))})
	}
	if edit := say(s.edit); edit != "" && subject.evidence.Line > 0 {
		need.Advice = fmt.Sprintf("in %s, %s", subject.evidence.Place(), edit)
		need.Suggest = append(need.Suggest, report.Remedy{Kind: report.CopyFile, Path: e.run.Resolve(subject.evidence.Source), Value: edit})
	}
	return need
}

// isRunningAs takes an unknown account for the running one, as unknown never counts as failing.
func (e *reading) isRunningAs(account string) bool {
	c := e.run.Container
	user := c.Accounts.User(account)
	return !startup.Known(account) || account == c.Login || !user.Unresolved && user.UID == c.Identity.UID
}

// appendTo notes what a program leaves in a file, for the commands that come after it.
func (e *reading) appendTo(name, content string) {
	before, ok := e.run.ReadFile(name)
	if !ok {
		if _, presence := e.run.Stat(name); presence != startup.Absent {
			before = startup.Unknown
		}
	}
	e.run.SetContent(name, before+"\n"+content+"\n")
}

func (e *reading) start(s *step, args []string, need startup.Need) {
	if len(args) == 0 {
		return
	}
	child := startup.Command{
		Args: args, Env: map[string]string{}, Dir: e.cmd.Dir, Origin: e.cmd.Origin,
		Level: min(e.capped(need.Level), e.cmd.Level), Depth: e.cmd.Depth + 1,
	}
	maps.Copy(child.Env, e.cmd.Env)
	if need.Evidence.Line > 0 {
		child.Origin = need.Evidence
		child.Origin.Via = e.cmd.Origin.Way()
	}
	if dir := lastText(e.evaluate(s.dir)); dir != "" {
		child.Dir = path.Clean(e.cmd.Abs(dir))
	}
	for _, assignment := range e.evaluate(s.env) {
		if name, text, ok := strings.Cut(assignment.text, "="); ok {
			child.Env[name] = strings.Trim(text, `"' `)
		}
	}
	e.run.Start(child)
}

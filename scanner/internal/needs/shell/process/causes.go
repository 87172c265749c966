package process

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// Handling says what becomes of a failure.
type Handling uint8

// The ways to handle a failure, from the mildest.
const (
	Swallowed Handling = iota // || true
	Handled                   // another branch is taken
	Ignored                   // the script goes on regardless
	Checked                   // a handler ends the script
	Fatal                     // set -e ends the script, or this is its last word
)

// Impact says what a failure of the current command does to the container.
func (p *Process) Impact() Handling { return min(p.Handling, p.ParentHandling) }

// Ceiling is the highest level that a need can have here.
func (p *Process) Ceiling() startup.Level {
	if p.Shell.MayHaveLeft() {
		return min(p.Limit, startup.Possible)
	}
	return p.Limit
}

// ProgramLevel caps the needs of a program. One that fails unchecked still fails to do its work.
func (p *Process) ProgramLevel() startup.Level {
	return min(p.Ceiling(), [...]startup.Level{startup.Tolerated, startup.Possible, startup.Likely, startup.Certain, startup.Certain}[p.Impact()])
}

// CauseKind says how a cause came about.
type CauseKind uint8

// The kinds of cause.
const (
	Denied       CauseKind = iota // an operation failed
	Probed                        // a test found that an operation would fail
	WrongUser                     // a test found that the process is not the wanted user
	MissingValue                  // a test found a variable empty
)

// Cause is a reason for a status, which becomes a finding if the script dies of it.
type Cause struct {
	Kind   CauseKind
	Record startup.Record
	// ceiling is the highest level that the record may get, and path is the path as the script has it.
	ceiling startup.Level
	path    string
	// effect does what the operation would have done.
	effect func()
	// temp is the name that a denied mktemp would have made.
	temp, Variable string
	counts, Blamed bool
	// IsSwitch is set when the empty variable was compared with a word, rather than tested for a value.
	IsSwitch bool
}

// Judge asks whether a need is granted. If the need has a level, that is its ceiling.
func (p *Process) Judge(kind CauseKind, need startup.Need) *Cause {
	c := &Cause{Kind: kind, ceiling: p.Ceiling(), path: p.Abs(need.Path)}
	if need.Level != startup.Tolerated {
		c.ceiling = min(c.ceiling, need.Level)
	}
	need.Level = p.denialLevel(need)
	env := map[string]string{"HOME": p.Getenv("HOME"), "LD_PRELOAD": p.Getenv("LD_PRELOAD")}
	if p.Spend(StatementCost+len(c.path)) && len(c.path) <= rootfs.MaxPath {
		c.Record, c.counts = p.Run.Judge(startup.Command{Env: env, Dir: p.Dir, Origin: p.Here, Level: c.ceiling}, need)
	}
	return c
}

// Probe is the status of a test for a need.
func (p *Process) Probe(need startup.Need) Status {
	if c := p.Judge(Probed, need); c.Record.Denied {
		return Failure.Because(c)
	}
	return Success
}

// Attempt does an operation if it is allowed, or if the container would die of the denial.
func (p *Process) Attempt(need startup.Need, effect func()) Status {
	if need.Path != "" && !text.Known(p.Abs(need.Path)) {
		return p.attemptUnknown(need)
	}
	c := p.Judge(Denied, need)
	if !c.counts {
		return Presumed
	}
	_, exists := p.Stat(c.path)
	c.effect = func() {
		p.Run.Apply(c.Record)
		if effect != nil {
			effect()
		}
	}
	if !c.Record.Denied {
		p.addOnce(c.Record)
		c.apply()
		return Success
	}
	if need.Op == startup.Replace && p.Run.Container.Tree.Lookup(c.Record.Path) == nil && exists == text.Yes {
		// The process cannot have made this either, and that is on record.
		p.MustMakeItself(c.Record.Path)
		c.apply()
		return Success
	}
	p.causes = append(p.causes, c)
	if p.Impact() >= Checked {
		p.Blame([]*Cause{c})
		return Success
	}
	if (need.Op == startup.Write || need.Op == startup.Create) && exists == text.No && len(p.unmade) < maxCauses {
		p.unmade = append(p.unmade, c)
	}
	return Failure.Because(c)
}

// attemptUnknown judges a path that is only partly known by the directory in which it will lie.
func (p *Process) attemptUnknown(need startup.Need) Status {
	for part := range strings.SplitSeq(need.Path, "/") {
		p.madeUnseen[part] = true
	}
	mayBeAbsolute := strings.HasPrefix(need.Path, unknown) && !strings.HasPrefix(need.Path, SomeWord)
	need.Path = p.Abs(need.Path)
	start, _ := text.Ends(need.Path)
	dir, _ := path.Split(start)
	if need.Op != startup.Write && need.Op != startup.Create {
		return Presumed
	}
	if _, exists := p.Stat(dir); mayBeAbsolute || len(dir) <= 1 || exists != text.Yes && !need.Dir {
		if p.Impact() >= Ignored {
			p.Note("the path that this line writes could not be worked out")
		}
		return Presumed
	}
	level := startup.Likely
	if strings.Contains(need.Path[len(dir):], "/") || need.Path[len(dir):] == unknown && !need.Dir {
		level = startup.Possible // it may well name something that exists
	}
	return p.Attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true, Level: level}, nil)
}

func (p *Process) denialLevel(need startup.Need) startup.Level {
	switch at := p.Impact(); {
	case at >= Checked:
		return startup.Certain
	case at < Ignored || p.Silenced:
		return startup.Tolerated
	case p.Serving && need.Op == startup.Write:
		return startup.Likely
	}
	return startup.Possible
}

// Raise lifts the level, as far as the ceiling allows.
func (c *Cause) Raise(level startup.Level) {
	c.Record.Level = max(c.Record.Level, min(level, c.ceiling))
}

func (c *Cause) apply() {
	if c.effect != nil {
		c.effect()
		c.effect = nil
	}
}

// Two kinds of text that is unknown but not empty.
const (
	Given    = unknown + "_" + unknown // a value that the user supplies
	SomeWord = unknown + "-" + unknown // one that is no path, such as a date
)

// Blame takes note that the container dies of these causes, and lets each operation succeed after all.
func (p *Process) Blame(causes []*Cause) {
	var wanted *Cause
	for _, c := range causes {
		if c.Kind == MissingValue {
			// Of several variables, any one would do, but a switch is the last resort. Those in lower case are the script's own.
			if (wanted == nil || wanted.IsSwitch && !c.IsSwitch) && c.Variable == strings.ToUpper(c.Variable) {
				wanted = c
			}
			continue
		}
		if c.Kind != Denied && !c.Blamed && c.counts {
			p.causes = append(p.causes, c)
		}
		c.Raise(startup.Certain)
		c.Blamed = true
		// What a mere warning would have made stays unmade, or it would hide a later error.
		if c.ceiling >= startup.Likely {
			c.apply()
			p.unmade = slices.DeleteFunc(p.unmade, func(other *Cause) bool { return other == c })
		}
	}
	if wanted != nil {
		p.Shell.Supply(wanted.Variable)
	}
}

// HasNeed says whether any cause is a need.
func (s Status) HasNeed() bool {
	return slices.ContainsFunc(s.Causes, func(c *Cause) bool { return c.Kind != MissingValue })
}

// WhyMissing gives the denials that kept a path from being made.
func (p *Process) WhyMissing(name string) []*Cause {
	var causes []*Cause
	for _, c := range p.unmade {
		if rootfs.Within(p.Resolve(name), cmp.Or(c.temp, c.Record.Path)) {
			causes = append(causes, c)
		}
	}
	return causes
}

// Missing is the status of a command that finds no file at name.
func (p *Process) Missing(name string) Status { return Failure.Because(p.WhyMissing(name)...) }

// End takes the exit status of the container, and records the denials at their final levels.
func (p *Process) End(result Status) {
	if result.OK == text.No {
		p.Blame(result.Causes)
	}
	p.judgeSkips()
	highest := map[recordKey]startup.Level{}
	for _, c := range p.causes {
		highest[keyOf(c.Record)] = max(highest[keyOf(c.Record)], c.Record.Level)
	}
	for _, c := range p.causes {
		if c.Record.Level == highest[keyOf(c.Record)] {
			p.addOnce(c.Record)
		}
	}
}

// recordKey tells apart the records that are worth keeping; a loop repeats many.
type recordKey struct {
	op          startup.Op
	path, place string
	denied      bool
}

func keyOf(record startup.Record) recordKey {
	key := recordKey{op: record.Op, path: record.Path, denied: record.Denied}
	if record.Denied {
		key.place = record.Evidence.Place() + record.Capability
	}
	// One line that changes the modes of many files takes one edit.
	if record.Denied && record.Op == startup.Own {
		key.path = ""
	}
	return key
}

func (p *Process) addOnce(record startup.Record) {
	if level, ok := p.recorded[keyOf(record)]; !ok || level < record.Level {
		p.recorded[keyOf(record)] = record.Level
		p.Run.Add(record)
	}
}

// MarksFirstRun says whether a path that a test found missing stands for a setup that has yet to be done.
func (p *Process) MarksFirstRun(name string) bool {
	return p.FirstRun[p.Resolve(name)] || p.Shell.InSetup()
}

// MustMakeItself notes that a path which the process was denied to make, alone or on the way to another, cannot be made for it.
func (p *Process) MustMakeItself(resolved string) {
	if p.Impact() < Checked || p.Run.Container.Tree.Lookup(resolved) != nil {
		return
	}
	for _, c := range p.causes[max(0, len(p.causes)-maxCauses):] {
		if (c.Record.Op == startup.Create || c.Record.Op == startup.Write) && rootfs.Within(c.Record.Path, resolved) {
			c.Record.Fresh = true
		}
	}
}

// Denials counts the causes so far.
func (p *Process) Denials() int { return len(p.causes) }

// NoteUnmadeTemp remembers the name that a denied mktemp would have made.
func (p *Process) NoteUnmadeTemp(full string, result Status) {
	if result.OK == text.No && len(result.Causes) > 0 && len(p.unmade) < maxCauses {
		result.Causes[0].path, result.Causes[0].temp = full, p.Resolve(full)
		p.unmade = append(p.unmade, result.Causes[0])
	}
}

package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// stakes says what becomes of a failure.
type stakes uint8

const (
	swallowed stakes = iota // || true
	handled                 // another branch is taken
	ignored                 // the script goes on regardless
	checked                 // a handler ends the script
	fatal                   // set -e ends the script, or this is its last word
)

// atStake says what a failure of the current command does to the container.
func (sh *shell) atStake() stakes { return min(sh.stakes, sh.outer) }

// ceiling is the highest level that a need can have here.
func (sh *shell) ceiling() startup.Level {
	if slices.ContainsFunc(sh.strays, func(s stray) bool { return !s.errorCheck }) {
		return min(sh.limit, startup.Possible)
	}
	return sh.limit
}

// programLevel caps the needs of a program. One that fails unchecked still fails to do its work.
func (sh *shell) programLevel() startup.Level {
	return min(sh.ceiling(), [...]startup.Level{startup.Tolerated, startup.Possible, startup.Likely, startup.Certain, startup.Certain}[sh.atStake()])
}

type causeKind uint8

const (
	denied       causeKind = iota // an operation failed
	probed                        // a test found that an operation would fail
	wrongUser                     // a test found that the process is not the wanted user
	missingValue                  // a test found a variable empty
)

// cause is a reason for a status, which becomes a finding if the script dies of it.
type cause struct {
	kind   causeKind
	record startup.Record
	// ceiling is the highest level that the record may get, and path is the path as the script has it.
	ceiling startup.Level
	path    string
	// effect does what the operation would have done.
	effect func()
	// temp is the name that a denied mktemp would have made.
	temp, variable string
	counts, blamed bool
}

// judge asks whether a need is granted. If the need has a level, that is its ceiling.
func (sh *shell) judge(kind causeKind, need startup.Need) *cause {
	c := &cause{kind: kind, ceiling: sh.ceiling(), path: sh.abs(need.Path)}
	if need.Level != startup.Tolerated {
		c.ceiling = min(c.ceiling, need.Level)
	}
	need.Level = sh.denialLevel(need)
	env := map[string]string{"HOME": sh.value("HOME"), "LD_PRELOAD": sh.value("LD_PRELOAD")}
	if sh.spend(statementCost+len(c.path)) && len(c.path) <= maxPath {
		c.record, c.counts = sh.run.Judge(startup.Command{Env: env, Dir: sh.dir, Origin: sh.here, Level: c.ceiling}, need)
	}
	return c
}

// probe is the status of a test for a need.
func (sh *shell) probe(need startup.Need) status {
	if c := sh.judge(probed, need); c.record.Denied {
		return failure.because(c)
	}
	return success
}

// attempt does an operation if it is allowed, or if the container would die of the denial.
func (sh *shell) attempt(need startup.Need, effect func()) status {
	if need.Path != "" && !known(sh.abs(need.Path)) {
		return sh.attemptUnknown(need)
	}
	c := sh.judge(denied, need)
	if !c.counts {
		return presumed
	}
	_, exists := sh.stat(c.path)
	c.effect = func() {
		sh.run.Apply(c.record)
		if effect != nil {
			effect()
		}
	}
	if !c.record.Denied {
		sh.addOnce(c.record)
		c.apply()
		return success
	}
	if need.Op == startup.Replace && sh.run.Container.Tree.Lookup(c.record.Path) == nil && exists == text.Yes {
		// The process cannot have made this either, and that is on record.
		sh.mustMakeItself(c.record.Path)
		c.apply()
		return success
	}
	sh.causes = append(sh.causes, c)
	if sh.atStake() >= checked {
		sh.blame([]*cause{c})
		return success
	}
	if (need.Op == startup.Write || need.Op == startup.Create) && exists == text.No && len(sh.unmade) < maxCauses {
		sh.unmade = append(sh.unmade, c)
	}
	return failure.because(c)
}

// attemptUnknown judges a path that is only partly known by the directory in which it will lie.
func (sh *shell) attemptUnknown(need startup.Need) status {
	mayBeAbsolute := strings.HasPrefix(need.Path, unknown) && !strings.HasPrefix(need.Path, someWord)
	need.Path = sh.abs(need.Path)
	start, _ := text.Ends(need.Path)
	dir, _ := path.Split(start)
	if need.Op != startup.Write && need.Op != startup.Create {
		return presumed
	}
	if _, exists := sh.stat(dir); mayBeAbsolute || len(dir) <= 1 || exists != text.Yes && !need.Dir {
		if sh.atStake() >= ignored {
			sh.note("the path that this line writes could not be worked out")
		}
		return presumed
	}
	level := startup.Likely
	if strings.Contains(need.Path[len(dir):], "/") || need.Path[len(dir):] == unknown && !need.Dir {
		level = startup.Possible // it may well name something that exists
	}
	return sh.attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true, Level: level}, nil)
}

func (sh *shell) denialLevel(need startup.Need) startup.Level {
	switch at := sh.atStake(); {
	case at >= checked:
		return startup.Certain
	case at < ignored || sh.silenced:
		return startup.Tolerated
	case sh.serving && need.Op == startup.Write:
		return startup.Likely
	}
	return startup.Possible
}

func (c *cause) raise(level startup.Level) {
	c.record.Level = max(c.record.Level, min(level, c.ceiling))
}

func (c *cause) apply() {
	if c.effect != nil {
		c.effect()
		c.effect = nil
	}
}

// Two kinds of text that is unknown but not empty.
const (
	given    = unknown + "_" + unknown // a value that the user supplies
	someWord = unknown + "-" + unknown // one that is no path, such as a date
)

// blame takes note that the container dies of these causes, and lets each operation succeed after all.
func (sh *shell) blame(causes []*cause) {
	supplied := false
	for _, c := range causes {
		if c.kind == missingValue {
			// Of several variables, any one would do. Those in lower case are the script's own.
			if !supplied && c.variable == strings.ToUpper(c.variable) {
				sh.supply(c.variable)
				supplied = true
			}
			continue
		}
		if c.kind != denied && !c.blamed && c.counts {
			sh.causes = append(sh.causes, c)
		}
		c.raise(startup.Certain)
		c.blamed = true
		// What a mere warning would have made stays unmade, or it would hide a later error.
		if c.ceiling >= startup.Likely {
			c.apply()
			sh.unmade = slices.DeleteFunc(sh.unmade, func(other *cause) bool { return other == c })
		}
	}
}

func (sh *shell) supply(name string) {
	if sh.value(name) == "" {
		sh.export(name, given)
		sh.note("the script exits unless " + name + " is set; it was followed as if it were")
	}
}

func (s status) hasNeed() bool {
	return slices.ContainsFunc(s.causes, func(c *cause) bool { return c.kind != missingValue })
}

// whyMissing gives the denials that kept a path from being made.
func (sh *shell) whyMissing(name string) []*cause {
	var causes []*cause
	for _, c := range sh.unmade {
		if rootfs.Within(sh.resolve(name), cmp.Or(c.temp, c.record.Path)) {
			causes = append(causes, c)
		}
	}
	return causes
}

// missing is the status of a command that finds no file at name.
func (sh *shell) missing(name string) status { return failure.because(sh.whyMissing(name)...) }

// dependOn raises the denials that kept a path from being made, if a program is pointed at that path.
func (sh *shell) dependOn(settings []string) {
	for _, c := range sh.unmade {
		mentions := func(setting string) bool {
			_, rest, found := strings.Cut(setting, c.path)
			return found && (rest == "" || strings.ContainsAny(rest[:1], "/,: "))
		}
		if sh.spend(len(settings)) && slices.ContainsFunc(settings, mentions) && c.record.Level >= startup.Possible {
			c.raise(min(startup.Likely, sh.programLevel()))
		}
	}
}

func (sh *shell) recordCauses() {
	highest := map[recordKey]startup.Level{}
	for _, c := range sh.causes {
		highest[keyOf(c.record)] = max(highest[keyOf(c.record)], c.record.Level)
	}
	for _, c := range sh.causes {
		if c.record.Level == highest[keyOf(c.record)] {
			sh.addOnce(c.record)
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
		key.place = startup.Place(record.Evidence) + record.Capability
	}
	// One line that changes the modes of many files takes one edit.
	if record.Denied && record.Op == startup.Own {
		key.path = ""
	}
	return key
}

func (sh *shell) addOnce(record startup.Record) {
	if level, ok := sh.recorded[keyOf(record)]; !ok || level < record.Level {
		sh.recorded[keyOf(record)] = record.Level
		sh.run.Add(record)
	}
}

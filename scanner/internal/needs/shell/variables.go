package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// variable is a scalar or an array. Copies of a shell share its slices, so they are never changed in place.
type variable struct {
	// keys and values run in parallel; a scalar has the one key "0", and an unset variable has none.
	keys, values []string
	// causes explain a value that stands for a status.
	causes                           []*process.Cause
	exported, associative, reference bool
	// attribute is the i, l or u of declare: an integer, or text in lower or upper case.
	attribute byte
	// declared is set when the script has decided on the value, even if it unset it.
	declared bool
}

var scalarKeys = []string{"0"}

func scalar(value string) variable { return variable{keys: scalarKeys, values: []string{value}} }

func array(values []string) variable {
	v := variable{values: values}
	for i := range values {
		v.keys = append(v.keys, strconv.Itoa(i))
	}
	return v
}

func (v variable) get(key string) (value string, set bool) {
	if i := slices.Index(v.keys, key); i >= 0 {
		return v.values[i], true
	}
	if slices.Contains(v.keys, unknown) || !text.Known(key) {
		return unknown, true
	}
	return "", false
}

func (v variable) with(key, value string) variable {
	v.values, v.declared = slices.Clone(v.values), true
	if i := slices.Index(v.keys, key); i >= 0 {
		v.values[i] = text.Bounded(value)
	} else if len(v.keys) < process.MaxFields {
		v.keys, v.values = append(slices.Clip(v.keys), key), append(v.values, text.Bounded(value))
	}
	return v
}

func (v variable) nextIndex() string {
	if len(v.keys) == 0 {
		return "0"
	}
	last, err := strconv.Atoi(v.keys[len(v.keys)-1])
	if err != nil {
		return unknown + strconv.Itoa(len(v.keys))
	}
	return strconv.Itoa(last + 1)
}

// target follows a name reference.
func (sh *shell) target(name string) string {
	if v := sh.vars[name]; v.reference && len(v.values) > 0 {
		return v.values[0]
	}
	return name
}

func (sh *shell) lookup(name string) variable {
	if v, ok := sh.special(name); ok {
		return v
	}
	v := sh.vars[sh.target(name)]
	if !v.declared && sh.OpenEnv && name != "IFS" {
		return scalar(unknown)
	}
	return v
}

func (sh *shell) special(name string) (variable, bool) {
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		switch {
		case slices.Contains(sh.params[:min(n, len(sh.params))], unknown) && n > len(sh.params):
			return scalar(unknown), true
		case n <= len(sh.params):
			return scalar(sh.params[n-1]), true
		}
		return variable{}, true
	}
	switch name {
	case "0":
		return scalar(sh.name), true
	case "@", "*":
		return variable{keys: make([]string, len(sh.params)), values: sh.params}, true
	case "#":
		return scalar(strconv.Itoa(len(sh.params))), true
	case "?":
		return sh.lastStatus(), true
	case "-":
		return scalar(map[bool]string{true: "e"}[sh.options["errexit"]]), true
	case "$":
		return scalar("1"), true
	case "!", "PPID", "BASHPID", "RANDOM", "SECONDS", "LINENO", "PIPESTATUS", "EPOCHSECONDS":
		return scalar(unknown), true
	case "_":
		return scalar(sh.lastArgument), true
	case "PWD":
		return scalar(sh.Dir), true
	}
	if sh.dialect != bash || sh.vars[name].declared {
		return variable{}, false
	}
	return sh.bashVariable(name)
}

// lastStatus gives $?. A script that looks at it does not ignore the failure.
func (sh *shell) lastStatus() variable {
	for _, c := range sh.last.Causes {
		if c.Kind == process.Denied && !c.Blamed && c.Record.Level == startup.Possible {
			c.Record.Level = startup.Tolerated
		}
	}
	v := scalar(sh.last.String())
	v.causes = sh.last.Causes
	return v
}

func (sh *shell) bashVariable(name string) (variable, bool) {
	switch name {
	case "UID", "EUID":
		return scalar(sh.User.UID), true
	case "BASH":
		return scalar("/bin/bash"), true
	case "BASH_VERSION":
		return scalar("5." + unknown), true
	case "BASH_VERSINFO":
		return array([]string{"5", unknown}), true
	case "HOSTTYPE", "MACHTYPE", "SHLVL", "GROUPS":
		return scalar(process.SomeWord), true
	case "SHELL":
		return scalar(process.Given), true
	case "OSTYPE":
		return scalar("linux-gnu"), true
	case "BASH_SOURCE":
		if sh.script != nil && sh.script.path != "" {
			return scalar(sh.script.path), true
		}
		return scalar(sh.name), true
	case "FUNCNAME":
		var names []string
		for _, f := range slices.Backward(sh.frames) {
			names = append(names, f.name)
		}
		return array(append(names, "main")), true
	}
	return variable{}, false
}

// Value is part of process.Shell.
func (sh *shell) Value(name string) string {
	value, _ := sh.lookup(name).get("0")
	return value
}

func (sh *shell) store(name string, v variable) {
	v.declared, v.exported = true, v.exported || sh.options["allexport"]
	sh.Spend(len(v.values))
	for _, value := range v.values {
		sh.Run.NoteValue(name, value)
	}
	sh.vars[sh.target(name)] = v
}

func (sh *shell) set(name, value string) {
	v := sh.vars[sh.target(name)].with("0", value)
	v.causes = nil
	sh.store(name, v)
}

func (sh *shell) export(name, value string) {
	v := scalar(value)
	v.exported = true
	sh.store(name, v)
}

func (sh *shell) unset(name string) { sh.vars[sh.target(name)] = variable{declared: true} }

// Environment is part of process.Shell.
func (sh *shell) Environment() map[string]string {
	env := map[string]string{}
	for name, v := range sh.vars {
		if v.exported && len(v.values) > 0 {
			env[name] = v.values[0]
		}
	}
	sh.Spend(4 * len(sh.vars))
	return env
}

func (sh *shell) names(prefix string) []string {
	sh.Spend(8 * len(sh.vars))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sh.vars)), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || len(sh.vars[name].values) == 0
	})
}

// mergeVars makes each variable of into stand for its value in either map.
func (sh *shell) mergeVars(into, other map[string]variable) {
	sh.Spend(2 * (len(into) + len(other)))
	for name := range other {
		if _, ok := into[name]; !ok {
			into[name] = variable{}
		}
	}
	for name, a := range into {
		b := other[name]
		if len(a.values) == len(b.values) && (len(a.values) == 0 || &a.values[0] == &b.values[0]) {
			continue
		}
		sh.Spend(len(a.values) + len(b.values))
		merged := a
		switch {
		case slices.Equal(a.keys, b.keys):
			merged.values = make([]string, len(a.values))
			for i := range a.values {
				sh.Spend(len(a.values[i]) + len(b.values[i]))
				merged.values[i] = text.Either(a.values[i], b.values[i])
			}
		default:
			merged = array(text.EitherList(a.values, b.values))
			merged.keys[len(merged.keys)-1] = unknown
		}
		merged.exported, merged.associative, merged.declared, merged.causes = a.exported || b.exported, a.associative, true, nil
		into[name] = merged
	}
}

// Supply is part of process.Shell.
func (sh *shell) Supply(name string) {
	if sh.Value(name) == "" {
		sh.export(name, process.Given)
		sh.Note("the script exits unless " + name + " is set; it was followed as if it were")
	}
}

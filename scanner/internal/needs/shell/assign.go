package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// assign does one assignment.
func (sh *shell) assign(a *syntax.Assign) {
	name := a.Name.Value
	sh.seen.causes = nil
	if a.Array != nil {
		sh.assignArray(name, a)
		return
	}
	value, key := sh.literal(a.Value), sh.key(sh.vars[sh.target(name)], a.Index)
	v := sh.vars[sh.target(name)]
	old := ""
	if a.Append {
		old, _ = v.get(key)
	}
	value = v.extend(old, value)
	v = v.with(key, value)
	v.causes = nil
	// A flag stands for the test that set it.
	if isFlag(value) || value == "" {
		v.causes = sh.seen.causes
		if len(v.causes) == 0 && !sh.guard.passed && value != "" {
			v.causes = sh.ownReasons()
			// Validation often sets its flag in a helper function.
			if len(sh.guard.causes) > 0 && sh.guard.causes[0].Kind == process.MissingValue {
				v.causes = sh.guard.causes[:1]
			}
		}
	}
	sh.store(name, v)
}

// assignUnchecked is assign as a part of a command, whose status hides that of a substitution.
func (sh *shell) assignUnchecked(a *syntax.Assign) {
	sh.Within(min(sh.Handling, process.Ignored), func() status {
		sh.assign(a)
		return success
	})
}

// extend gives the value that a variable gets when more is added to old.
func (v variable) extend(old, more string) string {
	switch v.attribute {
	case 'l':
		return old + strings.ToLower(more)
	case 'u':
		return old + strings.ToUpper(more)
	case 'i':
		a, errA := strconv.Atoi(cmp.Or(old, "0"))
		b, errB := strconv.Atoi(cmp.Or(more, "0"))
		if errA != nil || errB != nil {
			return unknown
		}
		return strconv.Itoa(a + b)
	}
	return old + more
}

func (sh *shell) assignArray(name string, a *syntax.Assign) {
	v := sh.vars[sh.target(name)]
	if !a.Append {
		v.keys, v.values = nil, nil
	}
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			v = v.with(sh.key(v, element.Index), sh.literal(element.Value))
			continue
		}
		for _, value := range sh.fields([]*syntax.Word{element.Value}) {
			if sh.Spend(len(v.keys) / 4) {
				v = v.with(v.nextIndex(), value)
			}
		}
	}
	sh.store(name, v)
}

// key evaluates the subscript of an array.
func (sh *shell) key(v variable, index syntax.ArithmExpr) string {
	if index == nil {
		return "0"
	}
	if word, ok := index.(*syntax.Word); ok && v.associative {
		return sh.literal(word)
	}
	key := sh.arithmetic(index)
	if n, err := strconv.Atoi(key); err == nil && n < 0 && len(v.keys)+n >= 0 {
		return v.keys[len(v.keys)+n]
	}
	return key
}

// declare does export, local, declare and their like.
func (sh *shell) declare(variant string, args []*syntax.Assign) status {
	flags := ""
	for _, a := range args {
		if a.Name != nil {
			sh.declareOne(variant, flags, a)
			continue
		}
		for _, field := range sh.fields([]*syntax.Word{a.Value}) {
			if strings.HasPrefix(field, "-") {
				flags += field
				continue
			}
			name, value, hasValue := strings.Cut(field, "=")
			sh.declareOne(variant, flags, &syntax.Assign{Name: &syntax.Lit{Value: name}, Naked: !hasValue, Value: quotedWord(value)})
		}
	}
	if variant != "export" && strings.ContainsAny(flags, "fFp") {
		return sh.OpaqueAnswer()
	}
	return success
}

func (sh *shell) declareOne(variant, flags string, a *syntax.Assign) {
	name := a.Name.Value
	if f, ok := sh.funcs[name]; ok && strings.Contains(flags, "f") && (variant == "export" || strings.Contains(flags, "x")) {
		f.exported = !strings.Contains(flags, "n")
		sh.funcs[name] = f
	}
	if strings.ContainsAny(flags, "fFp") || !syntax.ValidName(name) {
		return
	}
	if n := len(sh.frames); n > 0 && text.Among(variant, "local declare typeset") && !strings.Contains(flags, "g") && sh.frames[n-1].name != "source" {
		f := sh.frames[n-1]
		if _, hidden := f.hidden[name]; !hidden {
			if f.hidden == nil {
				f.hidden = map[string]variable{}
			}
			outer := sh.vars[name]
			f.hidden[name] = outer
			outer.attribute = 0
			sh.vars[name] = outer
			// The new value may be made from the one that it hides.
			if a.Naked || sh.vars[name].reference {
				sh.vars[name] = variable{declared: true}
			}
		}
	}
	v := sh.vars[name]
	v.associative = v.associative || strings.Contains(flags, "A")
	if i := strings.LastIndexAny(flags, "ilu"); i >= 0 {
		v.attribute = flags[i]
	}
	sh.vars[name] = v
	if !a.Naked {
		sh.assignUnchecked(a)
	}
	if v = sh.vars[name]; variant == "export" {
		v.exported = !strings.Contains(flags, "n")
	} else {
		v.exported, v.reference = v.exported || strings.Contains(flags, "x"), v.reference || strings.Contains(flags, "n")
	}
	sh.vars[name] = v
}

// explainFlags notes why the flags that a skipped branch would have set keep their values.
func (sh *shell) explainFlags(skipped []*syntax.Stmt, causes []*process.Cause) {
	for _, stmt := range skipped {
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		if !ok || len(causes) == 0 || len(call.Args) > 0 {
			continue
		}
		for _, a := range call.Assigns {
			if v := sh.vars[a.Name.Value]; a.Value != nil && isFlag(a.Value.Lit()) && len(v.values) > 0 {
				v.causes = causes
				sh.vars[a.Name.Value] = v
			}
		}
	}
}

func isFlag(value string) bool {
	_, err := strconv.ParseUint(value, 10, 8)
	return err == nil || text.Among(value, "true false yes no")
}

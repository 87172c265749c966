package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

var optionLetters = map[rune]string{'e': "errexit", 'E': "errtrace", 'u': "nounset", 'f': "noglob", 'a': "allexport", 'c': "command", 's': "stdin", 'l': "login", 'n': "noexec", 'C': "noclobber"}

// setOptions applies the leading options of set or of a shell. It gives the operands, or nil if there are none and no "--".
func (sh *shell) setOptions(args []string) []string {
	for len(args) > 0 && args[0] != "" && strings.Contains("-+", args[0][:1]) {
		arg := args[0]
		if args = args[1:]; arg == "--" || arg == "-" {
			return append([]string{}, args...)
		}
		if long, ok := strings.CutPrefix(arg, "--"); ok {
			sh.options[long] = true
			continue
		}
		for _, letter := range arg[1:] {
			name := optionLetters[letter]
			if (letter == 'o' || letter == 'O') && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			sh.options[name] = arg[0] == '-'
		}
	}
	if len(args) == 0 {
		return nil
	}
	return args
}

func (sh *shell) setBuiltin(args []string) status {
	if len(args) == 1 {
		return sh.OpaqueOutput()
	}
	if params := sh.setOptions(args[1:]); params != nil {
		sh.params = params
	}
	return success
}

func (sh *shell) shopt(args []string) status {
	o := options.Leading(args[1:], "")
	if !o.Has("s u") {
		return sh.OpaqueAnswer()
	}
	for _, name := range o.Operands {
		sh.options[name] = o.Has("s")
	}
	return success
}

func (sh *shell) shift(args []string) status {
	n := 1
	if len(args) > 1 {
		var err error
		if n, err = strconv.Atoi(args[1]); err != nil {
			sh.params = []string{unknown}
			return presumed
		}
	}
	if n < 0 || n > len(sh.params) {
		return failure
	}
	sh.params = sh.params[n:]
	return success
}

func (sh *shell) unsetBuiltin(args []string) status {
	o := options.Leading(args[1:], "")
	for _, operand := range o.Operands {
		name, key, isElement := strings.Cut(strings.TrimSuffix(operand, "]"), "[")
		v := sh.vars[name]
		switch i := slices.Index(v.keys, key); {
		case o.Has("f"):
			delete(sh.funcs, name)
		case !isElement:
			sh.unset(name)
		case i >= 0:
			v.keys, v.values = slices.Concat(v.keys[:i], v.keys[i+1:]), slices.Concat(v.values[:i], v.values[i+1:])
			sh.store(name, v)
		}
	}
	return success
}

// declareWords is a declaration that the parser took for a plain command.
func (sh *shell) declareWords(args []string) status {
	var assigns []*syntax.Assign
	for _, arg := range args[1:] {
		assigns = append(assigns, &syntax.Assign{Naked: true, Value: quotedWord(arg)})
	}
	return sh.declare(args[0], assigns)
}

func quotedWord(s string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: s}}}
}

func (sh *shell) setUmask(args []string) status {
	if len(args) == 1 {
		return sh.Println(fmt.Sprintf("%04o", sh.Umask))
	}
	if mask, err := strconv.ParseUint(args[1], 8, 9); err == nil {
		sh.Umask = uint32(mask)
	}
	return success
}

func (sh *shell) getopts(args []string) status {
	if len(args) < 3 {
		return failure
	}
	letters, name, words := args[1], args[2], args[3:]
	if len(words) == 0 {
		words = sh.params
	}
	index, _ := strconv.Atoi(sh.Value("OPTIND"))
	words = words[min(max(index, 1)-1, len(words)):]
	if len(words) > 0 && !text.Known(words[0]) {
		sh.set(name, unknown)
		sh.set("OPTARG", unknown)
		return undecided
	}
	advance := func(n int) { sh.optionOffset = 0; sh.set("OPTIND", strconv.Itoa(max(index, 1)+n)) }
	if len(words) == 0 || len(words[0]) < 2+sh.optionOffset || words[0][0] != '-' || words[0] == "--" {
		if advance(0); len(words) > 0 && words[0] == "--" {
			advance(1)
		}
		return failure
	}
	sh.optionOffset++
	letter, rest := words[0][sh.optionOffset:sh.optionOffset+1], words[0][sh.optionOffset+1:]
	switch takesValue := strings.Contains(letters, letter+":"); {
	case takesValue && rest == "" && len(words) > 1:
		rest = words[1]
		advance(2)
	case takesValue || rest == "":
		advance(1)
	default:
		rest = ""
	}
	if !strings.Contains(letters, letter) {
		letter, rest = "?", letter
	}
	sh.set(name, letter)
	sh.set("OPTARG", rest)
	return success
}

// compgen lists the variables whose names start with a prefix.
func (sh *shell) compgen(args []string) status {
	o := options.Leading(args[1:], "A")
	exported := o.Has("e") || o.Value("A") == "export"
	if sh.OpenEnv || !o.Only("e v A") || !exported && !o.Has("v") && o.Value("A") != "variable" {
		return sh.OpaqueAnswer()
	}
	names := slices.DeleteFunc(sh.names(o.Operand(0)), func(name string) bool { return exported && !sh.vars[name].exported })
	sh.Print(text.Join(names))
	return status{OK: text.Is(len(names) > 0)}
}

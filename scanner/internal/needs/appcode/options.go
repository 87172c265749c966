package appcode

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// bindOption gives an argparse option the value that the command line has for it, else its default.
func (r *reader) bindOption(c call, v value) {
	if own := r.ownArguments().list; !strings.HasPrefix(c.listed[0].text, "-") && (own == nil || len(own) > 0) {
		v = unknown // it has a place, not a flag
	}
	for i, arg := range r.cmd.Args {
		flag, given, joined := strings.Cut(arg, "=")
		if slices.ContainsFunc(c.listed, func(name value) bool { return name.text == flag }) && (joined || i+1 < len(r.cmd.Args)) {
			if v = textValue(given); !joined {
				v = textValue(r.cmd.Args[i+1])
			}
		}
	}
	r.bind(optionName(c), v, c.at)
}

// bindSwitch decides an argparse switch, unless it may hide in the command line.
func (r *reader) bindSwitch(c call) {
	given := slices.ContainsFunc(c.listed, func(name value) bool { return slices.Contains(r.cmd.Args, name.text) })
	if given || !slices.ContainsFunc(c.listed, func(name value) bool { return r.mayBeGiven(name.text) }) {
		r.bind(optionName(c), truth(given), c.at)
	}
}

func optionName(c call) string {
	return strings.ReplaceAll(strings.TrimLeft(c.listed[len(c.listed)-1].text, "-"), "-", "_")
}

// mayBeGiven reports whether the command line may hold a word. A short flag may hide in a group such as -abc.
func (r *reader) mayBeGiven(word string) bool {
	return slices.ContainsFunc(r.cmd.Args, func(arg string) bool {
		grouped := len(word) == 2 && word[0] == '-' && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, word[1:])
		return arg == word || grouped || !startup.Known(arg)
	})
}

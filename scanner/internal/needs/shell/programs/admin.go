package programs

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

const doAtBuild = "do it when the image is built, or "

// rootTask is a program that only root may use, if any of its arguments is one of verbs, or always where there are none.
type rootTask struct{ capability, why, verbs string }

// onlyAsks says whether a program that takes root is called in a way that changes nothing.
func onlyAsks(args []string) bool {
	o := options.Leading(args[1:], "t")
	switch args[0] {
	case "mount":
		return len(o.Operands) == 0 && !o.Has("a all")
	case "passwd":
		return o.Has("S status")
	case "apt", "apt-get", "apk":
		return options.Parse(args[1:], "o t").Has("s simulate dry-run help version")
	case "sudo", "doas":
		return o.Has("V version help")
	}
	return o.Has("help version")
}

func (t rootTask) run(p proc, args []string) status {
	if onlyAsks(args) || t.verbs != "" && !slices.ContainsFunc(args[1:], func(arg string) bool { return text.Among(arg, t.verbs) }) {
		p.Print(unknown)
		return undecided
	}
	// usermod leaves before it locks anything if there is nothing to change.
	if o := options.Parse(args[1:], "u uid"); args[0] == "usermod" && o.Only("o non-unique u uid") {
		if line, found := p.FindUser(o.Operand(0)); found == text.Yes && line.ID == o.Value("u uid") {
			return success
		}
	}
	advice := process.OnlyAsRoot
	if t.capability == "" || t.capability == "SETFCAP" {
		advice = doAtBuild + advice
	}
	return p.AsRoot(t.capability, t.why+" with "+args[0], advice)
}

func (p proc) sysctl(args []string) status {
	if !slices.ContainsFunc(args[1:], func(arg string) bool { return strings.Contains(arg, "=") || text.Among(arg, "-p --system") }) {
		return p.OpaqueOutput()
	}
	return p.SetSysctl()
}

func (p proc) hostname(args []string) status {
	if len(options.Parse(args[1:], "").Operands) == 0 {
		return p.Println(process.SomeWord)
	}
	return p.AsRoot("SYS_ADMIN", "sets the host name", "set the pod's hostname field instead")
}

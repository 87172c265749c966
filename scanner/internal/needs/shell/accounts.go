package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// account is who a script believes it is. After a switch of user, files are not judged for it: see startup.Run.LeaveRoot.
type account struct {
	uid    string
	groups []string
}

func decimal(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

func (sh *shell) containerAccount() account {
	id := sh.run.Container.Identity
	a := account{uid: decimal(id.UID)}
	for _, group := range id.Groups {
		a.groups = append(a.groups, decimal(group))
	}
	return a
}

// accountLine is a line of the passwd or group file.
type accountLine struct{ line, name, id, gid, home string }

func (sh *shell) findUser(key string) (accountLine, text.Truth) {
	return sh.findAccount(sh.database(platform.PasswdFile, "NSS_WRAPPER_PASSWD"), key)
}

func (sh *shell) findGroup(key string) (accountLine, text.Truth) {
	return sh.findAccount(sh.database(platform.GroupFile, "NSS_WRAPPER_GROUP"), key)
}

func (sh *shell) database(file, override string) string {
	if strings.Contains(sh.value("LD_PRELOAD"), "nss_wrapper") {
		file = cmp.Or(sh.value(override), file)
	}
	if _, exists := sh.stat(file); exists == text.No {
		return ""
	}
	return sh.content(file)
}

func (sh *shell) findAccount(database, key string) (accountLine, text.Truth) {
	sh.spend(len(database) / 4)
	if key == sh.user.uid || slices.Contains(sh.user.groups, key) {
		sh.run.NoteAccountTest()
	}
	for line := range strings.SplitSeq(database, "\n") {
		if fields := append(strings.Split(line, ":"), "", "", "", "", ""); key != "" && known(key) && (fields[0] == key || fields[2] == key) {
			return accountLine{line, fields[0], fields[2], fields[3], fields[5]}, text.Yes
		}
	}
	if !known(database, key) {
		return accountLine{unknown, unknown, unknown, unknown, unknown}, text.Maybe
	}
	return accountLine{}, text.No
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// idOf gives the number for a name or number. A name that the image lacks stands for itself.
func idOf(key string, find func(string) (accountLine, text.Truth)) string {
	if isNumber(key) {
		return key
	}
	line, _ := find(key)
	return cmp.Or(line.id, map[string]string{"root": "0"}[key], key)
}

// isOwnIdentity says whether text is the UID or name of a process that is not root.
func (sh *shell) isOwnIdentity(s string) bool {
	return sh.user.uid != "0" && s != "" && known(s) && (s == sh.user.uid || s == sh.toldName)
}

// wrongUser is the cause behind a comparison of the running user with another.
func (sh *shell) wrongUser(wanted string) *cause {
	why := "exits unless it runs as root"
	if line, found := sh.findUser(wanted); found == text.Yes && line.id != "0" {
		why = "exits unless it runs as " + line.name
	} else if isNumber(wanted) && wanted != "0" {
		why = "exits unless it runs as a fixed UID"
	}
	return sh.judge(wrongUser, startup.Need{Op: startup.Root, Why: why, Advice: "drop the test of the user, and guard each step that needs root instead"})
}

// ownLine looks up the running UID.
func (sh *shell) ownLine() (accountLine, status) {
	line, found := sh.findUser(sh.user.uid)
	if found != text.No {
		sh.toldName = line.name
		return line, status{ok: found}
	}
	result := failure
	if sh.user.uid == sh.containerAccount().uid {
		// A failed lookup is how scripts find out that they must add an entry, so it counts only where it is fatal.
		at := sh.stakes
		if sh.atStake() == ignored {
			at = handled
		}
		result = sh.within(at, func() status { return sh.attempt(startup.Need{Op: startup.Passwd, Why: "looks up its own name"}, nil) })
	}
	return accountLine{unknown, unknown, sh.user.uid, unknown, unknown}, result
}

func (sh *shell) whoami([]string) status {
	line, result := sh.ownLine()
	return result.then(func() status { return sh.println(line.name) })
}

func (sh *shell) id(args []string) status {
	o := options.Parse(args[1:], "")
	user, names := sh.user, o.Has("n name")
	if key := o.Operand(0); key != "" {
		line, found := sh.findUser(key)
		if found == text.No {
			return failure
		}
		if user = (account{line.id, []string{line.gid}}); found == text.Maybe || names {
			sh.println(line.name)
			return status{ok: found}
		}
	}
	groups := user.groups
	if names {
		groups = nil
		for _, gid := range user.groups {
			line, _ := sh.findGroup(gid)
			groups = append(groups, cmp.Or(line.name, gid))
		}
	}
	switch {
	case o.Has("u user") && names:
		result := sh.whoami(nil)
		if result.ok == text.No {
			sh.println(user.uid)
		}
		return result
	case o.Has("u user"):
		return sh.println(user.uid)
	case o.Has("g group"):
		return sh.println(groups[0])
	case o.Has("G groups"):
		return sh.println(strings.Join(groups, " "))
	}
	line, _ := sh.findUser(user.uid)
	return sh.println("uid=" + user.uid + "(" + line.name + ") gid=" + groups[0] + " groups=" + strings.Join(groups, ","))
}

func (sh *shell) getent(args []string) status {
	o := options.Parse(args[1:], "s service")
	find := map[string]func(string) (accountLine, text.Truth){"passwd": sh.findUser, "group": sh.findGroup}[o.Operand(0)]
	switch key := o.Operand(1); {
	case find == nil || key == "":
		sh.print(unknown)
		return undecided
	case key == sh.user.uid && o.Operand(0) == "passwd":
		line, result := sh.ownLine()
		return result.then(func() status { return sh.println(line.line) })
	}
	line, found := find(o.Operand(1))
	if found != text.No {
		sh.println(line.line)
	}
	return status{ok: found, code: 2}
}

// inGroup says whether the process is a member of a group given by name or number.
func (sh *shell) inGroup(group string) text.Truth {
	gid := idOf(group, sh.findGroup)
	if !known(gid) {
		return text.Maybe
	}
	return text.Is(slices.Contains(sh.containerAccount().groups, gid))
}

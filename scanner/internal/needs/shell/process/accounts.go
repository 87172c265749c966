package process

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// Account is who a script believes it is. After a switch of user, files are not judged for it: see startup.Run.LeaveRoot.
type Account struct {
	UID    string
	Groups []string
}

// Decimal spells a UID or GID.
func Decimal(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// ContainerAccount gives the account that the container starts as.
func (p *Process) ContainerAccount() Account {
	id := p.Run.Container.Identity
	a := Account{UID: Decimal(id.UID)}
	for _, group := range id.Groups {
		a.Groups = append(a.Groups, Decimal(group))
	}
	return a
}

// AccountLine is a line of the passwd or group file.
type AccountLine struct{ Line, Name, ID, GID, Home string }

// FindUser looks up a user by name or number.
func (p *Process) FindUser(key string) (AccountLine, text.Truth) {
	return p.findAccount(p.database(platform.PasswdFile, "NSS_WRAPPER_PASSWD"), key)
}

// FindGroup looks up a group by name or number.
func (p *Process) FindGroup(key string) (AccountLine, text.Truth) {
	return p.findAccount(p.database(platform.GroupFile, "NSS_WRAPPER_GROUP"), key)
}

func (p *Process) database(file, override string) string {
	if strings.Contains(p.Getenv("LD_PRELOAD"), "nss_wrapper") {
		file = cmp.Or(p.Getenv(override), file)
	}
	if _, exists := p.Stat(file); exists == text.No {
		return ""
	}
	return p.Content(file)
}

func (p *Process) findAccount(database, key string) (AccountLine, text.Truth) {
	p.Spend(len(database) / 4)
	if key == p.User.UID || slices.Contains(p.User.Groups, key) {
		p.Run.NoteAccountTest()
	}
	for line := range strings.SplitSeq(database, "\n") {
		if fields := append(strings.Split(line, ":"), "", "", "", "", ""); key != "" && text.Known(key) && (fields[0] == key || fields[2] == key) {
			return AccountLine{line, fields[0], fields[2], fields[3], fields[5]}, text.Yes
		}
	}
	if !text.Known(database, key) {
		return AccountLine{unknown, unknown, unknown, unknown, unknown}, text.Maybe
	}
	return AccountLine{}, text.No
}

// IDOf gives the number for a name or number. A name that the image lacks stands for itself.
func IDOf(key string, find func(string) (AccountLine, text.Truth)) string {
	if text.IsNumber(key) {
		return key
	}
	line, _ := find(key)
	return cmp.Or(line.ID, map[string]string{"root": "0"}[key], key)
}

// IsOwnIdentity says whether text is the UID or name of a process that is not root.
func (p *Process) IsOwnIdentity(s string) bool {
	return p.User.UID != "0" && s != "" && text.Known(s) && (s == p.User.UID || s == p.LastName)
}

// WrongUser is the cause behind a comparison of the running user with another.
func (p *Process) WrongUser(wanted string) *Cause {
	why := "exits unless it runs as root"
	if line, found := p.FindUser(wanted); found == text.Yes && line.ID != "0" {
		why = "exits unless it runs as " + line.Name
	} else if text.IsNumber(wanted) && wanted != "0" {
		why = "exits unless it runs as a fixed UID"
	}
	return p.Judge(WrongUser, startup.Need{Op: startup.Root, Why: why, Advice: "drop the test of the user, and guard each step that needs root instead"})
}

// AsRoot does what only root may.
func (p *Process) AsRoot(capability, why, advice string) Status {
	return p.Attempt(startup.Need{Op: startup.Root, Capability: capability, Why: why, Advice: advice}, nil)
}

// OnlyAsRoot is the advice to guard a step.
const OnlyAsRoot = `do it only under: if [ "$(id -u)" = 0 ]`

// StatAnswer is the owner that stat printed for a path.
type StatAnswer struct{ Path, Owner string }

// SetSysctl changes a setting of the kernel. Its name is empty where it is no sysctl, or not known.
func (p *Process) SetSysctl(name string) Status {
	if !text.Known(name) {
		name = ""
	}
	return p.AsRoot("SYS_ADMIN", "changes a setting of the kernel", platform.SysctlAdvice(name)+"; then drop the step, or "+OnlyAsRoot)
}

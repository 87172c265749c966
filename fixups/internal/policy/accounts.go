package policy

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/user"

	"github.com/uidready/uidready/layers/rootfs"
)

// Account is a user of the image.
type Account struct {
	rootfs.Identity
	Name, Home string
}

// Accounts knows who must keep access when a path moves to group 0.
type Accounts struct {
	// Own is the image's user; root where USER is absent or cannot be resolved.
	Own Account

	passwd, group []byte
	listed        []Account
	// running are the accounts that the image is known to run as.
	running []Account
	newUser uint32
	// switchesTo reports whether the image names an account as one to switch to. It is asked only of a root image.
	switchesTo func(Account) bool
}

// NewAccounts reads the account files of an image that runs as imageUser. startText gives its scripts and configs.
func NewAccounts(passwd, group []byte, imageUser string, startText func() []string) *Accounts {
	a := &Accounts{passwd: passwd, group: group, Own: Account{Name: "root", Home: "/"}}
	// As in the runtimes, a line that cannot be parsed costs only that line.
	users, _ := user.ParsePasswd(bytes.NewReader(passwd))
	groups, _ := user.ParseGroup(bytes.NewReader(group))
	memberOf := map[string][]uint32{}
	for _, g := range groups {
		for _, member := range g.List {
			memberOf[member] = append(memberOf[member], uint32(g.Gid))
		}
	}
	for _, u := range users {
		id := rootfs.Identity{UID: uint32(u.Uid), Groups: append([]uint32{uint32(u.Gid)}, memberOf[u.Name]...)}
		a.listed = append(a.listed, Account{Identity: id, Name: u.Name, Home: u.Home})
	}
	if own, err := a.Lookup(imageUser); err == nil {
		a.Own = own
	}
	a.Keep(a.Own)

	named := map[string]bool{}
	a.switchesTo = func(account Account) bool {
		if _, asked := named[account.Name]; !asked {
			named[account.Name] = slices.ContainsFunc(startText(), switchPattern(account).MatchString)
		}
		return named[account.Name]
	}
	return a
}

// switchPattern matches the ways in which scripts and configs name the account to run as.
func switchPattern(account Account) *regexp.Regexp {
	name := regexp.QuoteMeta(strings.ToValidUTF8(account.Name, ""))
	return regexp.MustCompile(`(?m)^[^#\n]*((?i:user(name|spec)?|uid|run_?as|\s-u)["' \t=:-]+|` +
		`\b(gosu|su-exec|su|sudo|runuser|setpriv|setuidgid|setuser|chpst)[ \t]+(\S+[ \t]+){0,4}["']?)` +
		`(` + name + `|` + strconv.FormatUint(uint64(account.UID), 10) + `)($|[^\w-])`)
}

// Lookup resolves a USER value as a runtime does.
func (a *Accounts) Lookup(spec string) (Account, error) {
	found, err := user.GetExecUser(spec, &user.ExecUser{Home: "/"}, bytes.NewReader(a.passwd), bytes.NewReader(a.group))
	if err != nil {
		return Account{}, err
	}
	account := Account{Name: strconv.Itoa(found.Uid), Home: found.Home}
	account.UID, account.Groups = uint32(found.Uid), []uint32{uint32(found.Gid)}
	for _, gid := range found.Sgids {
		account.Groups = append(account.Groups, uint32(gid))
	}
	if listed, ok := a.ByUID(account.UID); ok {
		account.Name = listed.Name
	}
	return account, nil
}

// ByUID returns the first account with a UID, which is the one that a runtime picks.
func (a *Accounts) ByUID(uid uint32) (Account, bool) {
	at := slices.IndexFunc(a.listed, func(account Account) bool { return account.UID == uid })
	if at < 0 {
		return Account{}, false
	}
	return a.listed[at], true
}

// Numeric spells a USER value in numbers. It adds no group, since that would drop the supplementary ones.
func (a *Accounts) Numeric(spec string) (string, error) {
	account, err := a.Lookup(spec)
	if err != nil {
		return "", err
	}
	numeric := strconv.FormatUint(uint64(account.UID), 10)
	if strings.Contains(strings.TrimSuffix(spec, ":"), ":") {
		return fmt.Sprintf("%s:%d", numeric, account.Groups[0]), nil
	}
	if same, err := a.Lookup(numeric); err != nil || !slices.Equal(same.Groups, account.Groups) || same.Home != account.Home {
		return "", fmt.Errorf("UID %s first names another account, with other groups or another home", numeric)
	}
	return numeric, nil
}

// Keep adds an account that the image runs as.
func (a *Accounts) Keep(account Account) {
	a.running = append(a.running, account)
}

// RunAs adds the user that the repaired image will run as.
func (a *Accounts) RunAs(spec string) error {
	account, err := a.Lookup(spec)
	if err == nil {
		a.Keep(account)
		a.newUser = account.UID
	}
	return err
}

// Move is the outcome of putting an entry in group 0.
type Move struct {
	Entry *rootfs.Entry
	// Heir became the owner, to keep the access that it had through the old group.
	Heir *Account
	// Losers lose such access. Nothing shows that the image runs as any of them.
	Losers []Account
}

// Regroup puts an entry in group 0 and adds grant to what that group had. It never changes the bits for others.
func (a *Accounts) Regroup(e *rootfs.Entry, grant rootfs.Access, mayHandOver bool) (Move, *Refusal) {
	next := *e
	// The old group's bits stay behind. The members of group 0 bring along those that they had as others.
	next.GID, next.Mode = 0, e.Mode&^0o070|uint32(RootGroupAccess(e)|grant)<<3

	rootImage := a.Own.UID == 0
	heirs, bystanders := losing(a.running, e, &next), losing(a.listed, e, &next)
	ownerCanGo := e.UID == 0 || !rootImage && !slices.ContainsFunc(a.running, hasUID(e.UID))
	if rootImage {
		for _, account := range bystanders {
			// A root image may switch to any account, so the only one at risk is kept even if nothing names it.
			if len(bystanders) == 1 && len(heirs) == 0 && ownerCanGo && mayHandOver || a.switchesTo(account) {
				heirs = append(heirs, account)
			}
		}
	}
	if len(heirs) == 0 {
		return Move{Entry: &next, Losers: bystanders}, nil
	}
	heir := heirs[0]
	if !ownerCanGo || !mayHandOver || slices.ContainsFunc(heirs, func(other Account) bool { return other.UID != heir.UID }) {
		return Move{}, refuse("in group 0, " + heir.Name + " would lose the access that it has through the present group")
	}
	next.UID, next.Mode = heir.UID, next.Mode&^0o700|e.Mode&0o070<<3
	if e.Mode&0o111 != 0 && next.Mode&0o111 == 0 {
		next.Mode |= 0o100 // root executes only a file that has some execute bit
	}
	return Move{Entry: &next, Heir: &heir, Losers: losing(a.listed, e, &next)}, nil
}

// RootGroupAccess returns what an entry grants to a stranger in group 0.
func RootGroupAccess(e *rootfs.Entry) rootfs.Access {
	if e.GID == 0 {
		return rootfs.Access(e.Mode >> 3 & 7)
	}
	return rootfs.Access(e.Mode & 7)
}

func losing(accounts []Account, before, after *rootfs.Entry) []Account {
	var losers []Account
	for _, account := range accounts {
		if account.UID != 0 && !account.Access(after).Has(account.Access(before)) {
			losers = append(losers, account)
		}
	}
	return losers
}

func hasUID(uid uint32) func(Account) bool {
	return func(account Account) bool { return account.UID == uid }
}

// MayFill reports whether a directory is meant for an account other than root to make things in.
func (a *Accounts) MayFill(dir *rootfs.Entry) bool {
	return dir.UID != 0 || RootGroupAccess(dir).Has(rootfs.Write) || a.Own.UID != 0 && a.Own.Access(dir).Has(rootfs.Write)
}

// Maker returns the owner for a new path in a directory: the account that would have made it at run time.
func (a *Accounts) Maker(name string, parent *rootfs.Entry) uint32 {
	if a.Own.UID != 0 {
		return a.Own.UID
	}
	if parent.UID != 0 {
		return parent.UID
	}
	for _, account := range a.listed {
		isMember := parent.GID != 0 && account.Access(parent).Has(rootfs.Write)
		isNamesake := strings.TrimSuffix(path.Base(name), path.Ext(name)) == account.Name
		if account.UID != 0 && (isMember || isNamesake) && a.switchesTo(account) {
			return account.UID
		}
	}
	return a.newUser
}

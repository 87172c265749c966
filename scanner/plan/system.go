package plan

import (
	"maps"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/protect"
)

const tempMode = rootfs.Sticky | 0o777

// restoreTemp looks at the resolved path alone: a /tmp that is a link must not carry mode 1777 elsewhere.
func (p *Plan) restoreTemp(name string, c cause) {
	r := p.resolve(name)
	switch {
	case pathkind.ScopeOf(r.Path) != pathkind.Temp && r.Node == nil:
		p.create(r, rootfs.Dir, c)
	case pathkind.ScopeOf(r.Path) != pathkind.Temp:
		p.sweep(r.Path, rootfs.Write, false, c)
	case r.Broken || r.Node != nil && r.Node.Type != rootfs.Dir:
		p.leave(name, "not made writable: it is not a directory")
	case r.Node != nil && r.Node.Mode&0o777 == 0o777:
	default:
		if refusal := p.policy.Write(r.Path, r.Node, c.intent); refusal != nil {
			p.refused(r.Path, "made writable", refusal)
			return
		}
		entry := rootfs.Entry{Type: rootfs.Dir, ModTime: r.Parent.Node.ModTime}
		if r.Node != nil {
			entry = *r.Node.Entry
		}
		entry.Mode = entry.Mode&rootfs.Setgid | tempMode
		p.makeParents(r, c.reason)
		p.put(r.Path, &entry, rootfs.NoLayer, c.reason)
		p.note(r.Path, "restored to mode 1777, so every account may write there")
	}
}

// closeAccounts takes write on an account file from all but its owner and, if keep says so, group 0.
func (p *Plan) closeAccounts(name string, keep rootfs.Access, c cause) {
	n := p.Tree.Lookup(name)
	if n == nil || n.Type != rootfs.File || n.Mode&0o022 == 0 || !platform.IsAccountFile(p.Tree, name) {
		return
	}
	entry := *n.Entry
	if keep.Has(rootfs.Write) {
		p.leave(name, "left writable: the start tests or writes it, and would go another way if it were closed")
		if own := p.users.Own; n.GID == 0 && n.Mode&0o022 == 0o022 && (own.UID == 0 || own.InGroup(0)) {
			entry.Mode &^= 0o002 // whoever starts the image does with the group's bit
			p.replace(name, n, &entry, c.reason)
		}
		return
	}
	entry.Mode &^= 0o022
	p.replace(name, n, &entry, c.reason)
	p.note(name, "only its owner may write to it now; CRI-O adds the entry for the UID itself")
}

// rootLine keeps the home that root had without a passwd file.
const rootLine = "root:x:0:0:root:/:/sbin/nologin\n"

func (p *Plan) createPasswd(c cause) {
	r := p.resolve(platform.PasswdFile)
	if r.Broken || r.Node != nil && (r.Node.Type != rootfs.File || r.Node.Size > 0) {
		return
	}
	if r.Path != platform.PasswdFile {
		p.leave(platform.PasswdFile, "not created: it is a link to "+r.Path)
		return
	}
	p.makeParents(r, c.reason)
	entry := &rootfs.Entry{Type: rootfs.File, Mode: 0o644, Size: int64(len(rootLine)), Kept: []byte(rootLine), ModTime: r.Parent.Node.ModTime}
	p.put(r.Path, entry, rootfs.NoLayer, c.reason).text = rootLine
	p.note(r.Path, "now has a line for root, without which CRI-O adds no entry for the UID")
}

func (p *Plan) dropCapability(name string, c cause) {
	n := p.Tree.Lookup(name)
	if n == nil || n.Xattrs[rootfs.CapabilityXattr] == "" || protect.Storable(name) != nil {
		return
	}
	entry := *n.Entry
	entry.Xattrs = maps.Clone(n.Xattrs)
	delete(entry.Xattrs, rootfs.CapabilityXattr)
	p.replace(name, n, &entry, c.reason)
	p.note(name, "lost its file capability, which blocked exec; wherever it runs, it now needs a high port or the low-port sysctl "+
		"in place of NET_BIND_SERVICE")
}

// AdmitUser notes that the repaired image will run as a user, and returns that in numbers for RunAs.
func (p *Plan) AdmitUser(user string) (string, error) {
	numeric, err := p.users.Numeric(user)
	if err == nil {
		p.users.RunAs(p.users.User(numeric))
	}
	return numeric, err
}

// RunAs makes an admitted user the image's USER.
func (p *Plan) RunAs(user string) {
	p.setUser(user, "--user")
	if account := p.users.User(user); account.UID != p.users.Own.UID && !account.InGroup(0) {
		p.note("USER "+user, "not in group 0, so where the platform assigns no UID it gains nothing by this repair; UID:0 would")
	}
}

// numericUser spells the image's own user in numbers. Root stays root.
func (p *Plan) numericUser(c cause) {
	if _, given := p.settings[userSetting]; given {
		return
	}
	numeric, err := p.users.Numeric(p.Config.User)
	switch {
	case err != nil:
		p.leave("USER", "not made numeric: "+err.Error()+"; --user sets it")
	case p.users.Own.UID != 0:
		p.setUser(numeric, c.reason)
	}
}

package policy

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/secrets"
)

// Secret is what a file's content gives away.
type Secret int

// The kinds of content. Unread is that of a file which nobody has looked into.
const (
	Unread Secret = iota
	NoSecret
	Password
	PEMKey
	SSHKey
)

var pemKeyHeader = regexp.MustCompile(`(?m)^-----BEGIN [A-Z ]*PRIVATE KEY`)

// SecretIn tells what a small file holds.
func SecretIn(content []byte) Secret {
	switch {
	case bytes.HasPrefix(content, []byte("-----BEGIN OPENSSH PRIVATE KEY")):
		return SSHKey
	case pemKeyHeader.Match(content):
		return PEMKey
	case utf8.Valid(content) && secrets.Mask(string(content)) != string(content):
		return Password
	}
	return NoSecret
}

// IsSecret reports whether a path looks as if it should be closed. A password in a file counts if the file is closed.
func (p *Policy) IsSecret(name string, n *rootfs.Node) bool {
	if n.Type != rootfs.File {
		return pathkind.OfDir(name) == pathkind.Secret
	}
	content := p.secrets[n.Location()]
	return pathkind.IsSecret(name) || content >= PEMKey || content == Password && n.Mode&0o004 == 0
}

// IsCredential reports whether a file in a home holds a login.
func (p *Policy) IsCredential(name string, n *rootfs.Node) bool {
	return p.IsSecret(name, n) || MayHoldLogin(name, n) && p.secrets[n.Location()] == Password
}

// MayHoldLogin reports whether a file in a home is one of settings, which its program can do without.
func MayHoldLogin(name string, n *rootfs.Node) bool {
	return KindOf(name, n) != Code && !pathkind.IsLoginFile(name) && path.Base(path.Dir(name)) != ".ssh"
}

// strictKey refuses the private keys whose programs accept no change to the group's access.
func (p *Policy) strictKey(name string, n *rootfs.Node) *Refusal {
	switch {
	case n == nil || n.Type != rootfs.File:
	case p.secrets[n.Location()] == SSHKey:
		return refuse("it holds an ssh private key, which ssh refuses once the group can read it; mount it as a secret")
	case (path.Ext(name) == ".key" || p.secrets[n.Location()] == PEMKey) && p.isForPostgres(name):
		return refuse("PostgreSQL refuses a TLS key with a loose mode; copy it at start")
	}
	return nil
}

// isForPostgres reports whether a key lies among PostgreSQL's files, or in Debian's key directory, where it looks by default.
func (p *Policy) isForPostgres(name string) bool {
	return strings.Contains(name, "postgres") || strings.Contains(name, "pgsql") ||
		path.Dir(name) == p.tree.Resolve("/etc/ssl/private").Path && p.tree.Resolve("/etc/postgresql").Node != nil
}

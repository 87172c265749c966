package policy

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// Key is a kind of private key.
type Key int

// The kinds of key.
const (
	NoKey Key = iota
	PEMKey
	SSHKey
)

var pemKeyHeader = regexp.MustCompile(`(?m)^-----BEGIN [A-Z ]*PRIVATE KEY`)

// KeyIn tells from the start of a file whether it is a private key.
func KeyIn(head []byte) Key {
	switch {
	case bytes.HasPrefix(head, []byte("-----BEGIN OPENSSH PRIVATE KEY")):
		return SSHKey
	case pemKeyHeader.Match(head):
		return PEMKey
	}
	return NoKey
}

var (
	keyName    = regexp.MustCompile(`(?i)(\.key|key\.pem|\.p12|\.pfx|\.jks|\.keystore|\.keytab)$`)
	secretName = regexp.MustCompile(`(?i)secret|passw|credential|token|private|^\.(env|aws|azure|kube|docker|gnupg|ssh|npmrc|pypirc|my\.cnf)(\.|$)|_history$`)
)

// IsKey reports whether a file is a private key, by its name or its content.
func (p *Policy) IsKey(name string, n *rootfs.Node) bool {
	return n != nil && n.Type == rootfs.File && (keyName.MatchString(name) || p.keys[LocationOf(n)] != NoKey)
}

// IsSecret reports whether a path looks as if it was closed on purpose.
func (p *Policy) IsSecret(name string, n *rootfs.Node) bool {
	return p.IsKey(name, n) || secretName.MatchString(path.Base(name))
}

// strictKey refuses the private keys whose programs accept no change to the group's access.
func (p *Policy) strictKey(name string, n *rootfs.Node) *Refusal {
	switch {
	case !p.IsKey(name, n):
	case p.keys[LocationOf(n)] == SSHKey:
		return refuse("it holds an ssh private key, which ssh refuses once the group can read it; mount it as a secret")
	case p.isForPostgres(name):
		return refuse("PostgreSQL refuses a TLS key with a loose mode; copy it at start")
	}
	return nil
}

// isForPostgres reports whether a key lies among PostgreSQL's files, or in Debian's key directory, where it looks by default.
func (p *Policy) isForPostgres(name string) bool {
	return strings.Contains(name, "postgres") || strings.Contains(name, "pgsql") ||
		path.Dir(name) == p.tree.Resolve("/etc/ssl/private").Path && p.tree.Resolve("/etc/postgresql").Node != nil
}

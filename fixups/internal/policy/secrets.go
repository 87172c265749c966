package policy

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/protect"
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
	case utf8.Valid(content) && scanner.Mask(string(content)) != string(content):
		return Password
	}
	return NoSecret
}

var (
	keyName    = regexp.MustCompile(`(?i)(\.key|key\.pem|\.p12|\.pfx|\.jks|\.keystore|\.keytab)$`)
	secretName = regexp.MustCompile(`(?i)(^|[._-])(secrets?|passw(or)?ds?|credentials?|tokens?|private)([._-]|$)|_history$|\.env$|` +
		`^\.(env|aws|azure|kube|docker|gnupg|ssh|npmrc|pypirc|my\.cnf|netrc|pgpass|s3cfg|boto|dockercfg)(\.|$)|^auth\.json$`)
	// publicName is for what lies beside keys and opens nothing.
	publicName = regexp.MustCompile(`\.(pub|crt)$|/\.ssh/(known_hosts.*|authorized_keys2?|config)$`)
)

// IsKey reports whether a file is a private key, by its name or its content.
func (p *Policy) IsKey(name string, n *rootfs.Node) bool {
	return n != nil && n.Type == rootfs.File && (keyName.MatchString(name) || p.secrets[LocationOf(n)] >= PEMKey)
}

// IsSecret reports whether a path looks as if it should be closed, by its name or, if it is closed, by its content.
func (p *Policy) IsSecret(name string, n *rootfs.Node) bool {
	isClosedFile := n.Type == rootfs.File && n.Mode&0o004 == 0
	return p.IsKey(name, n) || secretName.MatchString(path.Base(name)) || isClosedFile && p.secrets[LocationOf(n)] == Password
}

// IsCredential reports whether a file in a home holds a login: by its name, that of its directory, or its content.
func (p *Policy) IsCredential(name string, n *rootfs.Node) bool {
	if publicName.MatchString(name) || protect.IsLoginFile(name) || codeSuffixes[path.Ext(name)] {
		return false
	}
	return p.IsSecret(name, n) || secretName.MatchString(path.Base(path.Dir(name))) || p.secrets[LocationOf(n)] == Password
}

// strictKey refuses the private keys whose programs accept no change to the group's access.
func (p *Policy) strictKey(name string, n *rootfs.Node) *Refusal {
	switch {
	case !p.IsKey(name, n):
	case p.secrets[LocationOf(n)] == SSHKey:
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

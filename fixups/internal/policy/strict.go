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
	ownerOnlyName = regexp.MustCompile(`(?i)^(\.erlang\.cookie|\.?pgpass(\.conf)?|[._]netrc|jmx.*\.password|.*key-?file|mongo.*\.key|replica.*\.key)$`)
	sshKeyName    = regexp.MustCompile(`^(id_(rsa|dsa|ecdsa|ed25519).*|ssh_host_.*_key)$`)
	sshPublicName = regexp.MustCompile(`^(.*\.pub|known_hosts.*|authorized_keys2?|config)$`)
	keyName       = regexp.MustCompile(`(?i)(\.key|key\.pem|\.p12|\.pfx|\.jks|\.keystore|\.keytab)$`)
	secretName    = regexp.MustCompile(`(?i)secret|passw|credential|token|private|^\.(env|aws|azure|kube|docker|gnupg|ssh|npmrc|pypirc|my\.cnf)(\.|$)|_history$`)
	loginName     = regexp.MustCompile(`^\.(profile|bashrc|bash_(profile|login|logout|aliases)|z(shrc|shenv|profile|login)|[ck]shrc|login|[rs]hosts|k5login|pam_environment)$`)
	beatsConfig   = regexp.MustCompile(`beat(\.reference)?\.ya?ml$|beat/(modules|inputs|monitors)\.d/[^/]+$|/apm-server\.yml$`)
	logrotatePath = regexp.MustCompile(`/logrotate(\.d(/|$)|[^/]*\.conf$)`)
	crontabName   = regexp.MustCompile(`^crontabs?$|\.cron(tab)?$`)
)

// IsKey reports whether a file is a private key, by its name or its content.
func (p *Policy) IsKey(name string, n *rootfs.Node) bool {
	return n != nil && n.Type == rootfs.File && (keyName.MatchString(name) || p.keys[LocationOf(n)] != NoKey)
}

// IsSecret reports whether a path looks as if it was closed on purpose.
func (p *Policy) IsSecret(name string, n *rootfs.Node) bool {
	return p.IsKey(name, n) || secretName.MatchString(path.Base(name))
}

// strictAboutGroup refuses the paths whose programs accept no change to the group's access.
func (p *Policy) strictAboutGroup(name string, n *rootfs.Node) *Refusal {
	if p.inCluster(name) {
		return refuseTree("PostgreSQL must own its data directory and refuses a loose mode; set PGDATA to a subdirectory that does not exist yet")
	}
	if n != nil && n.Type != rootfs.File {
		return nil
	}
	switch {
	case ownerOnlyName.MatchString(path.Base(name)):
		return refuse("its program refuses the file once the group has any access; make or copy it at start")
	case p.isSSHKey(name, n):
		return refuse("it is an ssh private key, which ssh refuses once the group can read it; mount it as a secret")
	case p.IsKey(name, n) && p.isForPostgres(name):
		return refuse("PostgreSQL refuses a TLS key with a loose mode; copy it at start")
	}
	return nil
}

// strictAboutWrite refuses the paths that the group may read but must not write.
func (p *Policy) strictAboutWrite(name string, n *rootfs.Node) *Refusal {
	base := path.Base(name)
	isDir := n != nil && n.Type == rootfs.Dir
	switch {
	case strings.Contains(name+"/", "/.ssh/") || strings.HasPrefix(base, "authorized_keys") || base == "sshd_config" || base == "ssh_config":
		return refuseTree("ssh refuses files that the group may write")
	case isDir && p.tree.Resolve(name+"/.ssh/authorized_keys").Node != nil:
		return refuse("sshd ignores authorized_keys in a home that the group may write")
	case loginName.MatchString(base):
		return refuse("it is a login file")
	case beatsConfig.MatchString(name):
		return refuse("Beats refuse a config that the group may write")
	case logrotatePath.MatchString(name):
		return refuseTree("logrotate ignores a config that the group may write")
	case crontabName.MatchString(base):
		return refuseTree(cronGuard.reason)
	}
	return nil
}

func (p *Policy) isSSHKey(name string, n *rootfs.Node) bool {
	base := path.Base(name)
	if n != nil && p.keys[LocationOf(n)] == SSHKey {
		return true
	}
	if n == nil || sshPublicName.MatchString(base) {
		return false
	}
	return sshKeyName.MatchString(base) || path.Base(path.Dir(name)) == ".ssh"
}

// isForPostgres reports whether a key lies among PostgreSQL's files, or in Debian's key directory, where it looks by default.
func (p *Policy) isForPostgres(name string) bool {
	return strings.Contains(name, "postgres") || strings.Contains(name, "pgsql") ||
		path.Dir(name) == p.etc+"/ssl/private" && p.tree.Lookup(p.etc+"/postgresql") != nil
}

func (p *Policy) inCluster(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if dir := p.tree.Lookup(name); p.clusters[name] || dir != nil && dir.Child("PG_VERSION") != nil {
			return true
		}
	}
	return false
}

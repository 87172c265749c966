// Package programs starts programs, and models those that scripts are made of: file tools, filters and wrappers.
// A model sees only a process.Process. What a server or another application needs belongs in a recipe.
package programs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// proc is the process in which a model runs.
type proc struct{ *process.Process }

func (p proc) child() proc { return proc{p.Fork()} }

// model does what a program would. The program's name is args[0].
type model func(p proc, args []string) status

// kind says which files of a name are the program that a model stands for.
type kind uint8

const (
	// utility is a part of the base system. A file of the image's own that only shares its name is another program.
	utility kind = iota
	// wrapper starts another program, and is any binary of its name.
	wrapper
)

type row struct {
	names string
	kind  kind
	run   model
}

// table leads from a program's name to its model. Text filters are in text.Filters.
func table() []row {
	return []row{
		// Files
		{"mkdir", utility, proc.mkdir},
		{"touch truncate mkfifo", utility, proc.touch},
		{"mktemp", utility, proc.mktemp},
		{"tee", utility, proc.tee},
		{"rm rmdir unlink", utility, proc.rm},
		{"cp", utility, proc.cp},
		{"mv", utility, proc.mv},
		{"ln", utility, proc.ln},
		{"install", utility, proc.install},
		{"chmod setfacl", utility, proc.chmod},
		{"chown chgrp", utility, proc.chown},
		{"patch", utility, proc.patch},
		{"split", utility, proc.splitFile},
		{"dos2unix", utility, proc.dos2unix},
		{"sqlite3", utility, proc.sqlite},
		{"find", utility, proc.find},
		{"tar", utility, proc.tar},
		{"gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd zcat bzcat xzcat zstdcat", utility, proc.compress},
		{"unzip", utility, proc.unzip},
		{"curl", utility, proc.curl},
		{"wget", utility, proc.wget},
		{"openssl", utility, writesTo("-out -keyout")},
		{"dd", utility, writesTo("of")},

		// Questions
		{"true false [ test echo printf pwd kill which", utility, proc.builtin},
		{"id", utility, proc.id},
		{"whoami", utility, proc.whoami},
		{"getent", utility, proc.getent},
		{"dirname basename", utility, proc.pathPart},
		{"readlink realpath", utility, proc.readlink},
		{"stat", utility, proc.statFile},
		{"ls", utility, proc.ls},
		{"printenv", utility, proc.printenv},
		{"envsubst", utility, proc.envsubst},
		{"seq", utility, proc.seq},
		{"expr", utility, proc.expr},
		{"jq", utility, proc.jq},
		{"uname", utility, proc.uname},
		{"sleep usleep", utility, proc.sleep},
		{"tty selinuxenabled", utility, fails},
		{"date nproc uuidgen getconf", utility, proc.printsWord},
		{"tput logger ps df du free uptime base64 od xxd md5sum sha1sum sha256sum fold rev paste", utility, proc.printsUnknown},
		{"locale groups sync arch getopt bc yes stty clear shuf ldd lsb_release", utility, proc.printsUnknown},
		{"pgrep pidof pkill killall cmp diff mountpoint ping dpkg-query systemctl", utility, proc.answersUnknown},

		// Changes to the system
		{"sysctl", utility, proc.sysctl},
		{"hostname", utility, proc.hostname},

		// Programs that start others
		{"run-parts", utility, proc.runParts},
		{"service invoke-rc.d", utility, proc.service},
		{"tini dumb-init docker-init catatonit", wrapper, passing("p e r rewrite", 0)},
		{"nohup setsid eatmydata unbuffer chronic prlimit numactl", wrapper, passing("", 0)},
		{"nice ionice stdbuf time", wrapper, passing("n adjustment c class classdata i o e f format", 0)},
		{"timeout taskset", wrapper, passing("s signal k kill-after", 1)},
		{"env", wrapper, proc.env},
		{"busybox", wrapper, proc.busybox},
		{"flock", wrapper, proc.flock},
		{"xargs", wrapper, proc.xargs},
	}
}

// switchers start others as another user.
func switchers() []row {
	return []row{
		{"gosu su-exec s6-setuidgid setuidgid setuser", wrapper, proc.gosu},
		{"su runuser", wrapper, proc.su},
		{"sudo doas", wrapper, proc.sudo},
		{"setpriv", wrapper, proc.setpriv},
		{"sg", wrapper, proc.sg},
		{"s6-applyuidgid", wrapper, proc.applyUIDGID},
		{"chpst", wrapper, proc.chpst},
		{"chroot", wrapper, proc.chroot},
		{"start-stop-daemon", wrapper, proc.startStopDaemon},
	}
}

// rows is the table by name. It is filled in init, since the models look into it.
var rows = map[string]row{}

func init() {
	for name := range text.Filters {
		rows[name] = row{name, utility, proc.filter}
	}
	all := slices.Concat(table(), switchers())
	for _, task := range rootTasks {
		all = append(all, row{task.names, utility, task.run})
	}
	for _, r := range all {
		for name := range strings.FieldsSeq(r.names) {
			rows[name] = r
		}
	}
}

// releaseSuffix is what a download keeps in its name, as in tini-static or gosu-amd64.
var releaseSuffix = regexp.MustCompile(`^(tini|gosu|dumb-init)[-_].*`)

// IsUtility says whether a name or path is that of a modelled part of the base system.
func IsUtility(program string) bool {
	r, found := rows[path.Base(program)]
	return found && r.kind == utility
}

// modelFor gives the model of a command whose program lies in file, if anywhere; nil if it has none.
func (p proc) modelFor(file string, args []string) model {
	r, found := rows[releaseSuffix.ReplaceAllString(path.Base(args[0]), "$1")]
	switch {
	case !found:
		return nil
	case file == "" || !text.Known(file):
		return r.run
	case r.kind == utility && (text.Among(path.Dir(p.Abs(file)), systemDirs) || p.isApplet(file)):
		return r.run
	case r.kind == utility && path.Dir(file) != "/usr/local/bin":
		return nil
	}
	// A script is followed instead, unless it makes the system call itself.
	if content := p.Content(file); strings.HasPrefix(content, "#!") && !strings.Contains(content, "setuid(") {
		return nil
	}
	return r.run
}

const unknown = startup.Unknown

// Short names for what nearly every function here returns.
type status = process.Status

var success, failure, undecided, presumed = process.Success, process.Failure, process.Undecided, process.Presumed

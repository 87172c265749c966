package secrets

import (
	"regexp"
	"strings"
)

const argument = `("[^"]+"|'[^']+'|[^\s"'\\)]+)`

// The only group of each pattern is the password on a program's command line.
var (
	afterUser    = regexp.MustCompile(`\s(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?["']?[^\s:"']*:([^\s"']+)`)
	joinedToP    = regexp.MustCompile(`\s-p` + argument)
	afterP       = regexp.MustCompile(`\s-p\s+` + argument)
	afterA       = regexp.MustCompile(`\s-a\s+` + argument)
	afterW       = regexp.MustCompile(`\s-w\s+` + argument)
	afterAccount = regexp.MustCompile(`\s(?:-\w*b\w*\s+(?:-\w+\s+)*\S+|add_user|change_password)\s+\S+\s+` + argument)

	programs = map[string]*regexp.Regexp{
		"curl":  afterUser,
		"mysql": joinedToP, "mysqladmin": joinedToP, "mysqldump": joinedToP, "mariadb": joinedToP, "mariadb-admin": joinedToP, "mariadb-dump": joinedToP,
		"sshpass": afterP, "login": afterP, "useradd": afterP, "usermod": afterP, "mongo": afterP, "mongosh": afterP,
		"redis-cli": afterA, "ldapadd": afterW, "ldapmodify": afterW, "ldapsearch": afterW,
		"htpasswd": afterAccount, "mosquitto_passwd": afterAccount, "rabbitmqctl": afterAccount,
	}

	echoed = regexp.MustCompile(`\b(?:echo|printf)\s+(?:-\w+\s+|["']?%s["']?\s+)?["']?(?:[\w$-]+:)?([^\s"'$][^\s"']*)["']?\s*$`)
)

// command is the part of a line of shell that the finder is in.
type command struct {
	start int
	// password finds the password of the program that stands at program, among the quotes that were open there.
	password *regexp.Regexp
	program  int
	quotes   openQuotes
	// source is the command whose output comes here by a pipe or, if isRedirected, goes to the file that is named here.
	source       span
	isRedirected bool
}

func (f *finder) commandWord(start int, lower string) {
	if lower == "chpasswd" || lower == "--password-stdin" || lower == "--stdin" {
		f.hideEchoed()
	}
	// Accounts and directories have the names of programs too.
	if pattern := programs[lower]; pattern != nil && f.command.password == nil &&
		!f.follows(start, "-user ", "-group ", "-o ", "-g ") && (!f.follows(start, "/") || f.follows(start, "bin/")) {
		f.command.password, f.command.program, f.command.quotes = pattern, f.at, f.quotes
	}
}

// redirectedTo handles a secret name in echo hunter2 > /run/db_password.
func (f *finder) redirectedTo(lower string) {
	if f.command.isRedirected && !strings.Contains(lower, "passwd") && !startsWith(f.rest(f.at), "/") {
		f.hideEchoed()
	}
}

func (f *finder) hideEchoed() {
	f.hideMatch(echoed, f.command.source)
	f.command.source = span{}
}

func (f *finder) commandPunctuation(c byte) {
	ends := c == '\n' && !f.follows(f.at, `\`, "\\\r")
	if !ends && (strings.IndexByte("|;&>", c) < 0 || f.command.password != nil && f.command.quotes != f.quotes) {
		return
	}
	f.endCommand()
	next := command{start: f.at + 1, isRedirected: c == '>'}
	if c == '>' && f.command.start == f.at {
		next.source = f.command.source
	} else if c == '|' || c == '>' {
		next.source = span{f.command.start, f.at}
	}
	f.command = next
}

func (f *finder) endCommand() {
	if f.command.password != nil {
		f.hideMatch(f.command.password, span{f.command.program, f.at})
	}
}

// hideMatch hides a pattern's group in text that the finder has passed.
func (f *finder) hideMatch(pattern *regexp.Regexp, in span) {
	match := pattern.FindStringSubmatchIndex(f.text[in.start:in.end])
	if match == nil {
		return
	}
	secret := span{in.start + match[2], in.start + match[3]}
	if startsWith(f.text[secret.start:], `"`, `'`) {
		secret = span{secret.start + 1, secret.end - 1}
	}
	if value := f.text[secret.start:secret.end]; !isReference(value) && !isPublic(value) {
		f.found = append(f.found, secret)
	}
}

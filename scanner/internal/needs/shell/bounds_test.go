package shell

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

var explosions = []string{
	`while :; do :; done`,
	`f() { f; f; }; f`,
	`f() { f | f & }; f`,
	`exec "$0" "$@" x`,
	`. "$0"; . "$0"`,
	`a='eval "$a"; eval "$a"'; eval "$a"`,
	`a=x; while :; do a=$a$a; done; show ${a//x/$a}`,
	`set -- x; while :; do set -- "$@" "$@"; done; for a; do for b; do c+=("$@"); done; done`,
	`show {1..99999999} {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}`,
	`show /*/../*/../*/../*/../*/../*/../*/../*/../*/../*/../*/../*`,
	`printf '%999999999s' x; seq 2000000000`,
	`echo x > /tmp/a; while :; do sed -i 's/.*/&&&&&&&&/;p;p' /tmp/a; cat /tmp/a /tmp/a >> /tmp/a; done`,
	`mkdir /tmp/d; while :; do cp -r /tmp/d /tmp/d/$((i++)); cp -r /tmp/. /tmp/d; done`,
	`while :; do mkdir -p aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa; cd a*; done`,
	`seq 200 | awk '{ a = a a a a "x"; gsub(/x/, a, a); OFS = a; $1 = a; print a, a }'`,
	`f() { if app; then f; else f; fi; }; f`,
	"f() { echo " + strings.Repeat("${a:-", 900) + "$(f)" + strings.Repeat("}", 900) + "; }; f",
	"f() { echo $((" + strings.Repeat("!", 1900) + "$(f))); }; f",
	"f() { case $(date) in " + strings.Repeat("*a*) ;;", 5000) + " *) f;; esac; }; f",
	strings.Repeat("(", 200000),
	"echo $((" + strings.Repeat("-(", 14000),
	strings.Repeat("! ", 100000) + "true",
	strings.Repeat("app && ", 40000) + "true",
}

func TestWorkIsBounded(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	for _, script := range explosions {
		t.Run(script[:min(len(script), 40)], func(t *testing.T) {
			end := start{script: "touch /closed/a || exit 1\n" + script}.follow(t)
			if !strings.Contains(end.denials(), "certain write /closed/a") && len(end.Unknowns) == 0 {
				t.Error("the finding before it was lost, and nothing says so")
			}
		})
	}
}

func FuzzStart(f *testing.F) {
	for _, c := range languageCases {
		f.Add(c.script)
	}
	f.Add(`set -e; cd /open; cp -a /closed/. d; mv d e; ln -sf e f; find . \( -name a -o -type d \) -exec chown app {} +; tar cf a e`)
	f.Add(`su app -c 'install -d a'; sed -ni '1,/a/{s/b/c/p}' /open/conf; awk -F: '{print $1}' /etc/passwd | grep -c o > $(mktemp)`)
	f.Fuzz(func(t *testing.T, script string) {
		for _, record := range (start{script: script}).follow(t).Records {
			if record.Evidence.Source == "" || !text.Known(record.Path) {
				t.Errorf("recorded %+v", record)
			}
		}
	})
}

func BenchmarkStart(b *testing.B) {
	s := start{script: `set -e; log() { printf '%s\n' "$*" >&2; }; for i in $(seq 200); do v=${i%0}; [ -n "$v" ] && log "$v"; mkdir -p /tmp/$v; done`}
	for b.Loop() {
		s.follow(b)
	}
}

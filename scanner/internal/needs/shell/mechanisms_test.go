package shell

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
)

const writesClosed = "certain write /closed/a"

func TestListsFromFind(t *testing.T) {
	files := []rootfs.Entry{file("d/a.sql", 0o644, "a"), file("d/b.sh", 0o755, "b"), file("d/sub/c1.sql.gz", 0o600, "")}
	expect(t, []scriptCase{
		{`show $(find /d -type f -regex '.*\.\(sh\|sql\)')`, "/d/a.sql|/d/b.sh"},
		{`show $(find /d -regex '.*/c[0-9]+\.sql.*') $(find /d -regex sql)`, "/d/sub/c1.sql.gz"},
		{`show $(find /d -regextype posix-extended -iregex '.*\.(SH|gz)')`, "/d/b.sh|/d/sub/c1.sql.gz"},
		{`show $(find /d/ -type f -printf '%f:%P\n' | sort -r)`, "c1.sql.gz:sub/c1.sql.gz|b.sh:b.sh|a.sql:a.sql"},
		{`show $(find /d -type f -perm /111 -o -empty)`, "/d/b.sh|/d/sub/c1.sql.gz"},
		{`find /d -name '*.s??' -print0 | sort -z | xargs -0 -n1 show`, "/d/a.sql"},
		{`mapfile -d '' all < <(find /d -maxdepth 1 -type f -print0); show "${all[@]}"`, "/d/a.sql|/d/b.sh"},
	}, start{files: files}, followed.shown)
}

func TestUnknownSpoilsOnlyWhatDependsOnIt(t *testing.T) {
	const env = `set -e; export A=$(app) B=$(date) T_X=1 Z=$(app); `
	expect(t, []scriptCase{
		{env + `show $(env | grep -E '^(T|U)_')`, "T_X=1"},
		{env + `show $(env | sort | cut -d= -f1 | grep _X | tr A-Z a-z)`, "t_x"},
		{env + `show $(env | awk -F= '/^T_/ { print $2 }') $(compgen -e T_)`, "1|T_X"},
		{`{ app; echo; echo last; } | while read -r line; do show "$line"; done`, "?; last"},
	}, start{}, followed.shown)
	expect(t, []scriptCase{
		{env + `[ -z "$(env | grep ^U_)" ] || touch /closed/a`, ""},
		{env + `[ -z "$(env | grep U_)" ] || touch /closed/a`, "possible write /closed/a"},
		{`set -e; d=$(app); [ -d "$d/tables" ] || touch /closed/a`, writesClosed},
		{`set -e; d=$(app); [ -f "$d/conf" ] || touch /closed/a`, "possible write /closed/a"},
		{`set -e; d=$(app); mkdir "$d/tables"; [ -d "$d/tables" ] || touch /closed/a`, "possible write /closed/a"},
		{`set -e; d=$(app); app; [ -d "$d/tables" ] || touch /closed/a`, "possible write /closed/a"},
	}, start{}, followed.denials)
}

func TestUnknownPathsAreNoted(t *testing.T) {
	if notes := (start{script: `for f in $(find /closed -mtime 1); do cat "$f"; done`}).follow(t).Unknowns; len(notes) == 0 {
		t.Error("the start passes for understood")
	}
}

func TestTar(t *testing.T) {
	files := []rootfs.Entry{file("src/a", 0o644, "a"), file("src/sub/b", 0o644, "b"), file("src/sub/key", 0o600, "k")}
	const pack = `set -eo pipefail; tar -C /src --exclude key -cf - . | `
	expect(t, []scriptCase{
		{`tar -C /src --exclude ./a -cf /tmp/a .`, "certain read /src/sub/key"},
		{`tar -C /src --exclude 'su*' -cf /tmp/a .`, ""},
		{pack + `tar -C /open -xf -`, "certain own /open"},
		{pack + `tar -C /open -x --skip-old-files`, ""},
		{pack + `tar -C /open -x --no-overwrite-dir`, "possible own /open"},
		{`set -e; tar -C /src -c a | tar -C /open -x`, ""},
		{`mkdir /tmp/d; ` + pack + `tar -C /tmp/d -x; [ -f /tmp/d/sub/b -a ! -e /tmp/d/sub/key ] && touch /closed/a`, writesClosed},
		{`tar -xf /src/a -C /open`, "possible own /open"},
		{`touch /tmp/a; tar --format=ustar -cf /tmp/b /tmp/a`, "certain root"},
		{`touch /tmp/a; tar -H ustar --owner=0 -cf /tmp/b /tmp/a`, ""},
		{`tar -H ustar -cf /tmp/b /src/a`, ""},
	}, start{files: files}, followed.denials)
	files = append(files, file("var/lib/dpkg/status", 0o644, "Package: tar\nStatus: installed\nVersion: 1.34+dfsg-1\n"))
	expect(t, []scriptCase{{pack + `tar -C /open -x --no-overwrite-dir`, "certain own /open"}}, start{files: files}, followed.denials)
}

func TestActsOnOwnerOrName(t *testing.T) {
	expect(t, []scriptCase{
		{`touch -r /open/conf /open/shared`, "certain own /open/shared"},
		{`id -un | grep -qx app || exit 1; app`, "certain root"},
	}, start{}, followed.denials)
}

func TestTeeFailsOnlyWhenItsInputEnds(t *testing.T) {
	expect(t, []scriptCase{{`df | tee /closed/a`, writesClosed}, {`app | tee /closed/a`, "possible write /closed/a"}}, start{}, followed.denials)
}

func TestSkippedWork(t *testing.T) {
	const hook = `set -e; render() { [ -w /closed ] || return 0; echo > /closed/conf; }; render; `
	expect(t, []scriptCase{
		{hook + `app`, ""},
		{hook + `cat /closed/conf; app`, "possible write /closed"},
		{`if [ -w /closed ]; then echo > /closed/conf; fi; cat /closed/conf; app`, ""},
		{hook + `cat /closed/conf; app :80`, "certain listen; likely write /closed"},
	}, start{}, followed.denials)
}

func TestSkippedEdit(t *testing.T) {
	const edit = `may() { if [[ -f $1 && -w $1 ]]; then true; else false; fi; }; if may /closed/conf; then echo port=81 > /closed/conf; fi; `
	expect(t, []scriptCase{
		{edit + `cat /closed/conf; app`, "possible write /closed/conf"},
		{edit + `app`, ""},
	}, start{}, followed.denials)
}

func TestFileThatAConfigNames(t *testing.T) {
	files := []rootfs.Entry{file("etc/new", 0o644, "load /closed/cert"), file("etc/old", 0o644, "load /closed/conf")}
	expect(t, []scriptCase{
		{`openssl req -out /closed/cert 2>/dev/null; exec app -c /etc/new`, "likely write /closed/cert"},
		{`openssl req -out /closed/cert || true; exec app -c /etc/new`, "likely write /closed/cert"},
		{`if [ -w /closed ]; then openssl req -out /closed/cert; fi; exec app -c /etc/new`, "likely write /closed"},
		{`if [ -w /closed ]; then openssl req -out /closed/conf; fi; exec app -c /etc/old`, ""},
		{`openssl req -out /closed/conf || true; exec app -c /etc/old`, "tolerated write /closed/conf"},
		{`openssl req -out /closed/spare || true; exec app -c /etc/new`, "tolerated write /closed/spare"},
		{`openssl req -out /closed/cert || true; exec app -c /closed/cert`, "tolerated write /closed/cert"},
	}, start{files: files}, followed.denials)
}

func TestWhatBashKeeps(t *testing.T) {
	expect(t, []scriptCase{
		{`f() { show "$1"; }; export -f f; bash -c 'f a'; echo b | xargs bash -c 'f "$0"'`, "a; b"},
		{`f() { show f; }; g() { show g; }; export -f g; bash -c f; sh -c g; export -fn g; bash -c g`, ""},
		{`mkdir -p /tmp/d && cd "$_" && show "$PWD"`, "/tmp/d"},
		{`declare -l a=YES; declare -u b; b=no; f() { local a=X; show $a; }; f; show $a $b`, "X; yes|NO"},
		{`declare -i n=1; n+=2; show $n; n=n*2; show $n`, "3; ?"},
		{`[ -n "$SHELL" ] && [ -n "$HOSTTYPE" ] && show set`, "set"},
		{`show $(echo A_B | sed 's/_\(.\)/\L-\1/') $(echo ab | sed 's/.*/\U&/') $(echo ab | sed 's/./\u&/')`, "A-b|AB|?"},
	}, start{}, followed.shown)
}

func TestSavedSeparators(t *testing.T) {
	expect(t, []scriptCase{
		{`old=$IFS; IFS=,; IFS=$old; v='a b'; show $v`, "a|b"},
		{`set -u; old=$IFS; IFS=,; IFS=$old; v='a b'; show $v`, "a|b"},
		{`IFS=, sh -c 'v="a,b c"; show $v'`, "a,b|c"},
	}, start{}, followed.shown)
}

func TestConfigThatWasNeverWritten(t *testing.T) {
	files := []rootfs.Entry{dir("etc/d", 0o755), file("etc/main", 0o644, "include /etc/d/*.conf;\n# include /etc/e/*;\n"), dir("etc/e", 0o755)}
	expect(t, []scriptCase{
		{`echo > /etc/d/a.conf; exec app -c /etc/main`, "likely write /etc/d/a.conf"},
		{`f() { [ -w /etc/d ] || return 0; echo > /etc/d/a.conf; }; f; exec app -c /etc/main`, "possible write /etc/d"},
		{`echo > /etc/d/a.txt; exec app -c /etc/main`, "possible write /etc/d/a.txt"},
		{`echo > /etc/e/a.conf; exec app -c /etc/main`, "possible write /etc/e/a.conf"},
	}, start{files: files}, followed.denials)
}

func TestNamesTheVariableAndNotTheSwitch(t *testing.T) {
	for _, test := range []string{`[ -z "$WORD" ] && [ "$AUTH" != none ]`, `[[ $AUTH != none && -z $WORD ]]`} {
		notes := (start{script: "if " + test + "; then exit 1; fi; app"}).follow(t).Unknowns
		if len(notes) != 1 || !strings.Contains(notes[0], "unless WORD is set") {
			t.Errorf("%s gives %q", test, notes)
		}
	}
}

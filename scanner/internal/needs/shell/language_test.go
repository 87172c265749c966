package shell

import (
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

// languageCases use nothing of the image, so a real bash shows the same.
var languageCases = []scriptCase{
	{`a="x  y"; show $a "$a" '$a' \$a "" $none`, `x|y|x  y|$a|$a|`},
	{`set -- a "b c"; show "$@" $# "$*" "x$@y" ${1+"$@"}`, `a|b c|2|a b c|xa|b cy|a|b c`},
	{`set --; show "$@" "${1:-d}" ${1+"$@"}`, `d`},
	{`p=/a/b.tar.gz; show ${p##*/} ${p%.*} ${p%%.*} ${p#*/} ${p/a/x} ${p//a/x} ${p:1:3} ${p: -2} ${#p} ${p^^} ${p/#\/a/z}`,
		`b.tar.gz|/a/b.tar|/a/b|a/b.tar.gz|/x/b.tar.gz|/x/b.txr.gz|a/b|gz|11|/A/B.TAR.GZ|z/b.tar.gz`},
	{`: ${a:=1}; b=; n=a; show $a ${b-x} ${b:-y} ${a:+z} ${!n} ${!none2*}`, `1|y|z|1`},
	{`a=1; b=${a:-$(show never)}; show $b`, `1`},
	{`a=(x "y z"); a+=(w); a[1]=v; show "${a[@]}" ${#a[@]} "${a[-1]}" "${a[@]:1}" ${!a[@]}`, `x|v|w|3|w|v|w|0|1|2`},
	{`declare -A m=([k]=v); m[l]=w; show ${m[k]} ${m[l]} ${#m[@]}`, `v|w|2`},
	{`IFS=:; p=a::b; show $p`, `a||b`},
	{`show {a,b}/{1..2} $'a\tb' $((2*(3+4)))`, "a/1|a/2|b/1|b/2|a\tb|14"},
	{`i=0; while ((i < 3)); do ((i++)); done; for ((j=0; j<2; j++)); do s+=$j; done; show $i $s`, `3|01`},
	{`f() { local a=2; g; return 3; }; g() { show $a; }; a=1; f; show $a $?`, `2; 1|3`},
	{`f() { local -n r=$1; r=5; }; f a; show $a`, `5`},
	{`a=1; (a=2); echo | a=3; b=$(a=4; echo $a); show $a $b`, `1|4`},
	{`f() { show $a; }; a=1 f; show x$a`, `1; x`},
	{`for i in 1 2 3; do for j in a b; do [ $i = 1 ] && continue 2; [ $i = 3 ] && break 2; show $i$j; done; done`, `2a; 2b`},
	{`case ab in a) show 1;; a*|c) show 2;& x) show 3;; *) show 4;; esac`, `2; 3`},
	{`set -- -ab -c v rest; while getopts abc: o; do show $o$OPTARG; done; shift $((OPTIND-1)); show "$@"`, `a; b; cv; rest`},
	{`v=a; eval "$v=\"1 2\""; eval 'show "$a"'`, `1 2`},
	{`printf 'a b c\nd\n' | while read -r x y; do show "$x" "$y"; done`, `a|b c; d|`},
	{`while IFS== read k v; do show $k $v; done < <(echo a=b=c); read -ra l <<< "1 2"; show ${l[1]}`, `a|b=c; 2`},
	{"a=1; show \"$(cat <<E\n$a \\$a\nE\n)\" \"$(cat <<-'E'\n\t$a\n\tE\n)\"", `1 $a|$a`},
	{`[[ v1.2 =~ ^v([0-9]+)\. && b > a && ! x == y* ]] && show ${BASH_REMATCH[1]}`, `1`},
	{`[[ ! -n a && -z a ]] || show 1; [[ -z a && a || a ]] && show 2; [[ ! a || a ]] && show 3; [[ a || a && -z a ]] && show 4; [[ ! (a && -z a) ]] && show 5`,
		`1; 2; 3; 4; 5`},
	{`[ a = a -a \( 1 -gt 2 -o ! -z x \) ] && [ ! ] && [ -n ] && show yes; [ 1 -eq x ] || show $?`, `yes; 2`},
	{`printf -v a '%s-%03d,' x 1 y 2; show $a`, `x-001,y-002,`},
	{`show $(dirname /a/b/) $(basename /a/b.sh .sh) $(dirname a) $(expr ab/c : '\(.*\)/') $(seq 2)`, `/a|b|.|ab|1|2`},
	{`export A=1; B=2; show "$(echo '$A ${B} $C' | envsubst)" "$(echo '$A $C' | envsubst '$A')"`, `1  |1 $C`},
	{`show $(echo a:b | cut -d: -f2 | tr a-z A-Z) $(printf '2\n10\n' | sort -V | tail -n1) $(echo a b | xargs -I{} echo x{})`, `B|10|xa|b`},
	{`false | true; show $?; set -o pipefail; false | true; show $?; ! true; show $?`, `0; 1; 1`},
	{`(exit 3); show $?; (set -e; false; show never); sh -c 'show $0 $1' a b`, `3; a|b`},
}

func TestLanguage(t *testing.T) { expect(t, languageCases, start{}, followed.shown) }

func TestAnswersComeFromTheImage(t *testing.T) {
	expect(t, []scriptCase{
		{`show $(id -u) $(id -g) $(whoami) $EUID $(id -u app) ~app`, `1000680000|0|1000680000|1000680000|1500|/home/app`},
		{`show $(getent passwd app | cut -d: -f6) $(stat -c %U:%a /open) $(readlink -f /bin/sh) $(command -v app)`, `/home/app|root:775|/usr/bin/dash|/usr/bin/app`},
		{`cd /open; show * /c*/s* /none/* "$PWD" $(dirname "$0")`, `conf|shared|/closed/shared|/none/*|/open|/`},
		{`show $(find /open /closed -type f ! -name 'p*' -name '*e*' | sort)`, `/closed/shared|/open/shared`},
		{`[ -w /open -a ! -w /closed -a ! -r /closed/private -a ! -e /root/notes -a -L /bin -a -x /bin/app ] && show yes`, `yes`},
		{`mkdir /open/d; [ -O /open/d ] && rmdir /open/d; [ -e /open/d ] || show gone`, `gone`},
		{"#!/bin/sh\nshow x$EUID {a,b}; [[ a ]] || show dash", `x|{a,b}; dash`},
	}, start{}, followed.shown)
}

func TestUnknownValuesStayUnknown(t *testing.T) {
	expect(t, []scriptCase{
		{`a=$(app); show "/x/$a" ${a:-d} ${#a} $((a+1)) ${a%/*}`, `/x/?|?|?|?|?`},
		{`a=1 b="-x -y" c=same; if app; then a=2; b="$b -z"; c=same; fi; show $a $b $c`, `?|-x|-y|?|same`},
		{`f() { app && return 0; return 1; }; f; show $?`, `?`},
		{`a=1; f() { if app; then a=2; return; fi; }; f; show $a`, `?`},
		{`a=1; if app; then a=2; exit 1; fi; show $a`, `1`},
		{`a=/x$(app); [ "$a" = /y ] || [ -z "$a" ] || show differs`, `differs`},
		{`for f in $(app); do show $f; done; while app; do show once; done`, `?; once`},
		{`if app; then set -- nice show a; else set -- show a; fi; exec "$@"`, `a`},
		{`app --out /open/made; [ -f /open/made ]; show $?`, `?`},
	}, start{}, followed.shown)
	expect(t, []scriptCase{{`a=1; unset b; show $a ${b:-2} ${c:-3}`, `1|2|?`}}, start{pod: report.Pod{MoreEnv: true}}, followed.shown)
}

func TestGeneratedFilesGetTheirContent(t *testing.T) {
	expect(t, []scriptCase{
		{`sed -i 's/80/8080/' /open/conf`, "port 8080\n"},
		{`rm /open/conf; P=81; cat > /open/conf <<< "port $P"; echo "pid $(app)" >> /open/conf`, "port 81\npid " + unknown + "\n"},
		{`rm /open/conf; { echo a; echo b >&2; echo c; } | tee /open/conf`, "a\nc\n"},
		{`cp /closed/shared /tmp/a; echo two >> /tmp/a; mv /tmp/a /open/conf`, "one\ntwo\n"},
		{`ln -sf shared /open/conf`, "one\n"},
		{`if app; then sed -i 's/80/8080/' /open/conf; fi`, "port " + unknown + "\n"},
		{`sed -i 'N;h' /open/conf`, unknown},
		{`sed -i 's/80/8080/' /closed/conf; cp -f /closed/conf /open`, "port 80\n"},
	}, start{}, func(f followed) string {
		content, _ := f.run.ReadFile("/open/conf")
		return content
	})
}

package shell

import (
	"strings"
	"testing"
)

func TestEditorsWrite(t *testing.T) {
	const conf = "certain write /closed/conf"
	expect(t, []scriptCase{
		{`perl -pi -e 's/80/8080/' /closed/conf`, "possible replace /closed/conf"},
		{`perl tool.pl -i /closed/conf`, ""},
		{`yq -i '.a=1' /closed/conf`, conf},
		{`yq -i '.a=1' /open/conf; yq .a /closed/conf`, ""},
		{`jq .a=1 /closed/conf > /tmp/t && mv /tmp/t /closed/conf || exit 1`, "certain replace /closed/conf"},
		{`set -e; jq .a=1 /closed/conf > /tmp/t && mv /tmp/t /closed/conf; app`, "certain replace /closed/conf"},
		{`set -e; jq -e .a /closed/conf && touch /closed/a; app`, "possible write /closed/a"},
		{`crudini --set /closed/conf a b c`, conf},
		{`xmlstarlet ed -L -u a -v b /closed/conf`, conf},
		{`dos2unix /closed/conf`, "certain replace /closed/conf"},
		{`echo | sponge /closed/conf`, conf},
		{`gomplate -f /a -o /closed/conf`, conf},
		{`dockerize -wait tcp://db:80 -template /a:/closed/conf touch /closed/a`, conf + "; certain write /closed/a"},
		{`curl -sSLo /closed/conf http://a`, conf},
		{`curl -H 'Host: a' -o - http://a`, ""},
		{`wget -nv -P /closed http://a`, "certain write /closed"},
		{`wget -qO- http://a; wget --spider http://a`, ""},
		{`awk 'BEGIN { print "a" > "/closed/conf" }'`, conf},
		{`awk -v to=/closed/conf '{ print $1 >> to }' /open/conf`, conf},
		{`awk '$1 > "/closed/conf" { print ($2 > "/a") } /x/ { print > "/closed/conf" }' /open/conf`, ""},
	}, start{}, followed.denials)
}

func TestEditedFilesAreUnknown(t *testing.T) {
	for edit := range strings.SplitSeq(`perl -i.bak -pe s/a/b/ FILE; yq -i .a=1 FILE; j2 -o FILE a.j2; dockerize -template=/a:FILE`, "; ") {
		script := strings.ReplaceAll(edit+`; show "$(cat FILE)"`, "FILE", "/open/shared")
		expect(t, []scriptCase{{script, "?"}}, start{}, followed.shown)
	}
}

func TestQuestionsTakeNoRoot(t *testing.T) {
	expect(t, []scriptCase{
		{`set -e; mount -t nfs; apt-get install -s a; passwd -S; su --version; sudo -V; chroot --help; cp -u /closed/conf /open/conf`, ""},
		{`mount -t nfs a:/ /open`, "certain root"},
		{`sudo app --version`, "certain root"},
	}, start{}, followed.denials)
}

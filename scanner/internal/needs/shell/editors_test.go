package shell

import "testing"

func TestEditorsWrite(t *testing.T) {
	const conf = "certain write /closed/conf"
	expect(t, []scriptCase{
		{`jq .a=1 /closed/conf > /tmp/t && mv /tmp/t /closed/conf || exit 1`, "certain replace /closed/conf"},
		{`set -e; jq .a=1 /closed/conf > /tmp/t && mv /tmp/t /closed/conf; app`, "certain replace /closed/conf"},
		{`set -e; jq -e .a /closed/conf && touch /closed/a; app`, "possible write /closed/a"},
		{`dos2unix /closed/conf`, "certain replace /closed/conf"},
		{`curl -sSLo /closed/conf http://a`, conf},
		{`curl -H 'Host: a' -o - http://a`, ""},
		{`wget -nv -P /closed http://a`, "certain write /closed"},
		{`wget -qO- http://a; wget --spider http://a`, ""},
		{`awk 'BEGIN { print "a" > "/closed/conf" }'`, conf},
		{`awk -v to=/closed/conf '{ print $1 >> to }' /open/conf`, conf},
		{`awk '$1 > "/closed/conf" { print ($2 > "/a") } /x/ { print > "/closed/conf" }' /open/conf`, ""},
	}, start{}, followed.denials)
}

func TestQuestionsTakeNoRoot(t *testing.T) {
	expect(t, []scriptCase{
		{`set -e; mount -t nfs; apt-get install -s a; passwd -S; su --version; sudo -V; chroot --help; cp -u /closed/conf /open/conf`, ""},
		{`mount -t nfs a:/ /open`, "certain root"},
		{`sudo app --version`, "certain root"},
	}, start{}, followed.denials)
}

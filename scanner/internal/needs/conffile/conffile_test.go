package conffile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var samples = []struct {
	name   string
	syntax Syntax
	text   string
	want   []string
}{
	{"nginx", Nginx, `# listen 1;
pid /run/nginx.pid; # trailing
http {
  log_format main '$a; {' "b#";
  server { listen
     80; root /srv/${site}/www;
    if ($a ~ "x") { return 404; }
    location ~ \.php$ {
} } }
user a#b`, []string{
		`2 pid ["/run/nginx.pid"]`, `4 http/log_format ["main" "$a; {" "b#"]`, `5 http/server/listen ["80"]`,
		`6 http/server/root ["/srv/${site}/www"]`, `7 http/server/if/return ["404"]`,
		`8 http/server/location ["~" "\\.php$"]`, `10 user ["a#b"]`,
	}},
	{"lines", Lines, `# ends in \
Listen 80
<IfModule ssl_module>
	Listen \
	  443 https # secure
</IfModule>
save ""
dir "/a b"`, []string{`2 Listen ["80"]`, `4 IfModule/Listen ["443" "https"]`, `7 save [""]`, `8 dir ["/a b"]`}},
	{"caddy", Caddy, `{
	http_port 8080
}
(logging) {
	log
}
import sites/*
a.example,
:81, :82 {
	log {
		output file /var/log/a.log
	}
}
:83 {
}`, []string{
		`2 options/http_port ["8080"]`, `5 snippet/log []`, `7 import ["sites/*"]`,
		`11 site/log/output ["file" "/var/log/a.log"]`, `14 site [":83"]`,
	}},
	{"caddy without braces", Caddy, "localhost\nroot /srv\n", []string{`2 site/root ["/srv"]`}},
	{"ini", INI, `top 1
; off = 1
[program:web]
command="/a b" --x ; why
environment=A="1",
   B="2"
dir = '/a #b' # why
listen: :80
[safe]
	empty =
	directory = /srv
!includedir /etc/d/
skip-networking`, []string{
		`1 top ["1"]`, `4 program:web/command ["\"/a b\" --x"]`, `5 program:web/environment ["A=\"1\", B=\"2\""]`,
		`7 program:web/dir ["/a #b"]`, `8 program:web/listen [":80"]`, `10 safe/empty [""]`, `11 safe/directory ["/srv"]`,
		`12 safe/!includedir ["/etc/d/"]`, `13 safe/skip-networking [""]`,
	}},
	{"yaml", YAML, `path.data:
  - /a
  - /b
base: &base {port: 80}
web:
  <<: *base
  file:`, []string{`2 path/data ["/a"]`, `3 path/data ["/b"]`, `4 base/port ["80"]`, `4 web/port ["80"]`, `7 web/file []`}},
	{"json", YAML, "{\n\t\"scripts\": {\"start\": \"next start\"}\n}", []string{`2 scripts/start ["next start"]`}},
	{"xml", XML, `<?xml version="1.0" encoding="ISO-8859-1"?>
<Server>
  <!-- <Connector port="1"/> -->
  <Connector port="80"/>
  <dir> /a </dir>
</Server>`, []string{`4 Server/Connector/port ["80"]`, `5 Server/dir ["/a"]`}},
}

func leaves(nodes []*Node, prefix string) []string {
	var found []string
	for _, n := range nodes {
		if len(n.Children) == 0 {
			found = append(found, fmt.Sprintf("%d %s %q", n.Line, prefix+n.Key, n.Words))
		}
		found = append(found, leaves(n.Children, prefix+n.Key+"/")...)
	}
	return found
}

func TestParse(t *testing.T) {
	for _, sample := range samples {
		forms := map[string]string{"clean": sample.text, "windows": "\uFEFF" + strings.ReplaceAll(sample.text, "\n", "\r\n")}
		for form, text := range forms {
			t.Run(sample.name+"/"+form, func(t *testing.T) {
				nodes, err := Parse(sample.syntax, text)
				if got := leaves(nodes, ""); err != nil || !slices.Equal(got, sample.want) {
					t.Errorf("error %v, got\n%s\nwant\n%s", err, strings.Join(got, "\n"), strings.Join(sample.want, "\n"))
				}
			})
		}
	}
}

func TestNodesQuoteTheirLine(t *testing.T) {
	nodes, err := Parse(Caddy, "\n  a.example, :81 {\n}")
	if err != nil || nodes[0].Text != "a.example, :81 {" || !slices.Equal(nodes[0].Words, []string{"a.example", ":81"}) {
		t.Errorf("got %+v, %v", nodes[0], err)
	}
}

func TestHostileFilesAreRefused(t *testing.T) {
	bomb := "a0: &a0 [[]]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for _, c := range []struct {
		syntax Syntax
		text   string
	}{
		{Nginx, strings.Repeat("a {", 1000)},
		{Lines, strings.Repeat("<a>\n", 1000)},
		{XML, strings.Repeat("<a>", 1000)},
		{YAML, bomb},
		{YAML, "a: &a [*a]"},
		{"toml", ""},
	} {
		if _, err := Parse(c.syntax, c.text); err == nil {
			t.Errorf("%s %.20q: no error", c.syntax, c.text)
		}
	}
}

func fuzzSyntax(f *testing.F, syntax Syntax) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		nodes, _ := Parse(syntax, text)
		for depth := 0; len(nodes) > 0; depth++ {
			var below []*Node
			for _, n := range nodes {
				if depth > maxDepth || n.Line < 1 || strings.Contains(n.Text, "\n") {
					t.Fatalf("at depth %d: %+v", depth, n)
				}
				below = append(below, n.Children...)
			}
			nodes = below
		}
	})
}

func FuzzNginx(f *testing.F) { fuzzSyntax(f, Nginx) }
func FuzzLines(f *testing.F) { fuzzSyntax(f, Lines) }
func FuzzCaddy(f *testing.F) { fuzzSyntax(f, Caddy) }
func FuzzINI(f *testing.F)   { fuzzSyntax(f, INI) }
func FuzzYAML(f *testing.F)  { fuzzSyntax(f, YAML) }
func FuzzXML(f *testing.F)   { fuzzSyntax(f, XML) }

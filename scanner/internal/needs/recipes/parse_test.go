package recipes

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

var addresses = map[string]address{
	"80": {port: 80}, "*:80": {port: 80}, "[::]:80": {port: 80}, ":53/udp": {port: 53}, "quic4@:443": {port: 443},
	":80-89": {port: 80}, "http://+:81/app": {port: 81}, "tcp://0.0.0.0:82?backlog=1": {port: 82}, "https://*": {port: 443},
	"localhost": {port: 7}, "127.0.0.1": {port: 7}, "[::1]": {port: 7}, startup.Unknown + ":83": {port: 83},
	"/run/a.sock": {socket: "/run/a.sock"}, "unix:/a": {socket: "/a"}, "unix:///a?umask=0": {socket: "/a"},
	"unix@/a": {socket: "/a"}, "unix//a": {socket: "/a"}, "unix:app.sock": {socket: "app.sock"},
	"unix:@abstract": {}, "fd@3": {}, "fd://3": {}, "99999": {}, ":" + startup.Unknown: {}, "${PORT}": {}, "8" + startup.Unknown: {},
}

func TestParseAddress(t *testing.T) {
	for text, want := range addresses {
		if got := parseAddress(text, "7"); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

var someFlags = flagTable{valued: []string{"-c", "-conf", "--data-dir", "--save"}, switches: []string{"-n"}}

func TestParseFlags(t *testing.T) {
	for line, want := range map[string][]flag{
		"-c a -cb -c=c -nc d":        {{"-c", "a"}, {"-c", "b"}, {"-c", "c"}, {"-n", ""}, {"-c", "d"}},
		"-conf a -xc b":              {{"-conf", "a"}, {"-xc", ""}},
		"--Data_Dir a --data-dir=b":  {{"--Data_Dir", "a"}, {"--data-dir", "b"}},
		"--save --other=x -- --save": {{"--save", ""}, {"--other", "x"}},
	} {
		if got := someFlags.parse([]string{"-cp", "x"}, strings.Fields(line)).flags; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

func FuzzRecipe(f *testing.F) {
	files, _ := fs.Glob(builtinFiles, "builtin/*")
	for _, name := range files {
		content, _ := builtinFiles.ReadFile(name)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := decodeFile("own.yaml", content); err != nil && !strings.HasPrefix(err.Error(), "own.yaml:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func FuzzTemplate(f *testing.F) {
	f.Add("$(dir* $(conf a|b c))/x")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseTemplate(text); err != nil && !strings.Contains(text, "$(") {
			t.Errorf("plain text was refused: %v", err)
		}
	})
}

func FuzzAddress(f *testing.F) {
	for text := range addresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if a := parseAddress(text, ""); a.port < 0 || a.port > 65535 || a.port != 0 && a.socket != "" {
			t.Errorf("got %+v", a)
		}
	})
}

func FuzzArguments(f *testing.F) {
	f.Add("-nc,a b,--save,,it's,#")
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, ",")
		someFlags.parse(words, words)
		if back := conffile.Words(quoteWords(words)); !slices.Equal(back, words) {
			t.Errorf("%q came back as %q", words, back)
		}
	})
}

func FuzzBuildSettings(f *testing.F) {
	f.Add("\x00configure arguments: --prefix=/usr --with-cc-opt='-g'\x00 -D HTTPD_ROOT=\"/etc\"\n\x00")
	f.Fuzz(func(t *testing.T, binary string) {
		for _, setting := range strings.Fields(BuildSettings(strings.NewReader(binary))) {
			if !strings.Contains(binary, setting) {
				t.Errorf("%q is not in the binary", setting)
			}
		}
	})
}

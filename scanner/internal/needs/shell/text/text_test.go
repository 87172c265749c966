package text

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const sample = "# note\nport = 80\nuser app\n[b]\nport = 81\n"

// filterCases hold a command, split at tabs, and what it prints for sample.
var filterCases = []struct{ command, want string }{
	{"sed\ts/8/80/;/^#/d;3,$d", "port = 800\n"},
	{"sed\t-n\ts/^port *= *\\([0-9]\\+\\)$/<\\1&>/p", "<80port = 80>\n<81port = 81>\n"},
	{"sed\t-nE\t-e\t/\\[b\\]/,${s|(port) =|\\1|p}", "port 81\n"},
	{"sed\t-n\t0,/port/{/port/p}", "port = 80\n"},
	{"sed\t-e\t1i first\t-e\t1a\\second\t-e\t2c other\t-e\t3q", "first\n# note\nsecond\nother\nuser app\n"},
	{"sed\t/user/!d;s/[[:space:]]/\\n/", "user\napp\n"},
	{"grep\t-v\t-e\t^#\t-e\tport", "user app\n[b]\n"},
	{"grep\t-oE\t[0-9]+", "80\n81\n"},
	{"grep\t-cF\t[b]", "1\n"},
	{"grep\t-iwm1\tPORT", "port = 80\n"},
	{"awk\t$1 == \"port\" { print $3, NR; exit }", "80 2\n"},
	{"awk\t-F=\t/^port/ {print \"p\" $NF}", "p 80\np 81\n"},
	{"awk\t-v\tk=user\t$1 == k { $1 = \"\"; gsub(/ /, \"\"); print }", "app\n"},
	{"awk\t-F *= *\t/^\\[/ { in_b = 1; next } in_b && $1 ~ /^po/ { v = $2 } END { print v }", "81\n"},
	{"awk\tBEGIN { FS = \"=\" } NF > 1 { if ($2 > 80) print \"high\"; else print toupper($1) }", "PORT \nhigh\n"},
	{"awk\t!/^[#p]/", "user app\n[b]\n"},
	{"cut\t-s\t-d\t \t-f\t1,3-", "#\nport 80\nuser\nport 81\n"},
	{"cut\t-c-2", "# \npo\nus\n[b\npo\n"},
	{"tr\t-d\t[:space:]a-z", "#=80[]=81"},
	{"head\t-1", "# note\n"},
	{"tail\t-n\t+5", "port = 81\n"},
	{"wc\t-l", "5\n"},
}

func apply(command, input string) (string, Truth) {
	args := strings.Split(command, "\t")
	return Filters[args[0]](args[1:]).Apply(input)
}

func TestFilters(t *testing.T) {
	for _, c := range filterCases {
		if got, ok := apply(c.command, sample); got != c.want || ok != Yes {
			t.Errorf("%q gives %q, %v; want %q", c.command, got, ok, c.want)
		}
	}
}

func TestWhatIsNotUnderstoodIsUnknown(t *testing.T) {
	for _, command := range []string{"sed\tN;D", "sed\ts/a/b/2", "sed\ts/\\(a\\)\\1//", "awk\t{ n++ } END { print n }", "awk\t{ print substr($1, 2) }", "awk\t{ print $1 + 1 }", "awk\t{ print > \"f\" }", "grep\t-A1\ta", "sort\t-k2"} {
		if got, _ := apply(command, sample); got != startup.Unknown {
			t.Errorf("%q gives %q", command, got)
		}
	}
}

func TestGrepOnPartlyKnownText(t *testing.T) {
	for input, want := range map[string]Truth{"a\n": No, "a\n" + startup.Unknown: Maybe, "port " + startup.Unknown: Yes} {
		if _, got := apply("grep\t-q\tport", input); got != want {
			t.Errorf("%q gives %v, want %v", input, got, want)
		}
	}
}

func TestEitherKeepsWholeWords(t *testing.T) {
	for _, c := range [][3]string{{"/a/b", "/a/c", "?"}, {"-a -c", "-a -b -c", "-a ? -c"}, {"x 1\ny\n", "x 2\ny\n", "x ?\ny\n"}, {"x\n", "x\ny\n", "x\n?\n"}} {
		if got := strings.ReplaceAll(Either(c[0], c[1]), startup.Unknown, "?"); got != c[2] {
			t.Errorf("%q or %q gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func FuzzFilters(f *testing.F) {
	for _, c := range filterCases {
		f.Add(c.command, sample)
	}
	f.Fuzz(func(t *testing.T, command, input string) {
		if name, _, _ := strings.Cut(command, "\t"); Filters[name] != nil {
			if out, _ := apply(command, input); len(out) > MaxSize+4*len(input) {
				t.Errorf("%q printed %d bytes", command, len(out))
			}
		}
	})
}

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

func TestDescribeBuild(t *testing.T) {
	fromClone := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc123"}, {Key: "vcs.modified", Value: "true"}}
	const pseudo = "v0.0.0-20260102030405-0123456789ab"
	for _, c := range []struct {
		version, commit, module string
		settings                []debug.BuildSetting
		want                    build
	}{
		{"v1.2.0", "def456", "(devel)", nil, build{"v1.2.0", "def456", false}},
		{"", "", "v1.2.0+dirty", fromClone, build{"v1.2.0+dirty", "abc123", true}},
		{"", "", pseudo, nil, build{pseudo, "0123456789ab", false}},
		{"", "", "(devel)", nil, build{"devel", "unknown", false}},
	} {
		if got := describeBuild(c.version, c.commit, &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}); got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}

func TestParseEnvFile(t *testing.T) {
	t.Setenv("FROM_SHELL", "here")
	got, err := parseEnvFile("# c\r\nA=1\r\n\r\n export B = \"two words\" # why\nC=x=y#z # why\nD= # none\nFROM_SHELL\nNOT_IN_SHELL\nE='a' 'b' c")
	var want []report.EnvVar
	for _, pair := range [][2]string{{"A", "1"}, {"B", "two words"}, {"C", "x=y#z"}, {"D", ""}, {"FROM_SHELL", "here"}, {"E", "'a' 'b' c"}} {
		want = append(want, report.EnvVar{Name: pair[0], Value: pair[1], Private: true})
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzParseEnvFile(f *testing.F) {
	f.Add("A=1\nexport B='2'\nC")
	f.Fuzz(func(t *testing.T, text string) {
		env, _ := parseEnvFile(text)
		for _, variable := range env {
			if !variable.Private || variable.Name == "" || strings.ContainsAny(variable.Name, "= \r\n") {
				t.Errorf("got %+v", variable)
			}
		}
	})
}

func TestInterruptKeepsTheOldReport(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report.json")
	if err := os.WriteFile(file, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silentTerminal, _ := io.Pipe()
	for _, source := range []string{startScript("true").Layout(t), "--images-from=-"} {
		var stdout, stderr bytes.Buffer
		code := Run(ctx, []string{"scan", source, "--no-cache", "-o", file}, silentTerminal, &stdout, &stderr)
		if content, _ := os.ReadFile(file); code != 2 || stdout.Len() > 0 || stderr.String() != "uidready: interrupted\n" || string(content) != "old" {
			t.Errorf("%s: exit %d, %q, %q, file %q", source, code, &stdout, &stderr, content)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestALostReportDoesNotPass(t *testing.T) {
	var stderr bytes.Buffer
	code := Run(t.Context(), []string{"scan", startScript("true").Layout(t), "--no-cache"}, nil, fullDisk{}, &stderr)
	if code != 2 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("exit %d, %q", code, &stderr)
	}
}

func TestNoFieldOfVersion1IsLost(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1/report.json")
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(new(report.Report)); err != nil {
		t.Errorf("a field was renamed or removed: %v", err)
	}
}

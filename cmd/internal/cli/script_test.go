package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/uidready/uidready/testimages"
)

// startScript is an image whose only need is its script's.
func startScript(script string, entries ...testimages.Entry) testimages.Image {
	entries = append(entries, testimages.Dir("/app", 0o755), testimages.File("/app/run.sh", 0o755, "#!/bin/sh\nset -e\n"+script+"\n"))
	base := testimages.Base()
	base.Entries = append(base.Entries, testimages.Dir("/srv/data", 0o755))
	return testimages.Image{
		User: "1001", Env: []string{"HOME=/tmp"}, Cmd: []string{"/app/run.sh"},
		Layers: []testimages.Layer{base, testimages.Step("COPY app /app", entries...)},
	}
}

// scriptImages are what the scripts' "image" command stores.
func scriptImages() map[string]testimages.Image {
	risky := startScript("true")
	risky.User = "app"
	const hostile = "/srv/=1+1\x1b[2J<img src=x>"
	return map[string]testimages.Image{
		"ready":   startScript("date > /tmp/started"),
		"risky":   risky,
		"broken":  startScript("date > /srv/data/started"),
		"worse":   startScript("date > /srv/data/started\ndate > /opt/started"),
		"by-env":  startScript(`date > "${STATE:-/srv/data}/started"`),
		"opaque":  startScript("exec /app/server", testimages.Program("/app/server")),
		"hostile": startScript("date > '"+hostile+"/f'", testimages.Dir(hostile, 0o755)),
	}
}

func TestScripts(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	frozen, _ := filepath.Abs("testdata/v1")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			host, stop := testimages.ServeRegistry()
			env.Defer(stop)
			env.Setenv("REGISTRY", host)
			env.Setenv("UIDREADY_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("V1", frozen)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exitsCommand,
			"image": imageCommand,
			// conforms FILE holds a JSON report to the published schema.
			"conforms": func(ts *testscript.TestScript, _ bool, args []string) {
				document, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
				ts.Check(err)
				ts.Check(schema.Validate(document))
			},
		},
	})
}

// exitsCommand is "exits CODE ARG...": it runs uidready and requires that exit code.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec("uidready", args[1:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// imageCommand is "image NAME DESTINATION...": it stores one of scriptImages as oci:DIR:TAG or in a registry.
func imageCommand(ts *testscript.TestScript, _ bool, args []string) {
	image, known := scriptImages()[args[0]]
	if !known {
		ts.Fatalf("no image %q", args[0])
	}
	for _, destination := range args[1:] {
		if layout, isLayout := strings.CutPrefix(destination, "oci:"); isLayout {
			dir, tag, _ := strings.Cut(layout, ":")
			ts.Check(image.WriteLayout(ts.MkAbs(dir), tag))
		} else {
			ts.Check(image.WriteRegistry(destination))
		}
	}
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"uidready": func() {
		os.Exit(Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

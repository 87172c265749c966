package recipes_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/appcode"
	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/recipes"
	"github.com/uidready/uidready/scanner/internal/needs/shell"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

// caseFile is a file of testdata. docs/recipes.md describes it.
type caseFile struct {
	Files map[string]string
	Cases []recipeCase
}

type recipeCase struct {
	Name, Run, Dir string
	Env            []string
	Files          map[string]string
	// Root runs the pod as root, with a runtime's default capabilities.
	Root bool
	// Denied is every need that is refused, but for the tolerated ones.
	Denied []string
}

// languages are the commands whose code a case may give, to reach the recipe of a library.
var languages = map[string]appcode.Language{"python3 -c": appcode.Python, "node -e": appcode.JavaScript}

func TestBuiltinRecipes(t *testing.T) {
	set, err := recipes.Load()
	if err != nil {
		t.Fatal(err)
	}
	untried, total, ran := set.Names(), 0, 0
	files, _ := filepath.Glob("testdata/*.yaml")
	for _, name := range files {
		file := readCases(t, name)
		total += len(file.Cases)
		for _, c := range file.Cases {
			t.Run(strings.TrimSuffix(filepath.Base(name), ".yaml")+"/"+c.Name, func(t *testing.T) {
				ran++
				result, matched := c.follow(t, set, file.Files)
				untried = slices.DeleteFunc(untried, func(name string) bool { return slices.Contains(matched, name) })
				c.check(t, result)
			})
		}
	}
	if ran == total && len(untried) > 0 {
		t.Errorf("no case in testdata reaches the recipes %v", untried)
	}
}

func readCases(t *testing.T, name string) (file caseFile) {
	content, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer content.Close()
	decoder := yaml.NewDecoder(content)
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return file
}

// follow starts the case's command with the recipes alone, so that no general sign can cover for them.
func (c recipeCase) follow(t *testing.T, set *recipes.Set, shared map[string]string) (result startup.Result, matched []string) {
	t.Helper()
	container := c.container(t, shared)
	run := startup.NewRun(t.Context(), container)
	run.Start = func(cmd startup.Command) { shell.Start(run, cmd) }
	run.Use = func(cmd startup.Command, env func() map[string]string) {
		matched = append(matched, set.RecognisingUse(run, cmd, env)...)
		set.Use(run, cmd, env)
	}
	run.Inspect = func(cmd startup.Command) bool {
		matched = append(matched, set.Recognising(run, cmd)...)
		if language, isCode := languages[strings.Join(cmd.Args[:len(cmd.Args)-1], " ")]; isCode {
			appcode.Read(run, cmd, appcode.Script{Language: language, Code: cmd.Args[2]})
		}
		return set.Apply(run, cmd).SkipScript
	}
	run.Start(startup.Command{
		Args: container.Argv, Env: container.Env, Dir: container.WorkDir, Level: startup.Certain,
		Origin: report.Evidence{Source: "CMD", Text: c.Run},
	})
	result, err := run.Result()
	if err != nil {
		t.Fatal(err)
	}
	return result, matched
}

func (c recipeCase) container(t *testing.T, shared map[string]string) *platform.Container {
	image := testimages.Image{
		Cmd: conffile.Words(c.Run), Env: c.Env, WorkingDir: c.Dir,
		Layers: []testimages.Layer{testimages.Base(), {Entries: entries(t, shared, c.Files)}},
	}
	sources, err := layers.NewClient(layers.Options{}).Open(t.Context(), image.Layout(t), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sources[0].Close() })
	snapshot, err := sources[0].Images[0].Snapshot(t.Context(), needs.Keeper{})
	if err != nil {
		t.Fatal(err)
	}
	var pod report.Pod
	if c.Root {
		pod = report.Pod{UID: new(int64), Capabilities: strings.Fields("CHOWN DAC_OVERRIDE FOWNER SETGID SETUID NET_BIND_SERVICE")}
	}
	container, err := platform.Setup(t.Context(), snapshot, "", pod)
	if err != nil {
		t.Fatal(err)
	}
	return container
}

// entries reads "PATH [MODE [UID]]: CONTENT", where a later map overrides an earlier one.
func entries(t *testing.T, files ...map[string]string) []testimages.Entry {
	byName := map[string]testimages.Entry{}
	for _, some := range files {
		for key, content := range some {
			fields := append(strings.Fields(key), "", "")
			name, entry := fields[0], testimages.File(fields[0], 0o644, content)
			switch settings, isProgram := strings.CutPrefix(content, "program"); {
			case strings.HasSuffix(name, "/"):
				entry = testimages.Dir(path.Clean(name), 0o755)
			case strings.HasPrefix(content, "-> "):
				entry = testimages.Symlink(name, content[len("-> "):])
			case isProgram:
				entry = testimages.Program(name)
				entry.Content += settings
			case strings.HasPrefix(content, "#!"):
				entry = entry.WithMode(0o755)
			}
			mode, modeErr := strconv.ParseInt(cmp.Or(fields[1], "0"), 8, 0)
			uid, uidErr := strconv.Atoi(cmp.Or(fields[2], "0"))
			if modeErr != nil || uidErr != nil {
				t.Fatalf("%q is not PATH [MODE [UID]]", key)
			}
			byName[name] = entry.WithMode(cmp.Or(mode, entry.Header.Mode)).Owned(uid, uid)
		}
	}
	var sorted []testimages.Entry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sorted = append(sorted, byName[name])
	}
	return sorted
}

func (c recipeCase) check(t *testing.T, result startup.Result) {
	t.Helper()
	var denied []string
	for _, record := range result.Records {
		if text := spell(record); record.Denied && record.Level > startup.Tolerated && !slices.Contains(denied, text) {
			denied = append(denied, text)
		}
	}
	slices.Sort(denied)
	if want := slices.Sorted(slices.Values(c.Denied)); !slices.Equal(denied, want) {
		t.Errorf("denied:\n  %s\nwant:\n  %s\nunknown: %q", strings.Join(denied, "\n  "), strings.Join(want, "\n  "), result.Unknowns)
	}
}

// spell gives "[possible] OPERATION SUBJECT [+ REMEDY]". The subject of root and passwd is where the need stands.
func spell(record startup.Record) string {
	operation := strings.Fields("search read execute write create replace own listen passwd root")[record.Op]
	text := operation + " " + cmp.Or(record.Path, record.Evidence.Place())
	if record.Op == startup.Listen {
		text = fmt.Sprint("listen ", record.Port)
	}
	if record.Level == startup.Possible {
		text = "possible " + text
	}
	for _, remedy := range record.Suggest {
		text += fmt.Sprintf(" + %s %s", remedy.Kind, cmp.Or(remedy.Path, remedy.Name+"="+remedy.Value))
	}
	return text
}

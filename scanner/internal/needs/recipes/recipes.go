// Package recipes knows particular programs. A recipe is data: it says how to recognise a program, where its
// settings come from, and what needs follow from them. docs/recipes.md describes the format.
package recipes

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

//go:embed builtin/*.yaml
var builtinFiles embed.FS

// Set is a collection of recipes, safe for concurrent use. A nil Set holds the built-in ones.
type Set struct {
	recipes []*recipe
}

var builtin = sync.OnceValue(func() []*recipe {
	dir, _ := fs.Sub(builtinFiles, "builtin") // fails only for an invalid name
	recipes, err := readDir(dir, "builtin")
	if err != nil {
		panic(err) // the files are compiled in, and every test loads them
	}
	return recipes
})

// Load returns the built-in recipes and those in dirs. A recipe replaces an earlier one of its name.
func Load(dirs ...string) (*Set, error) {
	recipes := slices.Clone(builtin())
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil {
			return nil, fmt.Errorf("read recipes: %w", err)
		} else if !info.IsDir() {
			return nil, fmt.Errorf("read recipes: %s is a file: give the directory that holds it", dir)
		}
		more, err := readDir(os.DirFS(dir), dir)
		if err != nil {
			return nil, err
		}
		for _, r := range more {
			recipes = append(slices.DeleteFunc(recipes, r.sameName), r)
		}
	}
	return &Set{recipes}, nil
}

func readDir(dir fs.FS, shown string) ([]*recipe, error) {
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, fmt.Errorf("read recipes in %s: %w", shown, err)
	}
	var recipes []*recipe
	for _, entry := range entries {
		name := entry.Name()
		if extension := strings.ToLower(path.Ext(name)); extension != ".yaml" && extension != ".yml" || name[0] == '.' {
			continue
		}
		content, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, fmt.Errorf("read recipes in %s: %w", shown, err)
		}
		decoded, err := decodeFile(filepath.Join(shown, name), content)
		if err != nil {
			return nil, err
		}
		for _, r := range decoded {
			if at := slices.IndexFunc(recipes, r.sameName); at >= 0 {
				return nil, fmt.Errorf("%s: the name %q is taken by %s: rename one of them", r.place, r.name, recipes[at].place)
			}
			recipes = append(recipes, r)
		}
	}
	if len(recipes) == 0 {
		return nil, fmt.Errorf("%s holds no recipe: they are files that end in .yaml or .yml", shown)
	}
	return recipes, nil
}

// Result says how far the recipes account for a command.
type Result struct {
	Matched bool
	// Runtime is set when only recipes of runtimes matched, so that the application is still unknown.
	Runtime bool
	// SkipScript is set when a recipe stands in for the script that the command runs.
	SkipScript bool
}

// Apply records the needs of a command by every recipe that recognises it, and starts what it starts.
func (s *Set) Apply(run *startup.Run, cmd startup.Command) Result {
	var result Result
	for _, r := range s.all() {
		reading := r.recognise(run, cmd)
		if reading == nil {
			continue
		}
		result = Result{
			Matched:    true,
			Runtime:    r.runtime && (result.Runtime || !result.Matched),
			SkipScript: isShellScript(run, cmd.Path),
		}
		// Below Certain, the script does not stop for a failure.
		if cmd.Level < startup.Certain && slices.ContainsFunc(r.setup, reading.surely) {
			reading.cmd.Level = min(cmd.Level, startup.Possible)
		}
		reading.apply()
	}
	return result
}

// Use records the needs of an import or a call of a library, as startup.Run.Use describes it.
func (s *Set) Use(run *startup.Run, cmd startup.Command, env func() map[string]string) {
	for _, r := range s.all() {
		if reading := r.recogniseUse(run, cmd, env); reading != nil {
			reading.apply()
		}
	}
}

func (s *Set) all() []*recipe {
	if s == nil {
		return builtin()
	}
	return s.recipes
}

func (e *reading) apply() {
	if !slices.ContainsFunc(e.recipe.skip, e.surely) {
		e.readConfigs()
		e.followAll(e.recipe.steps, startup.Certain)
	}
}

package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/uidready/uidready/"

// stages are the pipeline. A package may import its own stage and those before it.
var stages = [][]string{{"layers/rootfs"}, {"layers"}, {"scanner"}, {"scanner/trial", "scanner/workload"}, {"fixups"}, {"cmd"}}

// stageOf returns the position and the folder of the innermost stage that holds a package.
func stageOf(pkg string) (position int, folder string) {
	position = -1
	for i, folders := range stages {
		for _, candidate := range folders {
			if strings.HasPrefix(pkg+"/", candidate+"/") && len(candidate) > len(folder) {
				position, folder = i, candidate
			}
		}
	}
	return position, folder
}

// objection says what is wrong with an import, if anything.
func objection(from, imported string) string {
	to, ours := strings.CutPrefix(imported, module)
	fromStage, fromFolder := stageOf(from)
	toStage, toFolder := stageOf(to)
	isFixture := func(pkg string) bool { return strings.HasPrefix(pkg+"/", "testimages/") }
	switch {
	case fromStage < 0 && !isFixture(from):
		return "Go code lives under cmd, fixups, layers, scanner and testimages"
	case !ours:
		if slices.ContainsFunc([]string{"spf13/", "lipgloss"}, func(part string) bool { return strings.Contains(imported, part) }) && fromFolder != "cmd" {
			return "the command line's libraries stay under cmd"
		}
	case isFixture(from) != isFixture(to) && !strings.HasSuffix(from, "test"):
		return "fixtures and the product share no code"
	case toStage > fromStage, toStage == fromStage && toFolder != fromFolder:
		return "imports point one way"
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	tree := os.DirFS("../..")
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if why := objection(path.Dir(name), imported); why != "" {
				t.Errorf("%s imports %s: %s", name, imported, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWrongImportsAreCaught(t *testing.T) {
	for from, imported := range map[string]string{
		"layers": module + "scanner/report", "scanner": module + "scanner/trial", "scanner/trial": module + "scanner/workload",
		"testimages/demo": module + "layers", "fixups": "github.com/spf13/cobra", "tools": "fmt",
	} {
		if objection(from, imported) == "" {
			t.Errorf("%s may import %s", from, imported)
		}
	}
}

package provenance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	ti "github.com/uidready/uidready/testimages"
)

// inContext moves the test to a directory with these files.
func inContext(t *testing.T, files string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name := range strings.FieldsSeq(files) {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// inApp returns /app with these files, and with these directories, which end in a slash.
func inApp(names string) []ti.Entry {
	entries := []ti.Entry{ti.Dir("app", 0o755)}
	for name := range strings.FieldsSeq(names) {
		if dir, isDir := strings.CutSuffix(name, "/"); isDir {
			entries = append(entries, ti.Dir("app/"+dir, 0o755))
		} else {
			entries = append(entries, ti.File("app/"+name, 0o644, ""))
		}
	}
	return entries
}

func TestCopiesThatChangedPlacesGetNoWrongLine(t *testing.T) {
	const refused = -1
	// The first COPY brings /app/a, and the second /app/b. The lines are those of /app/a.
	for name, c := range map[string]struct {
		first, second, context string
		line, swapped          int
	}{
		"trees":                     {"one/", "two/", "", 0, 0},
		"trees on the disk":         {"one/", "two/", "one/a two/b", 2, 0},
		"trees that have changed":   {"one/", "two/", "one/c two/b", 0, 0},
		"trees of a stage":          {"--from=x one/", "--from=x two/", "one/a two/b", 0, 0},
		"named files":               {"a c", "b d", "", 2, 0},
		"a pattern and the context": {"a*", ".", "", 2, refused},
	} {
		t.Run(name, func(t *testing.T) {
			inContext(t, c.context)
			first, second := "COPY "+c.first+" /app/", "COPY "+c.second+" /app/"
			image := imageOf(t, first+"\n"+second, inApp("a"), inApp("b"))
			for steps, want := range map[string]int{first + "\n" + second: c.line, second + "\n" + first: c.swapped} {
				got := refused
				if build, err := match("FROM debian:12\n"+steps, image); err == nil {
					if got = lineOf(build, "/app/a"); lineOf(build, "/app") != 2 {
						t.Errorf("%q: the first COPY did not make /app", steps)
					}
				}
				if got != want {
					t.Errorf("%q: line %d, want %d", steps, got, want)
				}
			}
		})
	}
}

func TestADirectoryThatTwoStepsOfALayerMayBring(t *testing.T) {
	// The lines of /app/data with each of the contexts.
	contexts := []string{"", "run.sh data/seed", "run.sh data/seed .dockerignore", "run.sh", "Containerfile"}
	for steps, lines := range map[string][]int{
		"COPY seeds/ /app/data/\nCOPY . /app": {0, 3, 0, 2, 0},
		"RUN mkdir /app/data\nCOPY . /app":    {0, 3, 0, 2, 0},
		"COPY . /app\nRUN mkdir -p /app/data": {0, 2, 0, 3, 0},
		"COPY . /app\nCOPY ./ /app":           {0, 0, 0, 0, 0},
	} {
		for i, context := range contexts {
			inContext(t, context)
			build, err := built(t, steps, inApp("data/ data/seed run.sh"))
			if err != nil {
				t.Fatal(err)
			}
			if got := lineOf(build, "/app/data"); got != lines[i] {
				t.Errorf("%q beside %q: line %d, want %d", steps, context, got, lines[i])
			}
		}
	}
}

func TestTheOwnerOfADestinationDependsOnTheOrderOfCopies(t *testing.T) {
	build, err := built(t, "COPY --chown=app one/ /app/\nCOPY two/ /app/", inApp("a"), inApp("b"))
	if err != nil {
		t.Fatal(err)
	}
	if got := lineOf(build, "/app"); got != 0 {
		t.Errorf("/app is at line %d, want none", got)
	}
}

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
	// The last is a directory that only shares a name with the context, since the image lacks its Containerfile.
	contexts := []string{"", "run.sh data/seed", "run.sh data/seed .dockerignore", "run.sh", "Containerfile", "Containerfile run.sh"}
	for steps, lines := range map[string][]int{
		"COPY seeds/ /app/data/\nCOPY . /app": {0, 3, 3, 2, 0, 0},
		"RUN mkdir /app/data\nCOPY . /app":    {0, 3, 3, 2, 0, 0},
		"COPY . /app\nRUN mkdir -p /app/data": {0, 2, 2, 3, 0, 0},
		"COPY . /app\nCOPY ./ /app":           {0, 0, 0, 0, 0, 0},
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

func TestTheIgnoreFileTellsWhatACopyBrought(t *testing.T) {
	for _, c := range []struct {
		file, rules string
		line        int
	}{
		{".dockerignore", ".git\n*.md", 3},
		{".dockerignore", "# made by the build\r\n/data\r\n", 2},
		{".dockerignore", "**/data", 2},
		{".dockerignore", "data/*", 3},
		{".dockerignore", "data\n!data/seed", 3},
		{".dockerignore", "data\n!data/absent", 2},
		{".dockerignore", "[", 0},
		{".containerignore", "data", 2},
		{"Containerfile.dockerignore", "data", 2},
		{"other.dockerignore", "data", 3},
	} {
		inContext(t, "run.sh data/seed")
		if err := os.WriteFile(c.file, []byte(c.rules), 0o644); err != nil {
			t.Fatal(err)
		}
		build, err := built(t, "RUN cd /app && npm ci --prefix data\nCOPY . /app", inApp("data/ data/seed run.sh"))
		if err != nil {
			t.Fatal(err)
		}
		if got := lineOf(build, "/app/data"); got != c.line {
			t.Errorf("%s with %q: line %d, want %d", c.file, c.rules, got, c.line)
		}
	}
}

func TestAFileInASubdirectoryMayHaveTheWorkingDirectoryAsItsContext(t *testing.T) {
	const steps = "COPY . /app\nCOPY docker/run.sh /app/\nRUN mkdir -p /app/data"
	file, err := parse("docker/Containerfile", "FROM debian:12\n"+steps)
	if err != nil {
		t.Fatal(err)
	}
	for context, want := range map[string]int{"data/seed": 2, "main.py": 4} {
		inContext(t, "docker/Containerfile docker/run.sh "+context)
		build, err := file.Match(imageOf(t, steps, inApp("data/ docker/ docker/Containerfile docker/run.sh run.sh "+context)))
		if err != nil {
			t.Fatal(err)
		}
		if got := lineOf(build, "/app/data"); got != want {
			t.Errorf("with %s: line %d, want %d", context, got, want)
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

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type testCase struct {
	name, dir string
	// tag names the built image in podman's storage, and layout in the store.
	tag, layout string
	causes      []cause
}

type cause struct{ rule, subject string }

var causeLine = regexp.MustCompile(`(?m)^# cause: (\S+) *(\S*)`)

func readCases(set string, s settings) ([]testCase, error) {
	files, _ := filepath.Glob(filepath.Join(set, "*", "Containerfile"))
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no NAME/Containerfile", set)
	}
	var cases []testCase
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		c := testCase{dir: filepath.Dir(file), name: filepath.Base(filepath.Dir(file))}
		c.tag = fmt.Sprintf("localhost/accuracy-%s:%s", filepath.Base(set), c.name)
		c.layout = fmt.Sprintf("oci:%s:%s", filepath.Join(s.store, filepath.Base(set)), c.name)
		for _, match := range causeLine.FindAllStringSubmatch(string(text), -1) {
			c.causes = append(c.causes, cause{match[1], match[2]})
		}
		if len(s.only) == 0 || slices.Contains(s.only, c.name) {
			cases = append(cases, c)
		}
	}
	return cases, os.MkdirAll(s.store, 0o700)
}

func buildAll(cases []testCase) error {
	for _, c := range cases {
		if err := c.build(); err != nil {
			return err
		}
		fmt.Println("built", c.layout)
	}
	return nil
}

// copyContext makes a copy to build from, since COPY keeps modes and the checkout's umask must not decide a verdict.
func (c testCase) copyContext() (string, error) {
	context, err := os.MkdirTemp("", "context")
	if err == nil {
		_, err = output("sh", "-c", `cp -r "$0"/. "$1" && chmod -R u+w,go-w,a+rX "$1"`, c.dir, context)
	}
	return context, err
}

func (c testCase) isIncurable() bool {
	return slices.ContainsFunc(c.causes, func(c cause) bool { return c.rule == "needs-root" || c.rule == "owner-required" })
}

func (c testCase) build() error {
	context, err := c.copyContext()
	defer os.RemoveAll(context)
	if err != nil {
		return err
	}
	for _, step := range [][]string{
		append(slices.Clone(builders["buildah"]), "-t", c.tag, context),
		{"skopeo", "copy", "containers-storage:" + c.tag, c.layout},
	} {
		if _, err := output(step...); err != nil {
			return err
		}
	}
	return nil
}

// The labels that the kernel gives. An invalid case fails as its own user too.
const (
	ready    = "ready"
	notReady = "not-ready"
	invalid  = "invalid"
)

// readLabels returns the rows of a set's labels.tsv, without the name, by name.
func readLabels(set string) (map[string][]string, error) {
	text, err := os.ReadFile(filepath.Join(set, "labels.tsv"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rows := map[string][]string{}
	for _, line := range strings.Split(string(text), "\n")[1:] {
		if fields := strings.Split(line, "\t"); len(fields) > 1 {
			rows[fields[0]] = fields[1:]
		}
	}
	return rows, nil
}

func labelAll(set string, cases []testCase) error {
	rows, err := readLabels(set)
	if err != nil {
		return err
	}
	for _, c := range cases {
		seen, err := c.observe(c.tag, false)
		if err != nil {
			return err
		}
		var causes []string
		for _, cause := range c.causes {
			causes = append(causes, strings.TrimSpace(cause.rule+" "+cause.subject))
		}
		rows[c.name] = []string{seen.label, strings.Join(causes, "; ")}
		fmt.Println("labelled", c.name, seen.label)
	}
	text := "case\tobserved\tcauses (model-labelled)\n"
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		text += name + "\t" + strings.Join(rows[name], "\t") + "\n"
	}
	return os.WriteFile(filepath.Join(set, "labels.tsv"), []byte(text), 0o644)
}

// output runs a command and returns its trimmed standard output, also when it fails.
func output(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", strings.Join(args, " "), err, out[max(0, len(out)-2000):], &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// repair fixes a case and runs the result. It returns the bytes added and, unless the result
// works, is safe and stores in its volumes all that the source did, what is wrong with it.
func (s settings) repair(c testCase) (size int, fault string, err error) {
	dir, err := os.MkdirTemp("", "fixed")
	if err != nil {
		return 0, "", err
	}
	defer os.RemoveAll(dir)
	fixed, tag := "oci:"+dir+"/out:fixed", "localhost/accuracy-fixed:"+c.name
	args := []string{s.tool, "fix", c.layout, "--to", fixed}
	if s.verify {
		args = append(args, "--verify")
	}
	_, _ = output(args...) // it exits 1 where the pod still has to set something
	if _, err := output("skopeo", "copy", fixed, "containers-storage:"+tag); err != nil {
		return 0, "no image was written", nil
	}
	defer func() { _, _ = podman("rmi", tag) }()

	_, remaining := s.judge("scan", fixed)
	if fault, err := c.checkRepaired(tag, remaining); fault != "" || err != nil {
		return 0, fault, err
	}
	oldSize, oldErr := layerBytes(c.layout)
	newSize, newErr := layerBytes(fixed)
	return newSize - oldSize, "", errors.Join(oldErr, newErr)
}

// checkRepaired runs a repaired image, and says what is wrong with it. remaining are the findings that the tool still has.
func (c testCase) checkRepaired(tag string, remaining []finding) (fault string, err error) {
	// No image can open a low port, so the sysctl is set where the tool asks for it.
	after, err := c.observe(tag, slices.ContainsFunc(remaining, func(f finding) bool { return f.Rule == "privileged-port" }))
	if err != nil || after.label != ready {
		return "the result is " + after.label, err
	}
	if lost, err := c.lostFiles(after); err != nil || len(lost) > 0 {
		return "its volumes lack " + strings.Join(lost, ", "), err
	}
	opened, err := loosened(c.tag, tag)
	if err != nil || len(opened) > 0 {
		return "it opened " + strings.Join(opened, " "), err
	}
	return "", nil
}

// lostFiles returns the files that the source stores in its volumes, and that the repaired image did not.
func (c testCase) lostFiles(after observation) ([]string, error) {
	if volumes, err := podman("image", "inspect", "--format", "{{len .Config.Volumes}}", c.tag); err != nil || volumes == "0" {
		return nil, err
	}
	before, err := c.observe(c.tag, false)
	return slices.DeleteFunc(before.stored, func(file string) bool { return slices.Contains(after.stored, file) }), err
}

var systemPath = regexp.MustCompile(`^(/(etc|usr|usr/local|usr/share|var|var/lib)|/etc/(passwd|group|g?shadow|(profile|pam|cron|sudoers)[^/]*(/.*)?)` +
	`|(/usr(/local)?)?/(s?bin|lib(64)?)(/.*)?)$`)

// packageData is no system path, wherever its package lies.
var packageData = regexp.MustCompile(`/((site|dist)-packages|node_modules)/.*\.(json|txt|db|sqlite3?|log|lock|pickle)$`)

// loosened lists the system paths that a fix opened to group 0, and all that it opened to everybody.
func loosened(before, after string) ([]string, error) {
	old, oldErr := permissions(before)
	changed, err := permissions(after)
	var opened []string
	for name, now := range changed {
		was, existed := old[name]
		if !existed {
			was = permission{mode: 0o005, gid: -1}
		}
		toEverybody := now.mode&^was.mode&0o007 != 0 && name != "/tmp" && name != "/var/tmp"
		if toEverybody || now.groupZeroWrites() && !was.groupZeroWrites() && systemPath.MatchString(name) && !packageData.MatchString(name) {
			opened = append(opened, name)
		}
	}
	return opened, errors.Join(oldErr, err)
}

type permission struct{ mode, gid int }

func (p permission) groupZeroWrites() bool { return p.gid == 0 && p.mode&0o020 != 0 }

func permissions(image string) (map[string]permission, error) {
	all := map[string]permission{}
	return all, withMounted(image, func(root string) error {
		listing, err := output("find", root, "-mindepth", "1", "!", "-type", "l", "-printf", `%m %G\t/%P\n`)
		for line := range strings.SplitSeq(listing, "\n") {
			var p permission
			numbers, name, _ := strings.Cut(line, "\t")
			if _, err := fmt.Sscanf(numbers, "%o %d", &p.mode, &p.gid); err != nil {
				return fmt.Errorf("read %q: %w", line, err)
			}
			all[name] = p
		}
		return err
	})
}

func layerBytes(image string) (total int, err error) {
	text, err := output("skopeo", "inspect", "--raw", image)
	var manifest struct{ Layers []struct{ Size int } }
	err = errors.Join(err, json.Unmarshal([]byte(text), &manifest))
	for _, layer := range manifest.Layers {
		total += layer.Size
	}
	return total, err
}

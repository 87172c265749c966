package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// builders are the commands that the patch step can build with. Docker's daemon must have the base images.
var builders = map[string][]string{
	"buildah":           {"buildah", "bud", "--layers", "--isolation", "chroot", "--pull-never"},
	"buildah-one-layer": {"buildah", "bud", "--layers=false", "--isolation", "chroot", "--pull-never"},
	"podman":            {"podman", "--runtime", "runc", "build", "--network", "host", "--pull-never"},
	"buildkit":          {"env", "DOCKER_BUILDKIT=1", "docker", "build", "--network", "host"},
	"docker-classic":    {"env", "DOCKER_BUILDKIT=0", "docker", "build", "--network", "host"},
}

// patchAll proves fix --containerfile on each broken case that a repair can cure.
func (s settings) patchAll(set string, cases []testCase) (total score, err error) {
	labels, err := readLabels(set)
	if err != nil {
		return total, err
	}
	for _, c := range cases {
		if labels[c.name] == nil || labels[c.name][0] != notReady || c.isIncurable() {
			continue
		}
		outcome, err := s.patchOne(c, &total)
		if err != nil {
			return total, err
		}
		fmt.Printf("%-32s%s\n", c.name, outcome)
	}
	fmt.Printf("%s: %s\n", set, total.patchSummary())
	return total, nil
}

func (s settings) patchOne(c testCase, total *score) (outcome string, err error) {
	context, err := c.copyContext()
	defer os.RemoveAll(context)
	c.tag = "localhost/accuracy-unpatched:" + c.name
	c.layout = "containers-storage:" + c.tag
	if err != nil {
		return "", err
	}
	if err := s.buildWith(context, c.tag); err != nil {
		return "", err
	}
	defer func() { _, _ = podman("untag", c.tag, c.tag) }()

	fault, err := s.patch(c, context)
	if fault == "" || err != nil {
		total.patchable, total.patched = total.patchable+1, total.patched+1
		return "cured by the diff", err
	}
	// The diff is to do what the layer does, so a fault that both have is not the diff's.
	_, layerFault, err := s.repair(c)
	if layerFault == fault || err != nil {
		return "cured by neither the diff nor a layer: " + fault, err
	}
	total.patchable, total.wrong = total.patchable+1, total.wrong+1
	return "NOT CURED BY THE DIFF: " + fault + "; with a layer, " + cmp.Or(layerFault, "it works"), nil
}

func (s settings) buildWith(context, tag string) error {
	command := builders[s.builder]
	_, err := output(append(slices.Clone(command), "-t", tag, "-f", filepath.Join(context, "Containerfile"), context)...)
	if err == nil && slices.Contains(command, "docker") {
		_, err = output("bash", "-o", "pipefail", "-c", `docker save "$0" | podman load`, tag)
	}
	return err
}

// diffReport is what the patch step reads of a report.
type diffReport struct {
	Images []struct {
		Findings []finding
		Fix      struct{ Changes []struct{ Subject string } }
	}
}

// diff runs fix --containerfile in the build context.
func (s settings) diff(context, image string) (diff string, report diffReport, err error) {
	var stderr strings.Builder
	cmd := exec.Command(s.tool, "fix", image, "--containerfile", "Containerfile", "--fail-on", "never", "--format", "json", fmt.Sprint("--verify=", s.verify))
	cmd.Dir, cmd.Stderr = context, &stderr
	out, err := cmd.Output()
	if err := errors.Join(err, json.NewDecoder(strings.NewReader(stderr.String())).Decode(&report)); err != nil {
		return "", report, fmt.Errorf("%w: %s", err, stderr.String()[max(0, stderr.Len()-400):])
	}
	return string(out), report, nil
}

// patch applies the diff, builds and runs. It says what is wrong, unless the result works, is safe, and needs no second diff.
func (s settings) patch(c testCase, context string) (fault string, err error) {
	diff, report, err := s.diff(context, c.layout)
	if err != nil {
		return "fix failed: " + err.Error(), nil
	}
	if s.showDiffs {
		fmt.Print(diff)
	}
	apply := exec.Command("git", "apply", "--allow-empty")
	apply.Dir, apply.Stdin = context, strings.NewReader(diff)
	if out, err := apply.CombinedOutput(); err != nil {
		return "git does not take it: " + string(out), nil
	}
	tag := "localhost/accuracy-patched:" + c.name
	if err := s.buildWith(context, tag); err != nil {
		return "it does not build: " + err.Error(), nil
	}
	defer func() { _, _ = podman("untag", tag, tag) }()

	if fault, err := c.checkRepaired(tag, report.Images[0].Findings); fault != "" || err != nil {
		return fault, err
	}
	opened, err := openedToGroupZero(c.tag, tag)
	for _, change := range report.Images[0].Fix.Changes {
		opened = slices.DeleteFunc(opened, func(name string) bool { return name == change.Subject })
	}
	if len(opened) > 0 || err != nil {
		return "it opens more than the layer: " + strings.Join(opened, " "), err
	}
	if again, _, err := s.diff(context, "containers-storage:"+tag); again != "" || err != nil {
		return fmt.Sprintf("a second fix is not silent: %v\n%s", err, again), nil
	}
	return "", nil
}

// openedToGroupZero lists the paths of both images on which an arbitrary UID has gained some access.
func openedToGroupZero(before, after string) (opened []string, err error) {
	old, oldErr := permissions(before)
	changed, err := permissions(after)
	for name, now := range changed {
		if was, existed := old[name]; existed && now.ofGroupZero()&^was.ofGroupZero() != 0 {
			opened = append(opened, name)
		}
	}
	return opened, errors.Join(oldErr, err)
}

func (p permission) ofGroupZero() int {
	if p.gid == 0 {
		return p.mode >> 3 & 7
	}
	return p.mode & 7
}

// Package fixups repairs an image so that it runs under an arbitrary UID in group 0.
//
// A repair is one added layer and a few settings in the config. It needs no daemon and no root, takes no access
// from an account that the image runs as, and gives the same digest for the same input.
package fixups

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/trial"
)

// Job is one image to repair.
type Job struct {
	// Targets holds the image once for each pod that will run it; the repair serves them all. The first says where
	// to read it and which platform to take, and an empty Platform means every one. Of what a pod sets, nothing
	// ends up in the image.
	Targets []scanner.Target
	// Destination is spelled as for layers.Client.Write. A dry run needs none.
	Destination string
}

// Options hold for every job of a call. The zero value repairs what a scan finds.
type Options struct {
	// User becomes the image's USER, in numbers. It is USER or USER:GROUP, by number or by a name that the image knows.
	User string
	// Remove holds absolute paths to take out of the image, before Copy adds any.
	Remove []string
	Copy   []Copy
	// Env holds NAME=VALUE pairs to set in the image.
	Env []string
	// Verify, unless nil, runs the repaired image and also repairs what the runs show.
	Verify *trial.Options
	// DryRun plans and builds the repair, but writes it nowhere.
	DryRun bool
	// Skip says which images get no copy, so that they keep their names and their signatures.
	Skip Skip
	// Writer reaches the destinations. If it is nil, the client that reads does.
	Writer *layers.Client
	// Timeout bounds each job; zero means no bound.
	Timeout time.Duration
	// Jobs is the number of images that RepairAll works on at once. Zero chooses it.
	Jobs int
	// Progress, unless nil, is called by RepairAll at the start and after each job, one call at a time.
	Progress func(done, total int)
}

// Skip names the images that are left alone. Each value includes those before it.
type Skip int

// The images to leave alone.
const (
	SkipNone      Skip = iota
	SkipUnchanged      // one with nothing to change
	SkipReady          // one that a scan finds ready despite warnings, unless more is asked or it has an earlier repair
)

// Copy puts a file of the host, or what a directory of the host holds, into the image.
type Copy struct {
	Source string
	// Destination is absolute. A file goes into it if it ends in a slash or is a directory of the image.
	Destination string
}

var (
	userSpec = regexp.MustCompile(`^\w[\w.@$-]*(:\w[\w.@$-]*)?$`)
	envName  = regexp.MustCompile(`^[^\s=\x00]+$`)
)

// Check fails for options that no image could satisfy, such as a file to copy that is not there.
func (o Options) Check() error {
	_, err := o.prepare()
	return err
}

// prepare checks the options and reads the files to copy.
func (o Options) prepare() ([]hostTree, error) {
	if o.User != "" && !userSpec.MatchString(o.User) {
		return nil, fmt.Errorf("--user %q: write UID or UID:GID, such as 1001", o.User)
	}
	for _, name := range o.Remove {
		if !path.IsAbs(name) || path.Clean(name) == "/" {
			return nil, fmt.Errorf("--remove %q: give an absolute path in the image, below /", name)
		}
	}
	for _, variable := range o.Env {
		// The value may be a secret, so the message leaves it out.
		name, value, ok := strings.Cut(variable, "=")
		if !ok || !envName.MatchString(name) || strings.ContainsRune(value, 0) {
			return nil, fmt.Errorf("--set-env %q: write NAME=VALUE", name)
		}
	}
	var trees []hostTree
	for _, c := range o.Copy {
		tree, err := readHostTree(c)
		if err != nil {
			return nil, fmt.Errorf("--copy %s:%s: %w", c.Source, c.Destination, err)
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

// step is the line for the image's history. It names the base and what the user asked for, but no value and no host path.
func (o Options) step(base *layers.Image, targets []scanner.Target) string {
	var flags []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			flags = append(flags, flag+" "+value)
		}
	}
	add("--remove", o.Remove...)
	for _, c := range o.Copy {
		add("--copy", c.Destination)
	}
	for _, variable := range o.Env {
		name, _, _ := strings.Cut(variable, "=")
		add("--set-env", name)
	}
	if o.User != "" {
		add("--user", o.User)
	}
	add("--writable", writablePaths(targets)...)
	slices.Sort(flags)
	return strings.Join(append([]string{stepPrefix + base.Digest}, slices.Compact(flags)...), " ")
}

// writablePaths returns the declared paths of all pods, a directory before what lies in it.
func writablePaths(targets []scanner.Target) []string {
	var paths []string
	for _, target := range targets {
		for _, name := range target.Options.Writable {
			paths = append(paths, path.Join("/", name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

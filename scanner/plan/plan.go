// Package plan turns remedies into changes to an image's tree and config, within the safety rules.
// A repair carries a plan out, and a scan takes its advice from one.
package plan

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/recipes"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
	"github.com/uidready/uidready/scanner/report"
)

// Plan is an image with changes laid over it.
type Plan struct {
	// Tree and Config are the image as it will be.
	Tree   *rootfs.Tree
	Config layers.Config

	image   *layers.Snapshot
	pods    []report.Pod
	recipes *recipes.Set
	history *History
	links   func() map[rootfs.Location][]string
	policy  *policy.Policy
	users   *policy.Users

	progress
}

// progress is what a plan has done so far.
type progress struct {
	touched  map[string]*touch
	settings map[string]string // the reason, by "USER" or the name of a variable
	notes    notes
	// exposed holds the files that an opened home lays bare, and that may turn out to hold a login.
	exposed []*rootfs.Node
	// beforeGuesses are the findings that stood when no error was left to act on.
	beforeGuesses []report.Finding
	// steps counts the changes, to tell when a round has added none.
	steps int
	// refusal is the first note on a need that stays unmet.
	refusal string
}

// touch is what is known of a changed path beyond its entry.
type touch struct {
	reason string
	// file is the content that --copy gave it, and text that which the plan wrote.
	file *File
	text string
	// stoodIn is set when the path was made ahead of the program that would have made it.
	stoodIn bool
}

// New starts a plan that changes nothing, for an image and the pods that run it. nil stands for the built-in recipes.
func New(image *layers.Snapshot, pods []report.Pod, known *recipes.Set, history *History) *Plan {
	links := sync.OnceValue(func() map[rootfs.Location][]string { return hardLinks(image.Tree) })
	return (&Plan{image: image, pods: pods, recipes: known, history: history, links: links}).anew()
}

// anew returns a plan for the same image, under the same rules, that changes nothing.
func (p *Plan) anew() *Plan {
	fresh := *p
	fresh.Tree, fresh.Config = p.image.Tree.Clone(), p.image.Config
	fresh.Config.Env = slices.Clone(fresh.Config.Env)
	fresh.progress = progress{touched: map[string]*touch{}, settings: map[string]string{}}
	return &fresh
}

func (p *Plan) put(name string, entry *rootfs.Entry, layer int, reason string) *touch {
	p.Tree.Put(name, entry, layer)
	p.steps++
	if p.touched[name] == nil {
		p.touched[name] = &touch{reason: reason}
	}
	return p.touched[name]
}

// Edit is the net change to one path.
type Edit struct {
	Path string
	// Before is nil for a new path, and After for a removed one.
	Before, After *rootfs.Node
	// File is the content from --copy. Text is that of any other file that no layer holds.
	File   *File
	Text   string
	Reason string
}

// Edits returns the net changes to the tree, sorted by path. A removed tree is one edit.
func (p *Plan) Edits() []Edit {
	var edits []Edit
	for _, name := range slices.Sorted(maps.Keys(p.touched)) {
		t := p.touched[name]
		edit := Edit{Path: name, Before: p.image.Tree.Lookup(name), After: p.Tree.Lookup(name), File: t.file, Text: t.text, Reason: t.reason}
		if edit.After == nil && (edit.Before == nil || !p.Tree.Lookup(path.Dir(name)).IsDir()) || edit.After != nil && edit.changesNothing() {
			continue
		}
		edits = append(edits, edit)
	}
	return edits
}

func (e Edit) changesNothing() bool {
	old, now := e.Before, e.After
	if old == nil || old.Type != now.Type || old.Mode != now.Mode || old.UID != now.UID || old.GID != now.GID ||
		old.Link != now.Link || old.Size != now.Size && old.Type == rootfs.File || !maps.Equal(old.Xattrs, now.Xattrs) {
		return false
	}
	return e.File == nil || e.File.SameAs[old.Location()]
}

// Setting is a change to the config.
type Setting struct {
	// Name is that of the variable, or empty for USER.
	Name          string
	Before, After string
	Reason        string
}

const userSetting = ""

// Settings returns the net changes to the config: the variables by name, then USER.
func (p *Plan) Settings() []Setting {
	var settings []Setting
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		before, wasSet := lookupEnv(p.image.Config.Env, name)
		if after, _ := lookupEnv(p.Config.Env, name); name != userSetting && (!wasSet || before != after) {
			settings = append(settings, Setting{Name: name, Before: before, After: after, Reason: p.settings[name]})
		}
	}
	if p.Config.User != p.image.Config.User {
		settings = append(settings, Setting{Before: p.image.Config.User, After: p.Config.User, Reason: p.settings[userSetting]})
	}
	return settings
}

// SetEnv sets a variable of the image.
func (p *Plan) SetEnv(name, value, reason string) {
	if old, set := lookupEnv(p.Config.Env, name); !set || old != value {
		p.Config.Env = slices.DeleteFunc(p.Config.Env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
		p.Config.Env = append(p.Config.Env, name+"="+value)
		p.steps++
	}
	p.settings[name] = reason
}

func (p *Plan) setUser(user, reason string) {
	if p.Config.User != user {
		p.Config.User, p.settings[userSetting] = user, reason
		p.steps++
	}
}

// lookupEnv returns the value of a variable in a list of NAME=VALUE. The last one counts.
func lookupEnv(env []string, name string) (value string, set bool) {
	for _, variable := range slices.Backward(env) {
		if value, set = strings.CutPrefix(variable, name+"="); set {
			return value, true
		}
	}
	return "", false
}

// Describe spells the owner and mode of a node, such as "999:0 drwxrwxr-x".
func Describe(n *rootfs.Node) string {
	if n == nil {
		return "absent"
	}
	text := fmt.Sprintf("%d:%d %s", n.UID, n.GID, n.ModeString())
	if n.Xattrs[rootfs.CapabilityXattr] != "" {
		text += " with a file capability"
	}
	return text
}

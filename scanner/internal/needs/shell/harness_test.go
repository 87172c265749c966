package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

func dir(name string, mode uint32) rootfs.Entry {
	return rootfs.Entry{Name: name, Type: rootfs.Dir, Mode: mode}
}

func file(name string, mode uint32, content string) rootfs.Entry {
	return rootfs.Entry{Name: name, Mode: mode, Size: int64(len(content)), Kept: []byte(content)}
}

func link(name, target string) rootfs.Entry {
	return rootfs.Entry{Name: name, Type: rootfs.Symlink, Mode: 0o777, Link: target}
}

const passwd = "root:x:0:0::/root:/bin/sh\napp:x:1500:1500::/home/app:/bin/sh\n"

// system has /open, which group 0 may write, and /closed, which it may not. The programs app and show are opaque.
func system() []rootfs.Entry {
	entries := []rootfs.Entry{
		dir("tmp", 0o1777), dir("root", 0o700), dir("open", 0o775), dir("closed", 0o755), link("bin", "usr/bin"),
		file("etc/passwd", 0o644, passwd), file("etc/group", 0o644, "root:x:0:\napp:x:1500:\n"), link("usr/bin/sh", "dash"),
		file("open/conf", 0o644, "port 80\n"), file("open/shared", 0o664, "one\n"), file("closed/conf", 0o644, "port 80\n"),
		file("closed/shared", 0o664, "one\n"), file("closed/private", 0o600, "text\n"), file("root/notes", 0o644, "text\n"),
	}
	for name := range strings.FieldsSeq("dash bash env app show gosu busybox") {
		entries = append(entries, file("usr/bin/"+name, 0o755, startup.ELFMagic))
	}
	return entries
}

// start describes a container. Its command is the script unless it has another.
type start struct {
	script  string
	command []string
	files   []rootfs.Entry
	pod     report.Pod
}

type followed struct {
	startup.Result
	run      *startup.Run
	programs []startup.Command
}

func (s start) follow(t testing.TB) followed {
	t.Helper()
	if !strings.HasPrefix(s.script, "#!") {
		s.script = "#!/bin/bash\n" + s.script
	}
	if s.command == nil {
		s.command = []string{"/start.sh", "app"}
	}
	tree, _ := rootfs.Merge([][]rootfs.Entry{slices.Concat(system(), []rootfs.Entry{file("start.sh", 0o755, s.script)}, s.files)}, rootfs.Containerd)
	c, err := platform.Setup(t.Context(), &layers.Snapshot{Tree: tree, Config: layers.Config{Cmd: s.command}}, "", s.pod)
	if err != nil {
		t.Fatal(err)
	}
	end := followed{run: startup.NewRun(t.Context(), c)}
	end.run.Inspect = func(cmd startup.Command) bool {
		if cmd.Path != "/start.sh" {
			end.programs = append(end.programs, cmd)
		}
		// These stand in for a recipe.
		if slices.Contains(cmd.Args, ":80") {
			end.run.Need(cmd, startup.Need{Op: startup.Listen, Port: 80, Level: startup.Certain})
		} else if len(cmd.Args) == 3 && cmd.Args[0] == "app" && cmd.Args[1] == "-c" {
			end.run.Need(cmd, startup.Need{Op: startup.Read, Path: cmd.Args[2], Level: startup.Certain, Basis: startup.Recipe})
			config, _ := end.run.ReadFile(cmd.Args[2])
			if name, found := strings.CutPrefix(config, "load "); found {
				at := report.Evidence{Source: cmd.Args[2], Line: 1}
				end.run.Need(cmd, startup.Need{Op: startup.Read, Path: name, Level: startup.Certain, Basis: startup.Recipe, Evidence: at})
			}
		}
		return false
	}
	follow(end.run, startup.Command{Args: c.Argv, Env: c.Env, Dir: c.WorkDir, Level: startup.Certain, Origin: report.Evidence{Source: "CMD", Text: "cmd"}}, process.MaxWork/16)
	if end.Result, err = end.run.Result(); err != nil {
		t.Fatal(err)
	}
	return end
}

var (
	levelNames = []string{"tolerated", "possible", "likely", "certain"}
	opNames    = strings.Fields("search read execute write create replace own listen passwd root unread")
)

// denials spells the denied needs, such as "certain write /closed/a; possible root".
func (e followed) denials() string {
	var all []string
	for _, r := range e.Records {
		if r.Denied {
			all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", levelNames[r.Level], opNames[r.Op], r.Path)))
		}
	}
	return strings.Join(all, "; ")
}

// shown spells the arguments of each call of show, with ? for unknown text.
func (e followed) shown() string {
	var all []string
	for _, p := range e.programs {
		if p.Args[0] == "show" {
			all = append(all, strings.Join(p.Args[1:], "|"))
		}
	}
	return strings.ReplaceAll(strings.Join(all, "; "), unknown, "?")
}

// scriptCase is a script and what is expected of it.
type scriptCase struct{ script, want string }

func expect(t *testing.T, cases []scriptCase, base start, spell func(followed) string) {
	t.Helper()
	for _, c := range cases {
		base.script = c.script
		if got := spell(base.follow(t)); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.script, got, c.want)
		}
	}
}

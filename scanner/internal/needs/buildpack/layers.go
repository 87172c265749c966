package buildpack

import (
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// addLayers gives env what the layers of one buildpack set: each bin goes on PATH, and then each file of env is a variable.
func addLayers(run *startup.Run, env map[string]string, layers []string, processType string) {
	for _, layer := range layers {
		if run.Exists(layer + "/bin") {
			env["PATH"] = layer + "/bin:" + env["PATH"]
		}
	}
	for _, layer := range layers {
		for _, dir := range [][]string{{layer, "env"}, {layer, "env.launch"}, {layer, "env.launch", processType}} {
			for _, file := range files(run, dir...) {
				setVariable(run, env, file)
			}
		}
	}
}

// setVariable applies a file that is named NAME or NAME.ACTION.
func setVariable(run *startup.Run, env map[string]string, file string) {
	name, action, _ := strings.Cut(path.Base(file), ".")
	value, ok := run.ReadFile(file)
	if !ok {
		value = startup.Unknown
	}
	run.NoteValue(name, value)
	delimiter, _ := run.ReadFile(path.Join(path.Dir(file), name+".delim"))
	switch before := env[name]; {
	case action == "delim", action == "default" && before != "":
	case action == "append" && before != "":
		env[name] = before + delimiter + value
	case action == "prepend" && before != "":
		env[name] = value + delimiter + before
	default:
		env[name] = value
	}
}

func subdirectories(run *startup.Run, dir string) []string { return entries(run, dir, rootfs.Dir) }

// files lists the directory that the parts lead to. With an empty last part there is none.
func files(run *startup.Run, parts ...string) []string {
	if parts[len(parts)-1] == "" {
		return nil
	}
	return entries(run, path.Join(parts...), rootfs.File)
}

func entries(run *startup.Run, dir string, kind rootfs.Type) []string {
	var found []string
	for _, name := range run.ReadDir(dir) {
		if entry, _ := run.Stat(path.Join(dir, name)); entry != nil && entry.Type == kind && run.Step() {
			found = append(found, path.Join(dir, name))
		}
	}
	return found
}

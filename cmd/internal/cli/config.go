package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/config"
	"github.com/uidready/uidready/cmd/internal/output"
)

const defaultConfigName = ".uidready.yaml"

// loadConfig reads the file of --config, or else the one in the working directory. --config "" reads none.
func (inv *invocation) loadConfig() error {
	inv.config = &config.File{}
	name := inv.configName
	if !inv.cmd.Flags().Changed("config") {
		for _, candidate := range []string{defaultConfigName, ".uidready.yml"} {
			if _, err := os.Lstat(candidate); errors.Is(err, fs.ErrNotExist) || output.Same(name, candidate) {
				continue
			}
			if name != "" {
				return fmt.Errorf("both %s and %s exist; remove one, or choose with --config", name, candidate)
			}
			name = candidate
		}
	}
	if name == "" {
		return nil
	}
	text, err := readText(name, nil)
	if err != nil {
		return fileError("config", name, err)
	}
	inv.config, err = config.Parse(name, text, vocabulary(inv.cmd.Root()))
	return err
}

// vocabulary lets one file hold the flags of every command.
func vocabulary(root *cobra.Command) config.Vocabulary {
	words := config.Vocabulary{Flags: []string{argsSetting}, Rules: ruleNames()}
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if isConfigurable(flag) {
				words.Flags = append(words.Flags, flag.Name)
			}
		})
	}
	slices.Sort(words.Flags)
	words.Flags = slices.Compact(words.Flags)
	words.ImageFlags = slices.DeleteFunc(flagNames(new(podLevel).configFlags()), func(name string) bool { return name == "recipes" })
	return words
}

func isConfigurable(flag *pflag.Flag) bool {
	return flag.Name != "help" && flag.Annotations[commandLineNote] == nil
}

// applyDefaults sets the flags that the command line left alone. The pod's flags have their own levels.
func (inv *invocation) applyDefaults() error {
	for _, setting := range inv.config.Defaults {
		flag := inv.cmd.Flags().Lookup(setting.Flag)
		if flag == nil || !isConfigurable(flag) || slices.Contains(flag.Annotations[headingNote], podHeading) {
			continue
		}
		if variable := flag.Annotations[variableNote]; variable != nil && os.Getenv(variable[0]) != "" {
			continue
		}
		if err := applySetting(flag, setting, inv.config.Name); err != nil {
			return err
		}
	}
	return nil
}

// applySetting gives a flag a value from the config file. One that the command line
// has set keeps its value or, if it is a list, has the file's values put before its own.
func applySetting(flag *pflag.Flag, setting config.Setting, configName string) error {
	values := slices.Clone(setting.Values)
	if flag.Annotations[cobra.BashCompFilenameExt] != nil || flag.Annotations[cobra.BashCompSubdirsInDir] != nil {
		for i, value := range values {
			if value != "-" && value != "" && !filepath.IsAbs(value) {
				values[i] = filepath.Join(filepath.Dir(configName), value)
			}
		}
	}
	if setting.List && flag.Name == "entrypoint" {
		array, _ := json.Marshal(values) // Strings always have a JSON form.
		values = []string{string(array)}
	}
	where := fmt.Sprintf("%s:%d: %s", configName, setting.Line, flag.Name)
	switch list, isList := flag.Value.(pflag.SliceValue); {
	case isList:
		if flag.Changed {
			values = append(values, list.GetSlice()...)
		}
		if err := list.Replace(values); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	case len(values) != 1:
		return fmt.Errorf("%s takes one value, not a list", where)
	case !flag.Changed:
		value := values[0]
		if word, ok := yamlBooleans[strings.ToLower(value)]; ok && flag.Value.Type() == "bool" {
			value = word
		}
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%s: %s", where, valueProblem(flag, value, err))
		}
	}
	flag.Changed = true
	return nil
}

// yamlBooleans are the spellings that YAML 1.1, and so Kubernetes, accepts beside Go's.
var yamlBooleans = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}

package cli

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/cmd/internal/config"
	"github.com/uidready/uidready/layers/textfile"
)

// resourceList is what kustomize hands to a function. Its items are read like those of any list.
type resourceList struct {
	Kind           string
	FunctionConfig struct{ Data, Spec map[string]yaml.Node } `yaml:"functionConfig"`
}

// readFunctionConfig sets the flags that a ResourceList on standard input names. The command line wins.
func readFunctionConfig(cmd *cobra.Command, args []string) error {
	if !slices.Equal(args, []string{"-"}) {
		return nil
	}
	text, err := textfile.Decode(cmd.InOrStdin())
	if err != nil {
		return fmt.Errorf("cannot read standard input: %w", err)
	}
	cmd.SetIn(bytes.NewReader(text))
	var list resourceList
	if !bytes.Contains(text, []byte("ResourceList")) {
		return nil
	} else if err := yaml.Unmarshal(text, &list); list.Kind != "ResourceList" {
		return nil // If it is broken, the audit says where.
	} else if err != nil {
		return fmt.Errorf("functionConfig: data must map flags to their values: %w", err)
	}
	for _, settings := range []map[string]yaml.Node{list.FunctionConfig.Data, list.FunctionConfig.Spec} {
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			node, flag := settings[name], cmd.Flags().Lookup(name)
			setting := config.Setting{Flag: name, Values: []string{node.Value}, List: node.Kind != yaml.ScalarNode, Line: node.Line}
			switch {
			case flag == nil:
				return fmt.Errorf("functionConfig: %q is no flag of uidready patch; write one as in its --help, without the dashes", name)
			case !isConfigurable(flag):
				return fmt.Errorf("functionConfig: --%s counts only on the command line; put it in the function's args", name)
			case setting.List && node.Decode(&setting.Values) != nil:
				return fmt.Errorf("functionConfig: %s takes a value, or a list of values", name)
			}
			if err := applySetting(flag, setting, "functionConfig"); err != nil {
				return err
			}
		}
	}
	return nil
}

package podcontext

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
)

type environment struct {
	variables []report.EnvVar
	index     map[string]int
	more      bool
}

func (d Describer) key(name string) manifest.Key {
	return manifest.Key{Namespace: d.Namespace, Name: name}
}

func (d Describer) environment(container *corev1.Container) *environment {
	env := &environment{index: map[string]int{}}
	for _, source := range container.EnvFrom {
		var data manifest.Data
		if source.ConfigMapRef != nil {
			data = d.Inventory.ConfigMaps[d.key(source.ConfigMapRef.Name)]
		} else if source.SecretRef != nil {
			data = d.Inventory.Secrets[d.key(source.SecretRef.Name)]
		}
		env.more = env.more || data == nil
		for _, name := range slices.Sorted(maps.Keys(data)) {
			env.set(source.Prefix+name, data[name])
		}
	}
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
			env.set(variable.Name, new(env.expand(variable.Value)))
		case from.ConfigMapKeyRef != nil:
			ref := from.ConfigMapKeyRef
			data := d.Inventory.ConfigMaps[d.key(ref.Name)]
			if value, present := data[ref.Key]; present || data == nil {
				env.set(variable.Name, withhold(ref.Key, value))
			}
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			env.set(variable.Name, &d.Namespace)
		default:
			env.set(variable.Name, nil)
		}
	}
	return env
}

// withhold returns nil for a value that its name marks as a secret.
func withhold(name string, value *string) *string {
	// A real password may begin with "$" or "-", which in a script would be a reference or a flag.
	if value == nil || secrets.IsName(name) && secrets.IsSecret(name, strings.TrimLeft(*value, "$-#*")) {
		return nil
	}
	return value
}

// set records a variable; a nil value is one that we cannot see.
func (e *environment) set(name string, value *string) {
	variable := report.EnvVar{Name: name, Unknown: true}
	if value = withhold(name, value); value != nil && !strings.Contains(*value, platform.UnknownValue) {
		variable = report.EnvVar{Name: name, Value: secrets.Mask(*value)}
	}
	if i, again := e.index[name]; again {
		e.variables[i] = variable
		return
	}
	e.index[name] = len(e.variables)
	e.variables = append(e.variables, variable)
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// maxExpansion is the kernel's limit on one argument. Variables that double each other would pass any.
const maxExpansion = 128 << 10

// expand replaces $(NAME) as the kubelet does, which leaves a name that it does not know.
func (e *environment) expand(text string) string {
	size := len(text)
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		i, defined := e.index[match[2:len(match)-1]]
		if !defined {
			return match
		}
		if size += len(e.variables[i].Value); e.variables[i].Unknown || size > maxExpansion {
			return platform.UnknownValue
		}
		return e.variables[i].Value
	})
}

// command expands and masks a command line.
func (e *environment) command(argv []string) []string {
	var out []string
	for i, arg := range argv {
		masked := secrets.Mask(e.expand(arg))
		// Some secrets show only beside the words before them, as in "--password", "x" or "mysql", "-px".
		if i > 0 && !strings.ContainsAny(arg, " \n") {
			line := secrets.Mask(argv[0] + " " + argv[i-1] + " " + masked)
			if last := line[strings.LastIndex(line, " ")+1:]; strings.Contains(last, secrets.Hidden) {
				masked = last
			}
		}
		if i > 0 && strings.HasPrefix(argv[i-1], "-") && !strings.Contains(argv[i-1], "=") && !strings.HasPrefix(arg, "-") && secrets.IsSecret(argv[i-1], masked) {
			masked = secrets.Hidden
		}
		out = append(out, masked)
	}
	return out
}

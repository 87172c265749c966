package podcontext

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
			env.set(source.Prefix+name, d.entry(data, name, source.SecretRef != nil))
		}
	}
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
			env.set(variable.Name, report.EnvVar{Value: env.expand(variable.Value)})
		case from.ConfigMapKeyRef != nil:
			ref := from.ConfigMapKeyRef
			data := d.Inventory.ConfigMaps[d.key(ref.Name)]
			if _, present := data[ref.Key]; present || data == nil {
				env.set(variable.Name, d.entry(data, ref.Key, false))
			}
		case from.SecretKeyRef != nil:
			env.set(variable.Name, d.entry(d.Inventory.Secrets[d.key(from.SecretKeyRef.Name)], from.SecretKeyRef.Key, true))
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			env.set(variable.Name, report.EnvVar{Value: d.Namespace})
		default:
			env.set(variable.Name, report.EnvVar{Unknown: true})
		}
	}
	return env
}

// entry returns, with no name yet, what a key of a ConfigMap or Secret holds.
func (d Describer) entry(data manifest.Data, key string, isSecret bool) report.EnvVar {
	switch value := data[key]; {
	case value == nil:
		return report.EnvVar{Unknown: true}
	case isSecret && !d.ReadSecrets:
		return report.EnvVar{Unknown: true, Withheld: true}
	default:
		// A file called token.conf is no secret, but a key called password that holds one line is.
		return report.EnvVar{Value: *value, Private: isSecret || secrets.IsSecret(key, *value) && !strings.Contains(strings.TrimSpace(*value), "\n")}
	}
}

func (e *environment) set(name string, variable report.EnvVar) {
	if strings.Contains(variable.Value, report.UnknownText) {
		variable = report.EnvVar{Unknown: true}
	}
	variable.Name = name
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
			return report.UnknownText
		}
		return e.variables[i].Value
	})
}

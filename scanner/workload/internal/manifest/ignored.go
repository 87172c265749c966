package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// IgnoredField is a security field that stands where the API server drops it.
type IgnoredField struct {
	Field
	// Spelling and Place say what it should be, where that is known.
	Spelling, Place string
}

// securityFields are those whose loss changes how a pod is admitted or run, by the place where they count.
var securityFields = map[string]string{
	"the pod's securityContext":                  "fsGroup fsGroupChangePolicy supplementalGroups sysctls seLinuxChangePolicy",
	"a container's securityContext":              "capabilities privileged allowPrivilegeEscalation readOnlyRootFilesystem procMount",
	"the pod's or a container's securityContext": "runAsUser runAsGroup runAsNonRoot seLinuxOptions seccompProfile appArmorProfile",
	"the pod's spec":                             "hostNetwork hostPID hostIPC hostUsers serviceAccountName serviceAccount",
	"an entry of a container's ports":            "hostPort",
	"":                                           "securityContext podSecurityContext containerSecurityContext",
}

func securityField(name string) (spelling, place string) {
	for place, names := range securityFields {
		for spelling := range strings.FieldsSeq(names) {
			if strings.EqualFold(name, spelling) {
				return spelling, place
			}
		}
	}
	return "", ""
}

// ignored picks the security fields among those that the pod's type lacks, and those above the pod.
func (p *parser) ignored(root *yaml.Node, path, unknown []string) []IgnoredField {
	var candidates []string
	// Above any other place, the fields are an operator's own.
	for depth := 0; depth < len(path) && isUsualPath(path); depth++ {
		for key := range pairs(child(root, path[:depth]...)) {
			candidates = append(candidates, strings.Join(append(slices.Clone(path[:depth]), key.Value), "."))
		}
	}
	for _, field := range unknown {
		candidates = append(candidates, strings.Join(append(slices.Clone(path), field), "."))
	}
	var fields []IgnoredField
	for _, field := range candidates {
		name := field[strings.LastIndex(field, ".")+1:]
		spelling, place := securityField(name)
		// Charts leave their own switch, enabled, in a security context. Anything else there was meant to count.
		if spelling != "" || strings.Contains(field, ".securityContext.") && name != "enabled" {
			_, line := find(root, steps(field)...)
			fields = append(fields, IgnoredField{Field{field, p.fileLine(line)}, spelling, place})
		}
	}
	return fields
}

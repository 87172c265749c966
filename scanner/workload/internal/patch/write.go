package patch

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// object is a piece of a manifest, as JSON decodes it.
type object = map[string]any

// byName are the lists that a strategic merge matches by name.
var byName = []string{"initContainers", "containers", "ephemeralContainers", "volumes", "env"}

// templateSchema is a comment that kustomize reads. It has no schema for a DeploymentConfig or a custom resource, and
// without one it replaces lists, so that the patch would have to repeat each container with its variables.
const templateSchema = `# {"$ref":"#/definitions/io.k8s.api.core.v1.%s"}`

// YAML returns the change as one document of a strategic merge patch, with its steps as comments.
func (p *Patch) YAML() ([]byte, error) {
	w := p.Workload
	p = &Patch{Workload: w, Steps: slices.Clone(p.Steps), Template: p.Template.DeepCopy()}
	p.spellProtocols()
	before, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&w.Template)
	if err != nil {
		return nil, err
	}
	after, err := runtime.DefaultUnstructuredConverter.ToUnstructured(p.Template)
	if err != nil {
		return nil, err
	}
	body := diffObjects(before, after)
	definition := "PodTemplateSpec"
	if w.SpecOnly {
		body, _ = body["spec"].(object)
		definition = "PodSpec"
	}
	for _, key := range slices.Backward(w.Target.Path) {
		body = object{key: body}
	}
	metadata, ok := body["metadata"].(object)
	if !ok {
		metadata = object{}
	}
	if metadata["name"] = w.Target.Name; w.Target.Namespace != "" {
		metadata["namespace"] = w.Target.Namespace
	}
	body["apiVersion"], body["kind"], body["metadata"] = w.APIVersion, w.Kind, metadata

	comments := []string{w.String() + ":"}
	for _, step := range p.Steps {
		comments = append(comments, "- "+step)
	}
	document, err := Document(comments, body)
	if path := w.Target.Path; w.Kind == "DeploymentConfig" || w.IsCustom() {
		key := "\n" + strings.Repeat("  ", len(path)-1) + path[len(path)-1] + ":"
		document = bytes.Replace(document, []byte(key+"\n"), fmt.Appendf([]byte(key), " "+templateSchema+"\n", definition), 1)
	}
	return document, err
}

// spellProtocols keeps two ports of one number apart. Where one names no protocol, kustomize drops the other
// from any workload that it patches.
func (p *Patch) spellProtocols() {
	for _, container := range scc.Containers(&p.Template.Spec) {
		for i, port := range container.Ports {
			twin := func(other corev1.ContainerPort) bool {
				return other.ContainerPort == port.ContainerPort && other.Protocol != ""
			}
			if port.Protocol == "" && slices.ContainsFunc(container.Ports, twin) {
				container.Ports[i].Protocol = corev1.ProtocolTCP
				p.step(safe, "name the protocol of port %d, which kustomize needs to keep both", port.ContainerPort)
			}
		}
	}
}

// Document writes one document of a YAML stream. Text from a manifest cannot break out of its comment.
func Document[T any](comments []string, body T) ([]byte, error) {
	out := []byte("---\n")
	for _, comment := range comments {
		out = fmt.Appendf(out, "# %s\n", strings.Map(func(r rune) rune {
			if !unicode.IsPrint(r) {
				return ' '
			}
			return r
		}, comment))
	}
	encoded, err := yaml.Marshal(body)
	return append(out, encoded...), err
}

func diffObjects(before, after object) object {
	diff := object{}
	for key, old := range before {
		if _, kept := after[key]; !kept {
			diff[key] = nil
			// Other patches may add annotations, so name each one.
			if annotations, ok := old.(object); ok && key == "annotations" {
				diff[key] = diffObjects(annotations, nil)
			}
		}
	}
	for key, value := range after {
		if !reflect.DeepEqual(before[key], value) {
			diff[key] = diffValues(key, before[key], value)
		}
	}
	return diff
}

func diffValues(key string, before, after any) any {
	switch after := after.(type) {
	case object:
		old, _ := before.(object)
		return diffObjects(old, after)
	case []any:
		old, _ := before.([]any)
		switch {
		case slices.Contains(byName, key):
			return diffNamedLists(old, after)
		case key == "ports", key == "volumeMounts":
			// A merge would keep the removed fields, and two ports may share the number by which they are matched.
			return append([]any{object{"$patch": "replace"}}, after...)
		}
	}
	return after
}

// namedLists names the unchanged entries too, because kustomize moves those that a patch names to the front.
func diffNamedLists(before, after []any) []any {
	var diff []any
	for _, entry := range before {
		old, _ := entry.(object)
		change := object{"$patch": "delete"}
		for _, candidate := range after {
			if current, _ := candidate.(object); current["name"] == old["name"] {
				change = diffObjects(old, current)
			}
		}
		change["name"] = old["name"]
		diff = append(diff, change)
	}
	for _, entry := range after {
		added, _ := entry.(object)
		if !slices.ContainsFunc(before, func(old any) bool { return old.(object)["name"] == added["name"] }) {
			diff = append(diff, added)
		}
	}
	return diff
}

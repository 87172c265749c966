package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// templatePaths says where each kind of workload keeps its pod.
var templatePaths = map[string][]string{
	"v1 Pod":                                nil,
	"v1 ReplicationController":              {"spec", "template"},
	"apps/v1 Deployment":                    {"spec", "template"},
	"apps/v1 StatefulSet":                   {"spec", "template"},
	"apps/v1 DaemonSet":                     {"spec", "template"},
	"apps/v1 ReplicaSet":                    {"spec", "template"},
	"batch/v1 Job":                          {"spec", "template"},
	"batch/v1 CronJob":                      {"spec", "jobTemplate", "spec", "template"},
	"apps.openshift.io/v1 DeploymentConfig": {"spec", "template"},
	"v1 DeploymentConfig":                   {"spec", "template"}, // oc still adds the group
}

func isUsualPath(path []string) bool {
	return slices.Equal(path, templatePaths["apps/v1 Deployment"]) || slices.Equal(path, templatePaths["batch/v1 CronJob"])
}

// Workload is an object that makes pods.
type Workload struct {
	APIVersion, Kind string
	Key
	// NamespaceGiven is set when the object names its namespace itself.
	NamespaceGiven bool
	Location       *report.Location
	// Template is the pod as written.
	Template corev1.PodTemplateSpec
	// SpecOnly is set for a pod that is only a spec, and so can take no annotation.
	SpecOnly bool
	// Target says how a strategic merge patch gets at the pod. It is nil where none can.
	Target *Target
	// Hook is set for a hook of Helm.
	Hook bool
	// ClaimTemplates are a StatefulSet's, or those of a kind like it.
	ClaimTemplates []corev1.PersistentVolumeClaim
	// Storage is the field from which an operator makes claims that the pod does not show, such as "spec.storage".
	Storage string
	// Ignored lists the security fields that stand where the API server drops them.
	Ignored []IgnoredField
	// Finished is set for a pod that has ended.
	Finished bool

	owner  *metav1.OwnerReference
	lines  []Field
	origin origin
	holder string
}

// Field is a path in an object, and its line in the file.
type Field struct {
	Path string
	Line int
}

func (w *Workload) String() string { return w.Kind + " " + w.Namespace + "/" + w.Name }

// ServiceAccount names the account that the pods run as.
func (w *Workload) ServiceAccount() string {
	return cmp.Or(w.Template.Spec.ServiceAccountName, w.Template.Spec.DeprecatedServiceAccount, "default")
}

// IsCustom reports whether the workload is of no built-in kind.
func (w *Workload) IsCustom() bool {
	group, _, _ := strings.Cut(w.APIVersion, "/")
	return strings.Contains(group, ".") && w.Kind != "DeploymentConfig"
}

// BarsPortSysctl says why the pod cannot have the sysctl that opens the low ports, or returns "" if it can.
func (w *Workload) BarsPortSysctl() string {
	switch {
	case strings.HasPrefix(w.APIVersion, "serving.knative.dev/"): // whatever its feature flags
		return "Knative refuses a pod with sysctls"
	case w.Template.Spec.HostNetwork:
		return "a pod in the node's network cannot set a network sysctl"
	}
	return ""
}

func (w *Workload) namesImages() bool {
	return slices.ContainsFunc(w.Template.Spec.Containers, func(c corev1.Container) bool { return c.Image != "" })
}

// Locate returns the place of the first of the given fields that the pod's spec has, such as
// "containers[0].securityContext.runAsUser", or else that of the workload.
func (w *Workload) Locate(fields ...string) *report.Location {
	for _, path := range fields {
		if i := slices.IndexFunc(w.lines, func(f Field) bool { return f.Path == path }); i >= 0 {
			return w.At(w.lines[i].Line)
		}
	}
	return w.Location
}

// With returns the workload with another pod. Its places are still those of the input, although init containers may be gone.
func (w *Workload) With(template *corev1.PodTemplateSpec) *Workload {
	const list = "initContainers["
	changed := *w
	changed.Template = *template
	changed.lines = slices.DeleteFunc(slices.Clone(w.lines), func(f Field) bool { return strings.HasPrefix(f.Path, list) })
	for now, container := range template.Spec.InitContainers {
		was := slices.IndexFunc(w.Template.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == container.Name })
		for _, f := range w.lines {
			if rest, ok := strings.CutPrefix(f.Path, list+strconv.Itoa(was)+"]"); ok {
				changed.lines = append(changed.lines, Field{list + strconv.Itoa(now) + "]" + rest, f.Line})
			}
		}
	}
	return &changed
}

// At returns a line of the workload's file; nil if it came from a cluster.
func (w *Workload) At(line int) *report.Location {
	if w.Location == nil {
		return nil
	}
	return &report.Location{File: w.Location.File, Line: line, Template: w.Location.Template}
}

// VolumeField is the field of the named volume, such as "volumes[1]".
func (w *Workload) VolumeField(name string) string {
	i := slices.IndexFunc(w.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
	return "volumes[" + strconv.Itoa(i) + "]"
}

// Target is an object as kustomize finds it, and the keys that lead to its pod. The Namespace may be empty.
type Target struct {
	Key
	Path []string
}

// target returns nil for a pod below a list, which kustomize could only replace as a whole.
func (p *parser) target(o object, at site) *Target {
	for depth := range at.path {
		if child(o.node, at.path[:depth]...).Kind != yaml.MappingNode {
			return nil
		}
	}
	switch {
	case o.inside:
		return nil
	case p.patchedAs != nil:
		return &Target{*p.patchedAs, at.path}
	}
	return &Target{Key{text(o.node, "metadata", "namespace"), cmp.Or(text(o.node, "metadata", "name"), o.Name)}, at.path}
}

func (p *parser) workload(o object, at site) error {
	template := child(o.node, at.path...)
	if at.bare {
		template = &yaml.Node{Kind: yaml.MappingNode, Line: template.Line, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "spec"}, template}}
	}
	if list := child(template, "spec", "containers"); list == nil || len(list.Content) == 0 {
		return &problem{o.node.Line, "it has nothing at " + strings.Join(append(slices.Clone(at.path), "spec", "containers"), ".") +
			"; if it is a patch, name the directory of its kustomization"}
	}
	w := &Workload{
		APIVersion: o.apiVersion, Kind: o.kind, Key: o.Key, Location: o.at, SpecOnly: at.bare, Target: p.target(o, at),
		NamespaceGiven: text(o.node, "metadata", "namespace") != "",
		Hook:           text(o.node, "metadata", "annotations", "helm.sh/hook") != "",
		Finished:       slices.Contains([]string{"Succeeded", "Failed"}, text(o.node, "status", "phase")),
		holder:         o.holder, origin: origin{p.document, p.root, slices.Concat(o.path, at.path)},
	}
	unknown, err := decode(template, &w.Template)
	if err != nil {
		return err
	}
	// An operator's kinds keep claims beside the pod, as a StatefulSet does, or near it.
	beside := child(o.node, at.path[:max(len(at.path), 1)-1]...)
	claims := cmp.Or(child(beside, "volumeClaimTemplates"), child(template, "spec", "volumeClaimTemplates"), child(o.node, "spec", "volumeClaimTemplates"))
	if claims != nil && (o.kind == "StatefulSet" || w.IsCustom()) {
		if _, err := decode(claims, &w.ClaimTemplates); err != nil {
			return err
		}
	}
	if w.IsCustom() {
		w.Storage = storageField(o.node, at.path)
	}
	if references := child(o.node, "metadata", "ownerReferences"); references != nil {
		var meta metav1.ObjectMeta
		if _, err := decode(references, &meta.OwnerReferences); err != nil {
			return err
		}
		w.owner = metav1.GetControllerOf(&meta)
	}
	p.recordLines(w, child(template, "spec"), "")
	for field, container := range scc.Containers(&w.Template.Spec) {
		if strings.Contains(container.Image+container.Name+w.ServiceAccount(), "{{") {
			_, line := find(template, steps("spec."+field+".image")...)
			return &problem{line, unrendered}
		}
	}
	if !at.bare { // a bare spec is mixed with its operator's own fields
		w.Ignored = p.ignored(o.node, at.path, unknown)
	}
	p.add(func(inv *Inventory) { inv.Workloads = append(inv.Workloads, w) })
	return nil
}

// steps splits a path such as "containers[0].image".
func steps(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// recordLines keeps the lines of the fields that findings point to, so that the tree can be let go.
func (p *parser) recordLines(w *Workload, n *yaml.Node, prefix string) {
	for key, value := range pairs(n) {
		switch key.Value {
		case "initContainers", "containers", "ephemeralContainers", "volumes":
			for i, item := range value.Content {
				path := prefix + key.Value + "[" + strconv.Itoa(i) + "]"
				w.lines = append(w.lines, Field{path, p.fileLine(item.Line)})
				p.recordLines(w, item, path+".")
			}
		case "securityContext":
			for field := range pairs(value) {
				w.lines = append(w.lines, Field{prefix + "securityContext." + field.Value, p.fileLine(field.Line)})
			}
		case "hostNetwork", "hostPID", "hostIPC", "hostUsers", "image", "ports", "volumeMounts":
			w.lines = append(w.lines, Field{prefix + key.Value, p.fileLine(key.Line)})
		}
	}
}

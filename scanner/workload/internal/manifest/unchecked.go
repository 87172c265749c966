package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/scanner/report"
)

// removedAPIs gives, by apiVersion or by apiVersion and kind, the release 4.minor that stopped serving it and its successor.
var removedAPIs = map[string]struct {
	minor     int
	successor string
}{
	"extensions/v1beta1":                         {4, "apps/v1"},
	"extensions/v1beta1 Ingress":                 {9, "networking.k8s.io/v1"},
	"extensions/v1beta1 NetworkPolicy":           {4, "networking.k8s.io/v1"},
	"extensions/v1beta1 PodSecurityPolicy":       {4, "an SCC"},
	"apps/v1beta1":                               {4, "apps/v1"},
	"apps/v1beta2":                               {4, "apps/v1"},
	"batch/v2alpha1":                             {8, "batch/v1"},
	"batch/v1beta1":                              {12, "batch/v1"},
	"policy/v1beta1":                             {12, "policy/v1"},
	"policy/v1beta1 PodSecurityPolicy":           {12, "an SCC"},
	"rbac.authorization.k8s.io/v1alpha1":         {9, "rbac.authorization.k8s.io/v1"},
	"rbac.authorization.k8s.io/v1beta1":          {9, "rbac.authorization.k8s.io/v1"},
	"networking.k8s.io/v1beta1 Ingress":          {9, "networking.k8s.io/v1"},
	"apiextensions.k8s.io/v1beta1":               {9, "apiextensions.k8s.io/v1"},
	"apiregistration.k8s.io/v1beta1":             {9, "apiregistration.k8s.io/v1"},
	"scheduling.k8s.io/v1beta1":                  {9, "scheduling.k8s.io/v1"},
	"storage.k8s.io/v1beta1 CSIDriver":           {9, "storage.k8s.io/v1"},
	"storage.k8s.io/v1beta1 StorageClass":        {9, "storage.k8s.io/v1"},
	"autoscaling/v2beta1":                        {12, "autoscaling/v2"},
	"autoscaling/v2beta2":                        {13, "autoscaling/v2"},
	admission + "MutatingWebhookConfiguration":   {9, "admissionregistration.k8s.io/v1"},
	admission + "ValidatingWebhookConfiguration": {9, "admissionregistration.k8s.io/v1"},
}

const admission = "admissionregistration.k8s.io/v1beta1 "

// servedAs returns the API version whose fields an object has, and notes one that the release refuses.
func (p *parser) servedAs(o object) (version string, served bool) {
	api, ok := removedAPIs[o.apiVersion+" "+o.kind]
	if !ok {
		api, ok = removedAPIs[o.apiVersion]
	}
	switch {
	case !ok:
		return o.apiVersion, true
	case !p.release.AtLeast(4, api.minor):
		return api.successor, true
	}
	p.add(func(inv *Inventory) {
		inv.Notice(report.Error, o.at, "%s was not checked: its API version %s was removed in OpenShift 4.%d, so the cluster refuses it; use %s",
			o.String(), o.apiVersion, api.minor, api.successor)
	})
	return "", false
}

// repeatedKeys fails for objects that run into each other. Of any other two equal keys in an object, kubectl takes
// the later, and a warning says so.
func (p *parser) repeatedKeys(n *yaml.Node, inObject bool) error {
	isObject := child(n, "kind") != nil && cmp.Or(child(n, "metadata"), child(n, "items")) != nil
	inObject = inObject || isObject
	first := map[string]int{}
	for key := range pairs(n) {
		line, repeated := first[key.Value]
		switch {
		case !repeated:
			first[key.Value] = key.Line
		case isObject && slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "items"}, key.Value):
			return &problem{key.Line, fmt.Sprintf(`an object was not checked: %q is already set%s; put a line "---" between two manifests`, key.Value, p.inLine(line))}
		case inObject && key.Tag != "!!merge":
			p.notice(report.Warning, key.Line, "%q is already set%s, and only the later counts", key.Value, p.inLine(line))
		}
	}
	for _, inner := range n.Content {
		if err := p.repeatedKeys(inner, inObject); err != nil {
			return err
		}
	}
	return nil
}

// mayMakePods notes the kind of an object that is not read.
func (p *parser) mayMakePods(kind string) {
	p.add(func(inv *Inventory) { inv.unseen[kind] = true })
}

// kindless deals with a tree that has no kind. A chart's values may lie beside its manifests; a damaged object must not pass.
func (p *parser) kindless(n *yaml.Node) {
	for key := range pairs(n) {
		if strings.EqualFold(key.Value, "metadata") || strings.EqualFold(key.Value, "spec") || strings.EqualFold(key.Value, "items") && holdsPods(n) {
			p.notice(report.Error, n.Line, "an object was not checked: it lacks apiVersion or kind, spelled so")
			return
		}
	}
	if helmAction.MatchString(n.Value) {
		p.fail(&problem{n.Line, unrendered}, "")
		return
	}
	if holdsPods(n) {
		p.mayMakePods("objects without a kind")
	}
	p.notice(report.Info, n.Line, "skipped: this is not a Kubernetes object, as it has no apiVersion and kind")
}

// IsCustomGroup reports whether an API group is neither Kubernetes' nor OpenShift's.
func IsCustomGroup(group string) bool {
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") && !strings.HasSuffix(group, ".openshift.io")
}

// isMisspelled reports whether an object of no known kind was meant to be one that admission depends on.
func isMisspelled(o object) bool {
	meant := []string{"namespace", "serviceaccount", "role", "clusterrole", "rolebinding", "clusterrolebinding", "securitycontextconstraints"}
	return slices.Contains(meant, strings.ToLower(o.kind)) ||
		cmp.Or(child(o.node, "spec", "containers"), child(o.node, "spec", "template"), child(o.node, "spec", "jobTemplate")) != nil
}

// holdsPods reports whether a tree has containers, an image or a pod's security settings in it.
func holdsPods(n *yaml.Node) bool {
	for key, value := range pairs(n) {
		switch key.Value {
		case "containers", "initContainers", "podTemplate", "securityContext", "podSecurityContext":
			return true
		case "image", "imageName":
			if value.Value != "" {
				return true
			}
		case "metadata", "status":
			continue
		}
		if holdsPods(value) {
			return true
		}
	}
	return slices.ContainsFunc(entries(n), holdsPods)
}

package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/scanner/report"
)

// A site is where an object keeps a pod.
type site struct {
	path []string
	// bare is set for a pod's spec that has no template around it.
	bare bool
	// name is the pod's own, if it has one.
	name string
	// whole is set for a workload with its own kind, such as a Deployment that is to be sent to another cluster.
	whole bool
	// partial is set for containers without an image, which only add to those that an operator makes.
	partial bool
}

// isPodSpec tells a pod from a schema, a pattern, or an overlay to the containers that an operator makes.
func isPodSpec(n *yaml.Node) bool {
	containers := child(n, "containers")
	return containers != nil && containers.Kind == yaml.SequenceNode &&
		slices.ContainsFunc(containers.Content, func(c *yaml.Node) bool { return text(c, "image") != "" })
}

// findPods returns the sites below n, which lies at path and in an entry of that name.
func findPods(n *yaml.Node, path []string, name string) (sites []site) {
	if len(path) > 0 {
		templatePath, known := templatePaths[text(n, "apiVersion")+" "+text(n, "kind")]
		switch {
		case known && text(n, "metadata", "name") != "" && isPodSpec(child(child(n, templatePath...), "spec")):
			return []site{{path: path, whole: true}}
		case isPodSpec(n):
			return []site{{path: path, name: name, bare: true}}
		case isPodSpec(child(n, "spec")):
			return []site{{path: path, name: name}}
		case len(entries(child(n, "containers")))+len(entries(child(n, "initContainers"))) > 0:
			sites = []site{{partial: true}}
		}
	}
	for key, value := range pairs(n) {
		if len(value.Content) > 0 && key.Value != "status" && key.Value != "metadata" {
			sites = append(sites, findPods(value, slices.Concat(path, []string{key.Value}), name)...)
		}
	}
	for i := 0; n.Kind == yaml.SequenceNode && i < len(n.Content); i++ {
		entry := n.Content[i]
		own := cmp.Or(text(entry, "name"), text(entry, "groupName"), text(entry, "metadata", "name"), name)
		sites = append(sites, findPods(entry, slices.Concat(path, []string{strconv.Itoa(i)}), own)...)
	}
	return sites
}

// embedded reads the pods of an object that is no built-in workload, and reports whether it has any and spells out all.
func (p *parser) embedded(o object) bool {
	all := findPods(o.node, nil, "")
	sites := slices.DeleteFunc(slices.Clone(all), func(at site) bool { return at.partial })
	for _, at := range sites {
		if at.whole {
			p.object(o.inner(at.path...))
			continue
		}
		inner := o
		inner.Name = cmp.Or(at.name, o.Name)
		if alike := slices.DeleteFunc(slices.Clone(sites), func(other site) bool { return other.whole || other.name != at.name }); len(alike) > 1 {
			inner.Name += "/" + distinction(at, alike)
		}
		if inner.Name != o.Name {
			inner.holder = o.Name
		}
		// Elsewhere than in the usual place, what looks like a pod may follow its operator's own types and placeholders.
		if err := p.workload(inner, at); err != nil && slices.Equal(at.path, []string{"spec", "template"}) {
			p.fail(err, o.String())
		} else if err != nil {
			p.notChecked(report.Warning, o, "what it has at "+strings.Join(at.path, ".")+" is no plain pod; "+auditItsPods)
		}
	}
	return len(sites) > 0 && len(sites) == len(all) && !imageBeside(o.node, nil, sites)
}

// imageBeside reports whether n, which lies at path, names an image outside the sites. Those may then be only its sidecars.
func imageBeside(n *yaml.Node, path []string, sites []site) bool {
	if image := child(n, "image"); image != nil && (text(image) != "" || len(image.Content) > 0) {
		return true
	}
	if slices.ContainsFunc(sites, func(at site) bool { return slices.Equal(at.path, path) }) {
		return false
	}
	for key, value := range pairs(n) {
		if key.Value != "status" && key.Value != "metadata" && imageBeside(value, slices.Concat(path, []string{key.Value}), sites) {
			return true
		}
	}
	for i, entry := range entries(n) {
		if imageBeside(entry, slices.Concat(path, []string{strconv.Itoa(i)}), sites) {
			return true
		}
	}
	return false
}

var storageKey = regexp.MustCompile(`(?i)storage|persisten|volumeclaim|pvc`)

// storageField names a setting for lasting storage on the way from an object to its pod, or returns "".
func storageField(n *yaml.Node, path []string) string {
	for depth, step := range append(slices.Clone(path), "") {
		for key, value := range pairs(n) {
			off := value.Value == "false" || text(value, "enabled") == "false" || child(value, "emptyDir") != nil
			if storageKey.MatchString(key.Value) && !off && (len(value.Content) > 0 || text(value) != "") {
				return strings.Join(append(slices.Clone(path[:depth]), key.Value), ".")
			}
		}
		n = child(n, step)
	}
	return ""
}

// distinction names a site by the steps of its path that not all the others take.
func distinction(at site, all []site) string {
	own := slices.DeleteFunc(slices.Clone(at.path), func(step string) bool {
		return !slices.ContainsFunc(all, func(other site) bool { return !slices.Contains(other.path, step) })
	})
	if len(own) == 0 {
		own = at.path
	}
	return strings.Join(own, ".")
}

// nameApart puts the holder's name before that of an embedded workload which has a namesake, since reports go by names.
func nameApart(workloads []*Workload) {
	first, shared := map[workloadID]string{}, map[workloadID]bool{}
	for _, w := range workloads {
		key := w.id()
		if holder, seen := first[key]; !seen {
			first[key] = w.holder
		} else if holder != w.holder {
			shared[key] = true
		}
	}
	for _, w := range workloads {
		if w.holder != "" && shared[w.id()] {
			w.Name = w.holder + "/" + w.Name
		}
	}
}

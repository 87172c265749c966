package manifest

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/uidready/uidready/scanner/report"
)

var (
	textParameter  = regexp.MustCompile(`\$\{(\w+)\}`)
	valueParameter = regexp.MustCompile(`^\$\{\{(\w+)\}\}$`)
)

// template reads the objects of an OpenShift Template as "oc process" makes them from the parameters' defaults.
func (p *parser) template(o object) {
	values := map[string]string{}
	var open []string
	for _, parameter := range entries(child(o.node, "parameters")) {
		name, value := text(parameter, "name"), text(parameter, "value")
		switch {
		case value == "" && text(parameter, "generate") != "":
		case value == "" && string(asJSON(cmp.Or(child(parameter, "required"), parameter))) == "true":
			open = append(open, name)
		default:
			values[name] = value
		}
	}
	if len(open) > 0 {
		p.notice(report.Warning, o.node.Line, "%s has no default for %s; to give values, run: oc process --local -f FILE -p NAME=VALUE | uidready audit -", o, strings.Join(open, ", "))
	}
	for i, item := range entries(child(o.node, "objects")) {
		// A namespace counts only if a parameter gives it.
		if namespace := child(item, "metadata", "namespace"); namespace != nil && !strings.Contains(namespace.Value, "${") {
			namespace.Value = ""
		}
		visit(item, func(n *yaml.Node) { substitute(n, values) })
		visit(item, func(n *yaml.Node) {
			if image := child(n, "image"); image != nil && strings.Contains(image.Value, "${") {
				image.Value = " " // as for an image that a trigger fills in
			}
		})
		p.object(o.inner("objects", strconv.Itoa(i)))
	}
}

// substitute leaves a parameter whose value is not known as it is written.
func substitute(n *yaml.Node, values map[string]string) {
	if match := valueParameter.FindStringSubmatch(n.Value); match != nil {
		if value, known := values[match[1]]; known {
			n.Value = value
			if roots, _, err := jsonTrees([]byte(value)); err == nil && len(roots) == 1 {
				visit(roots[0], func(inner *yaml.Node) { inner.Line = n.Line })
				*n = *roots[0]
			}
		}
		return
	}
	n.Value = textParameter.ReplaceAllStringFunc(n.Value, func(reference string) string {
		value, known := values[reference[2:len(reference)-1]]
		if !known {
			return reference
		}
		n.Style = yaml.DoubleQuotedStyle // it stays text, whatever it looks like
		return value
	})
}

// serviceVersion reads what the Operator Lifecycle Manager makes of a ClusterServiceVersion: deployments, and their accounts' roles.
func (p *parser) serviceVersion(o object) error {
	install := child(o.node, "spec", "install", "spec")
	for i := range entries(child(install, "deployments")) {
		deployment := o.inner("spec", "install", "spec", "deployments", strconv.Itoa(i))
		deployment.apiVersion, deployment.kind, deployment.Name, deployment.at = "apps/v1", "Deployment", text(deployment.node, "name"), p.at(deployment.node.Line)
		if err := p.workload(deployment, site{path: []string{"spec", "template"}}); err != nil {
			p.fail(err, deployment.String())
		}
	}
	for _, scope := range []struct{ field, kind, namespace string }{{"permissions", "Role", o.Namespace}, {"clusterPermissions", "ClusterRole", ""}} {
		for i, entry := range entries(child(install, scope.field)) {
			role, binding := &Role{Location: p.at(entry.Line)}, &Binding{Location: p.at(entry.Line)}
			if _, err := decode(entry, &role.ClusterRole); err != nil {
				return err
			}
			key := Key{scope.namespace, o.Name + "-" + scope.field + "-" + strconv.Itoa(i)}
			role.Kind, role.Namespace, role.Name = scope.kind, key.Namespace, key.Name
			binding.Kind, binding.ObjectMeta = scope.kind+"Binding", role.ObjectMeta
			binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: scope.kind, Name: key.Name}
			binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: o.Namespace, Name: text(entry, "serviceAccountName")}}
			p.add(func(inv *Inventory) { inv.Roles[key], inv.Bindings[key] = role, binding })
		}
	}
	return nil
}

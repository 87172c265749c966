package manifest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// parser turns the trees of one document into additions.
type parser struct {
	*document
	namespace string
	release   scc.Release
	additions []addition
	// root is the index of the tree at hand.
	root int
}

// object is a tree with a kind.
type object struct {
	node             *yaml.Node
	apiVersion, kind string
	Key
	at *report.Location
	// path leads to it from the root of its tree.
	path []string
	// inside is set for a part of another object. holder names that, or the object that a pod has its own name in.
	inside bool
	holder string
}

// inner returns a part of the object, to be read as an object of its own.
func (o object) inner(path ...string) object {
	return object{node: child(o.node, path...), path: slices.Concat(o.path, path), Key: Key{Namespace: o.Namespace}, inside: true, holder: cmp.Or(o.holder, o.Name)}
}

func (o object) String() string { return strings.TrimSpace(o.kind + " " + o.Name) }

func (p *parser) add(a addition) { p.additions = append(p.additions, a) }

// notice records a remark. An error means that something could not be read.
func (p *parser) notice(severity report.Severity, line int, format string, args ...any) {
	notice := report.Notice{Severity: severity, Location: p.at(line), Message: fmt.Sprintf(format, args...)}
	p.add(func(inv *Inventory) {
		if severity == report.Error {
			inv.cannotRead(notice)
		} else {
			inv.Notices = append(inv.Notices, notice)
		}
	})
}

func (p *parser) fail(err error, subject string) {
	line := 0
	if located, ok := errors.AsType[*problem](err); ok {
		line = located.line
	}
	if subject != "" {
		err = fmt.Errorf("%s was not checked: %w", subject, err)
	}
	p.notice(report.Error, line, "%v", err)
}

// tree reads one tree as it was written.
func (p *parser) tree(root *yaml.Node) error {
	if err := p.repeatedKeys(root, false); err != nil {
		return err
	}
	root, err := expand(root)
	if err == nil {
		p.object(object{node: root, Key: Key{Namespace: p.namespace}})
	}
	return err
}

// object reads one tree. What it does not say itself is as given: the items of a typed list have its apiVersion and kind.
func (p *parser) object(o object) {
	n := o.node
	o.apiVersion, o.kind, o.at = cmp.Or(text(n, "apiVersion"), o.apiVersion), cmp.Or(text(n, "kind"), o.kind), p.at(n.Line)
	items := child(n, "items")
	switch {
	case n.ShortTag() == "!!null":
		return
	case n.Kind == yaml.SequenceNode:
		items = n
	case o.apiVersion == "" || o.kind == "":
		p.kindless(n)
		return
	case items == nil || !strings.HasSuffix(o.kind, "List"):
		o.Name = cmp.Or(text(n, "metadata", "name"), text(n, "metadata", "generateName"))
		o.Namespace = cmp.Or(text(n, "metadata", "namespace"), o.Namespace)
		// Helm 4 gives a post-renderer this in place of the "# Source:" comment.
		if template := text(n, "metadata", "annotations", "postrenderer.helm.sh/postrender-filename"); template != "" && o.at != nil {
			o.at.Template = template
		}
		p.objects++
		if err := p.read(o); err != nil {
			p.fail(err, o.String())
		}
		return
	case items.Kind != yaml.SequenceNode && items.ShortTag() != "!!null":
		p.fail(&problem{items.Line, `its items are no list; put "- " before each`}, o.kind)
		return
	default:
		o.path = slices.Concat(o.path, []string{"items"})
		if o.kind == "ResourceList" { // kustomize may hand a function an empty one
			p.objects++
		}
	}
	for i, item := range items.Content {
		entry := o
		entry.node, entry.path, entry.kind = item, slices.Concat(o.path, []string{strconv.Itoa(i)}), strings.TrimSuffix(o.kind, "List")
		p.object(entry)
	}
}

func (p *parser) read(o object) error {
	if strings.Contains(o.Name+o.Namespace+o.kind+o.apiVersion, "{{") {
		_, line := find(o.node, "metadata", "name")
		return &problem{line, unrendered}
	}
	version, served := p.servedAs(o)
	if !served {
		return nil
	}
	if path, ok := templatePaths[version+" "+o.kind]; ok {
		return p.workload(o, site{path: path})
	}
	const rbac, storage = "rbac.authorization.k8s.io/v1 ", "storage.k8s.io/v1 "
	if strings.HasPrefix(o.kind, "ClusterRole") {
		o.Namespace = ""
	}
	switch version + " " + o.kind {
	case "v1 Namespace", "project.openshift.io/v1 Project":
		return keep(p, o, func(inv *Inventory, v *corev1.Namespace) { inv.Namespaces[o.Name] = &v.ObjectMeta })
	case "v1 ServiceAccount":
		return keep(p, o, func(inv *Inventory, v *corev1.ServiceAccount) { inv.ServiceAccounts[o.Key] = v })
	case "v1 PersistentVolumeClaim":
		return keep(p, o, func(inv *Inventory, v *corev1.PersistentVolumeClaim) { inv.Claims[o.Key] = v })
	case "v1 PersistentVolume":
		return keep(p, o, func(inv *Inventory, v *corev1.PersistentVolume) {
			inv.Volumes[o.Name] = v
			if claim := v.Spec.ClaimRef; claim != nil {
				inv.Reserved[Key{claim.Namespace, claim.Name}] = o.Name
			}
		})
	case storage + "StorageClass":
		return keep(p, o, func(inv *Inventory, v *StorageClass) { inv.StorageClasses[o.Name] = v })
	case storage + "CSIDriver":
		return keep(p, o, func(inv *Inventory, v *csiDriver) { inv.SELinuxMount[o.Name] = v.Spec.SELinuxMount })
	case rbac + "Role", rbac + "ClusterRole":
		return keep(p, o, func(inv *Inventory, v *Role) {
			v.Kind, v.Namespace, v.Location = o.kind, o.Namespace, o.at
			inv.Roles[o.Key] = v
		})
	case rbac + "RoleBinding", rbac + "ClusterRoleBinding":
		return keep(p, o, func(inv *Inventory, v *Binding) {
			v.Kind, v.Namespace, v.Location = o.kind, o.Namespace, o.at
			inv.Bindings[o.Key] = v
		})
	case "security.openshift.io/v1 SecurityContextConstraints", "v1 SecurityContextConstraints":
		return keep(p, o, func(inv *Inventory, v *SCC) {
			v.Name, v.Location = o.Name, o.at
			v.SetDefaults()
			inv.SCCs[o.Name] = v
		})
	case "v1 ConfigMap":
		data := dataOf(o.node, "binaryData", "data")
		p.add(func(inv *Inventory) { inv.ConfigMaps[o.Key] = data })
	case "v1 Secret":
		data := dataOf(o.node, "data", "stringData")
		p.add(func(inv *Inventory) { inv.Secrets[o.Key] = data })
	case "template.openshift.io/v1 Template", "v1 Template":
		p.template(o)
	case "operators.coreos.com/v1alpha1 ClusterServiceVersion":
		return p.serviceVersion(o)
	default:
		p.custom(o)
	}
	return nil
}

type csiDriver struct {
	Spec struct {
		SELinuxMount bool `json:"seLinuxMount"`
	} `json:"spec"`
}

func keep[T any](p *parser, o object, store func(*Inventory, *T)) error {
	value := new(T)
	if _, err := decode(o.node, value); err != nil {
		return err
	}
	p.add(func(inv *Inventory) { store(inv, value) })
	return nil
}

// dataOf joins a field of values in base64 with one of plain text, which wins.
func dataOf(n *yaml.Node, encoded, plain string) Data {
	data := Data{}
	for key, value := range pairs(child(n, encoded)) {
		data[key.Value] = nil
		if decoded, err := base64.StdEncoding.DecodeString(text(value)); err == nil {
			data[key.Value] = new(string(decoded))
		}
	}
	for key, value := range pairs(child(n, plain)) {
		data[key.Value] = new(text(value))
	}
	return data
}

// Package manifest reads Kubernetes objects from YAML and JSON, and keeps what admission depends on.
package manifest

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Key names an object of a known kind. A cluster-wide object has no Namespace.
type Key struct{ Namespace, Name string }

// workloadID tells workloads of different kinds apart.
type workloadID struct {
	kind string
	Key
}

func (w *Workload) id() workloadID { return workloadID{w.Kind, w.Key} }

// Inventory holds the objects that were read. Of two with one key the later stays, as when they are applied;
// workloads are all kept.
type Inventory struct {
	Workloads       []*Workload
	Namespaces      map[string]*metav1.ObjectMeta
	ServiceAccounts map[Key]*corev1.ServiceAccount
	ConfigMaps      map[Key]Data
	Secrets         map[Key]Data
	Claims          map[Key]*corev1.PersistentVolumeClaim
	Volumes         map[string]*corev1.PersistentVolume
	// Reserved names, by claim, the volume whose claimRef points to it.
	Reserved       map[Key]string
	StorageClasses map[string]*StorageClass
	// SELinuxMount says for each CSIDriver whether it mounts with a context.
	SELinuxMount map[string]bool
	Roles        map[Key]*Role
	Bindings     map[Key]*Binding
	SCCs         map[string]*SCC
	Notices      []report.Notice
	// Objects counts what was read, of whatever kind.
	Objects int
	// Unread holds those of the Notices that name input which could not be read or rendered.
	Unread []report.Notice
	// Namespace is that of the objects that name none.
	Namespace string

	sources []*source
	// release decides which API versions are served.
	release scc.Release
	// unseen holds the kinds that may make pods and are no workloads.
	unseen    map[string]bool
	borrowers []borrower
}

// Data holds the keys of a ConfigMap or Secret. The value is nil where it is not valid base64, as when it is encrypted.
type Data map[string]*string

// StorageClass says which driver provisions a claim.
type StorageClass struct {
	metav1.ObjectMeta `json:"metadata"`
	Provisioner       string `json:"provisioner"`
}

// Role is a Role or a ClusterRole.
type Role struct {
	rbacv1.ClusterRole
	Location *report.Location `json:"-"`
}

// Binding is a RoleBinding or a ClusterRoleBinding.
type Binding struct {
	rbacv1.RoleBinding
	Location *report.Location `json:"-"`
}

// SCC is a SecurityContextConstraints object of the input.
type SCC struct {
	scc.Constraints
	Location *report.Location `json:"-"`
}

// NewInventory returns an empty inventory that puts objects without a namespace into the given one.
func NewInventory(namespace string, release scc.Release) *Inventory {
	return &Inventory{
		Namespaces:      map[string]*metav1.ObjectMeta{},
		ServiceAccounts: map[Key]*corev1.ServiceAccount{},
		ConfigMaps:      map[Key]Data{},
		Secrets:         map[Key]Data{},
		Claims:          map[Key]*corev1.PersistentVolumeClaim{},
		Volumes:         map[string]*corev1.PersistentVolume{},
		Reserved:        map[Key]string{},
		StorageClasses:  map[string]*StorageClass{},
		SELinuxMount:    map[string]bool{},
		Roles:           map[Key]*Role{},
		Bindings:        map[Key]*Binding{},
		SCCs:            map[string]*SCC{},
		Namespace:       namespace,
		release:         release,
		unseen:          map[string]bool{},
	}
}

// Notice records a remark on the input.
func (inv *Inventory) Notice(severity report.Severity, at *report.Location, format string, args ...any) {
	inv.Notices = append(inv.Notices, report.Notice{Severity: severity, Message: fmt.Sprintf(format, args...), Location: at})
}

func (inv *Inventory) cannotRead(notice report.Notice) {
	inv.Notices, inv.Unread = append(inv.Notices, notice), append(inv.Unread, notice)
}

// TopWorkloads leaves out the workloads that another one made, such as a Deployment's ReplicaSets and their pods,
// and those that are only a patch to another.
func (inv *Inventory) TopWorkloads() []*Workload {
	known := make(map[workloadID]bool, len(inv.Workloads))
	whole := make(map[workloadID]bool, len(inv.Workloads))
	for _, w := range inv.Workloads {
		key := w.id()
		known[key], whole[key] = true, whole[key] || w.namesImages()
	}
	var top []*Workload
	for _, w := range inv.Workloads {
		if whole[w.id()] && !w.namesImages() {
			inv.Notice(report.Warning, w.Location, "a patch to %s was not applied; name the directory of its kustomization", w)
			continue
		}
		if w.owner == nil || !canMake(w.owner.Kind, w.Kind) || !known[workloadID{w.owner.Kind, Key{w.Namespace, w.owner.Name}}] {
			top = append(top, w)
		}
	}
	return top
}

// canMake orders the kinds, so that workloads cannot hide by owning each other.
func canMake(owner, kind string) bool {
	made := []string{"ReplicaSet", "ReplicationController", "Job"}
	return owner != "Pod" && (kind == "Pod" || slices.Contains(made, kind) && !slices.Contains(made, owner))
}

// Incomplete reports whether some input could not be read.
func (inv *Inventory) Incomplete() bool {
	return slices.ContainsFunc(inv.Notices, func(n report.Notice) bool { return n.Severity == report.Error })
}

package rules

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/workload/internal/manifest"
)

// support says whether a volume is mounted with an SELinux context.
type support int

const (
	assumed support = iota // the input does not show the driver
	supported
	unsupported
)

// storage is the volume behind a pod's volume.
type storage struct {
	// id is equal for volumes that are the same on the node.
	id      string
	name    string
	support support
}

// storageOf returns false for a volume that no other pod can share with a context.
func (c *Case) storageOf(volume *corev1.Volume) (storage, bool) {
	switch {
	case volume.ISCSI != nil:
		return storage{iscsiID(volume.ISCSI.IQN, volume.ISCSI.Lun), "iSCSI volume " + volume.ISCSI.IQN, supported}, true
	case volume.FC != nil:
		return storage{fibreID(volume.FC), "Fibre Channel volume " + volume.Name, supported}, true
	case volume.PersistentVolumeClaim != nil:
		s := c.claimStorage(volume.PersistentVolumeClaim.ClaimName)
		return s, s.support != unsupported
	}
	return storage{}, false
}

func iscsiID(iqn string, lun int32) string { return fmt.Sprintf("iscsi %s %d", iqn, lun) }

func fibreID(fc *corev1.FCVolumeSource) string {
	return fmt.Sprint("fc ", fc.TargetWWNs, fc.WWIDs, ptr.Deref(fc.Lun, 0))
}

func (c *Case) claimStorage(name string) storage {
	inv := c.Cluster.Inventory
	s := storage{id: "claim " + c.Namespace + "/" + name, name: "claim " + name}
	key := manifest.Key{Namespace: c.Namespace, Name: name}
	claim := inv.Claims[key]
	for i, template := range c.ClaimTemplates {
		if c.ClaimName(template.Name) == name {
			claim = cmp.Or(claim, &c.ClaimTemplates[i])
		}
	}
	if claim == nil {
		return s
	}
	switch volume := inv.Volumes[cmp.Or(claim.Spec.VolumeName, inv.Reserved[key])]; {
	case volume == nil:
		if class := classOf(inv, claim); class != nil {
			s.support = c.driverSupport(class.Provisioner)
		}
	case volume.Spec.CSI != nil:
		s.id, s.support = "csi "+volume.Spec.CSI.Driver+" "+volume.Spec.CSI.VolumeHandle, c.driverSupport(volume.Spec.CSI.Driver)
	case volume.Spec.ISCSI != nil:
		s.id, s.support = iscsiID(volume.Spec.ISCSI.IQN, volume.Spec.ISCSI.Lun), supported
	case volume.Spec.FC != nil:
		s.id, s.support = fibreID(volume.Spec.FC), supported
	default:
		s.support = unsupported
	}
	return s
}

func classOf(inv *manifest.Inventory, claim *corev1.PersistentVolumeClaim) *manifest.StorageClass {
	if name := claim.Spec.StorageClassName; name != nil {
		return inv.StorageClasses[*name]
	}
	var chosen *manifest.StorageClass
	for _, class := range inv.StorageClasses {
		if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" && (chosen == nil || strings.Compare(class.Name, chosen.Name) < 0) {
			chosen = class
		}
	}
	return chosen
}

func (c *Case) driverSupport(driver string) support {
	drivers := c.Cluster.Inventory.SELinuxMount
	switch mounts, known := drivers[driver]; {
	case mounts:
		return supported
	case known, c.Cluster.Live && len(drivers) > 0:
		// A cluster whose drivers we could list has no object for this one, which means no.
		return unsupported
	}
	return assumed
}

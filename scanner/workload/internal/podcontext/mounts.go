package podcontext

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// EmptyDirs returns the paths at which a container finds an emptyDir that is still empty.
func (d Describer) EmptyDirs(container *corev1.Container) (paths []string) {
	for _, m := range container.VolumeMounts {
		if volume := manifest.Volume(&d.Pod.Spec, m.Name); volume != nil && scc.VolumeType(volume) == "emptyDir" && !d.filledByOthers(container, m.Name) {
			paths = append(paths, path.Join("/", m.MountPath))
		}
	}
	return paths
}

// mounts returns the volumes that cover paths of a container's image.
func (d Describer) mounts(container *corev1.Container) []report.Mount {
	var mounts []report.Mount
	for _, m := range container.VolumeMounts {
		mount := report.Mount{Path: path.Join("/", m.MountPath), Kind: report.MountOpaque, ReadOnly: m.ReadOnly}
		volume := cmp.Or(manifest.Volume(&d.Pod.Spec, m.Name), &corev1.Volume{VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}})
		switch scc.VolumeType(volume) {
		case "emptyDir":
			if !d.filledByOthers(container, m.Name) {
				mount.Kind = report.MountEmpty
			}
		case "persistentVolumeClaim", "ephemeral":
			mount.ReadOnly = mount.ReadOnly || volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ReadOnly
			// Nobody mounts an empty claim read-only.
			if !mount.ReadOnly && !d.filledByOthers(container, m.Name) {
				mount.Kind = report.MountClaim
			}
		case "configMap", "secret", "projected", "downwardAPI", "image":
			mount.ReadOnly = true
			if files, known := d.files(volume); known && m.SubPathExpr == "" {
				mount.Kind, mount.Files = report.MountFiles, below(files, m.SubPath)
			}
		}
		if d.isScratchOrClaim(m.Name) {
			mount.Volume, mount.SubPath = m.Name, m.SubPath
		}
		mounts = append(mounts, mount)
	}
	return mounts
}

func (d Describer) isScratchOrClaim(name string) bool {
	volume := manifest.Volume(&d.Pod.Spec, name)
	return volume != nil && (volume.EmptyDir != nil || volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil)
}

// filledByOthers reports whether a container that starts before or beside this one may write files to a volume.
func (d Describer) filledByOthers(container *corev1.Container, volume string) bool {
	for field, other := range scc.Containers(&d.Pod.Spec) {
		if other.Name == container.Name {
			if strings.HasPrefix(field, "init") {
				return false
			}
			continue
		}
		writes := slices.ContainsFunc(other.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume && !m.ReadOnly })
		// Without an fsGroup, it is the chown that decides who may write.
		if _, onlyChown := manifest.Chown(other); writes && (!onlyChown || scc.PodContext(&d.Pod.Spec).FSGroup == nil && manifest.Volume(&d.Pod.Spec, volume).EmptyDir == nil) {
			return true
		}
	}
	return false
}

// files lists what a volume holds, if all of its sources are in the input.
func (d Describer) files(volume *corev1.Volume) (files []report.MountedFile, known bool) {
	var sources []corev1.VolumeProjection
	var defaultMode *int32
	switch v := volume.VolumeSource; {
	case v.ConfigMap != nil:
		defaultMode = v.ConfigMap.DefaultMode
		sources = []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: v.ConfigMap.LocalObjectReference, Items: v.ConfigMap.Items}}}
	case v.Secret != nil:
		defaultMode = v.Secret.DefaultMode
		name := corev1.LocalObjectReference{Name: v.Secret.SecretName}
		sources = []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{LocalObjectReference: name, Items: v.Secret.Items}}}
	case v.Projected != nil:
		defaultMode, sources = v.Projected.DefaultMode, v.Projected.Sources
	}
	for _, source := range sources {
		var data manifest.Data
		var items []corev1.KeyToPath
		if source.ConfigMap != nil {
			data, items = d.Inventory.ConfigMaps[d.key(source.ConfigMap.Name)], source.ConfigMap.Items
		} else if source.Secret != nil {
			data, items = d.Inventory.Secrets[d.key(source.Secret.Name)], source.Secret.Items
		}
		if data == nil {
			return nil, false
		}
		files = append(files, d.project(data, items, defaultMode, source.Secret != nil)...)
	}
	return files, len(sources) > 0
}

func (d Describer) project(data manifest.Data, items []corev1.KeyToPath, defaultMode *int32, isSecret bool) (files []report.MountedFile) {
	if len(items) == 0 {
		for _, key := range slices.Sorted(maps.Keys(data)) {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		entry := d.entry(data, item.Key, isSecret)
		files = append(files, report.MountedFile{
			Name: path.Clean(item.Path), Mode: uint32(ptr.Deref(cmp.Or(item.Mode, defaultMode), 0o644)) & 0o777,
			Content: entry.Value, Unknown: entry.Unknown, Withheld: entry.Withheld, Private: entry.Private,
		})
	}
	return files
}

// below narrows a volume's files to its subPath, which may be one of them.
func below(files []report.MountedFile, subPath string) (inside []report.MountedFile) {
	if subPath = path.Clean(subPath); subPath == "." {
		return files
	}
	for _, file := range files {
		if rest, ok := strings.CutPrefix(file.Name+"/", subPath+"/"); ok {
			file.Name = strings.TrimSuffix(rest, "/")
			inside = append(inside, file)
		}
	}
	return inside
}

package patch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Repairs are the results of a fix, by the names of each image before and after.
type Repairs map[string]*repair

type repair struct {
	// image is empty where the source needed no change.
	image string
	// judged holds the results for each container, and anyPod the pod settings that any of them needs.
	judged map[report.ContainerRef][]report.Image
	anyPod []report.Remedy
}

// ReadRepairs indexes a report of fix. The warnings name the results that no pod can be pointed at.
func ReadRepairs(fixed *report.Report) (repairs Repairs, warnings []string, err error) {
	if !slices.ContainsFunc(fixed.Images, func(image report.Image) bool { return image.Fix != nil }) {
		return nil, nil, errors.New("the report of fixed images holds no repair: give the JSON report of uidready fix")
	}
	repairs = Repairs{}
	for _, image := range fixed.Images {
		if image.Fix == nil {
			warnings = append(warnings, fmt.Sprintf("%s was not repaired, so its pods keep it", image.GivenName()))
			continue
		}
		if image.Fix.DryRun {
			return nil, nil, errors.New("the report of fixed images is of a dry run, which wrote no image: run uidready fix again, to a registry")
		}
		source, pinned := cmp.Or(image.Requested, image.Fix.Source), ""
		if image.Fix.Destination != "" {
			to, err := imageref.Parse(image.Fix.Destination)
			if err != nil || to.Transport != imageref.Registry {
				return nil, nil, fmt.Errorf("no node can pull %s: repair %s into a registry", image.Fix.Destination, source)
			}
			pinned = imageref.WithoutScheme(to.Repository()) + "@" + image.Fix.Digest
		}
		r := repairs[imageKey(source)]
		if r == nil || r.image != pinned {
			r = &repair{image: pinned, judged: map[report.ContainerRef][]report.Image{}}
		}
		if repairs[imageKey(source)] = r; pinned != "" {
			repairs[imageKey(pinned)] = r
		}
		r.add(image)
	}
	return repairs, slices.Compact(warnings), nil
}

func (r *repair) add(image report.Image) {
	for _, remedy := range podSettings(image) {
		if !slices.Contains(r.anyPod, remedy) {
			r.anyPod = append(r.anyPod, remedy)
		}
	}
	for _, user := range image.UsedBy {
		// A post-renderer is not told the namespace.
		user.Namespace, user.Location = "", nil
		r.judged[user] = append(r.judged[user], image)
	}
}

func podSettings(images ...report.Image) (needs []report.Remedy) {
	for _, image := range images {
		for _, finding := range image.Findings {
			for _, remedy := range finding.Remedies {
				if finding.Severity != report.Info && finding.Waiver == nil && applies(remedy) {
					needs = append(needs, remedy)
				}
			}
		}
	}
	return needs
}

func imageKey(name string) string {
	ref := imageref.Split(imageref.WithoutScheme(strings.TrimSpace(name))).Qualified()
	ref.Name = ref.Name.OrLatest()
	return ref.String()
}

// applies reports whether a remedy is a pod setting that is safe to make. An emptyDir where data is kept would lose it at each restart.
func applies(remedy report.Remedy) bool {
	return isSysctl(remedy) || remedy.Kind == report.PodVolume && pathkind.IsScratch(remedy.Path) ||
		remedy.Kind == report.PodSetting && remedy.Name == "runAsGroup"
}

// LeaveToOwner returns the findings of an image in w. It marks those whose pod setting no patch makes, such as a volume for data.
func LeaveToOwner(w *manifest.Workload, findings []report.Finding) []report.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		if why := w.BarsPortSysctl(); why != "" && slices.ContainsFunc(f.Remedies, isSysctl) {
			f.Remedies, f.Advice = nil, "have the program listen on port 1024 or above: "+why
		}
		if f.Cure == report.CurePod && !slices.ContainsFunc(f.Remedies, applies) {
			f.Cure = report.CurePerson
		}
	}
	return findings
}

func isSysctl(remedy report.Remedy) bool { return remedy.Kind == report.PodSysctl }

// Use points the containers at their repaired images, and adds what those need of the pod.
// It reports false, and the patch is of no use, if the pod would then be refused.
func (p *Patch) Use(cluster *admission.Cluster, repairs Repairs) bool {
	w, rejected := p.Workload, len(p.Steps) > 0
	for _, container := range scc.Containers(&p.Template.Spec) {
		r := repairs[imageKey(container.Image)]
		if r == nil {
			continue
		}
		if r.image != "" && container.Image != r.image {
			container.Image = r.image
			p.step(safe, "run container %s from %s", container.Name, r.image)
		}
		needs, judged := r.anyPod, r.judged[report.ContainerRef{Kind: w.Kind, Name: w.Name, Container: container.Name}]
		if judged != nil {
			needs = podSettings(judged...)
		}
		for _, image := range judged {
			if rejected {
				image.Findings = LeaveToOwner(w, image.Findings)
				p.GuardImage(container.Name, image)
			}
		}
		for _, remedy := range needs {
			switch remedy.Kind {
			case report.PodSysctl:
				p.setSysctl(remedy.Name, remedy.Value)
			case report.PodVolume:
				p.mountScratch(container, remedy.Path)
			default:
				p.joinRootGroup(container)
			}
		}
	}
	return p.admit(cluster).Admitted()
}

func (p *Patch) setSysctl(name, value string) {
	if p.Workload.BarsPortSysctl() != "" {
		return
	}
	spec := &p.Template.Spec
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	sysctls, wanted := &spec.SecurityContext.Sysctls, corev1.Sysctl{Name: name, Value: value}
	if !slices.Contains(*sysctls, wanted) {
		*sysctls = append(slices.DeleteFunc(*sysctls, func(s corev1.Sysctl) bool { return strings.ReplaceAll(s.Name, "/", ".") == name }), wanted)
		p.step(safe, "set the sysctl %s to %s", name, value)
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// mountScratch gives each container a volume of its own, as its root file system was.
func (p *Patch) mountScratch(container *corev1.Container, dir string) {
	covered := slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return rootfs.Within(dir, strings.TrimSuffix(m.MountPath, "/")) })
	if covered || !ptr.Deref(scc.Effective(&p.Template.Spec, container).ReadOnlyRootFilesystem, false) {
		return
	}
	stem := strings.Trim(fmt.Sprintf("%.50s", notInName.ReplaceAllString(strings.ToLower(container.Name+dir), "-")), "-")
	name := stem
	for n := 2; manifest.Volume(&p.Template.Spec, name) != nil || manifest.Volume(&p.Pod.Spec, name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	p.Template.Spec.Volumes = append(p.Template.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: dir})
	p.step(safe, "mount an emptyDir at %s in container %s", dir, container.Name)
}

func (p *Patch) joinRootGroup(container *corev1.Container) {
	if ptr.Deref(scc.Effective(&p.Template.Spec, container).RunAsGroup, -1) != 0 {
		container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
		container.SecurityContext.RunAsGroup = new(int64(0))
		p.step(safe, "set runAsGroup: 0 in container %s", container.Name)
	}
}

package rules

import (
	"fmt"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	cniHostPath      = report.Rule{Name: "cni-host-path", Severity: report.Warning, Summary: "A CNI plugin is installed where OpenShift does not look"}
	hostPathSELinux  = report.Rule{Name: "host-path-selinux", Severity: report.Warning, Summary: "SELinux closes a path of the node to the container that mounts it"}
	otherRuntimePath = report.Rule{Name: "other-runtime-path", Severity: report.Warning, Summary: "A volume expects Docker or containerd on the node"}
	sysctlCommand    = report.Rule{Name: "sysctl-command", Severity: report.Warning, Summary: "A container sets a sysctl, which takes a privileged container"}
)

// cniPaths maps the usual CNI directories of a node to OpenShift's.
var cniPaths = map[string]string{
	"/opt/cni/bin":         "/var/lib/cni/bin",
	"/home/kubernetes/bin": "/var/lib/cni/bin",
	"/etc/cni/net.d":       "/etc/kubernetes/cni/net.d (or /etc/cni/multus/net.d for a plugin that Multus calls)",
}

var (
	otherRuntimes = []string{"/run/docker.sock", "/run/docker", "/run/dockershim.sock", "/var/lib/docker", "/etc/docker", "/run/containerd", "/var/lib/containerd"}
	// openToContainers are where the SELinux policy lets a container read most files.
	openToContainers = []string{"/etc", "/usr", "/lib", "/lib64", "/bin", "/sbin", "/proc", "/sys", "/dev"}
)

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return rootfs.Within(name, dir) || rootfs.Within(name, "/var"+dir) })
}

func (c *Case) hostPaths() {
	for _, volume := range c.Template.Spec.Volumes {
		if volume.HostPath == nil {
			continue
		}
		dir := path.Join("/", volume.HostPath.Path)
		f := report.Finding{Severity: report.Warning, Location: c.Locate(c.VolumeField(volume.Name)), Path: dir}
		mounts := fmt.Sprintf("volume %s mounts the node's %s, which ", volume.Name, dir)
		switch {
		case cniPaths[dir] != "":
			f.Rule, f.Message = cniHostPath.Name, mounts+"is not OpenShift's CNI path, so the plugin is never called"
			f.Advice = "Use " + cniPaths[dir] + ". SELinux lets only a privileged container write there."
		case withinAny(dir, otherRuntimes):
			f.Rule, f.Message = otherRuntimePath.Name, mounts+"a CRI-O node does not have"
			f.Advice = "OpenShift runs neither Docker nor containerd. The logs of containers are in /var/log/pods, and the runtime's socket is /run/crio/crio.sock."
		case !c.confinedUser(volume.Name):
			continue
		case dir == lockFile || dir == "/var"+lockFile:
			f.Rule = xtablesLock.Name
			f.Message = fmt.Sprintf("volume %s mounts the node's xtables lock, which SELinux closes to a container that is not privileged", volume.Name)
			f.Advice = "Rules in the pod's own network need no shared lock: mount an emptyDir at /run. Rules on the node need privileged."
		case rootfs.Within(dir, "/var/log"):
			f.Rule, f.Message = hostPathSELinux.Name, mounts+"holds logs that SELinux denies to the container, even as root"
			f.Advice = "Set seLinuxOptions.type to container_logreader_t, or to spc_t if it writes there too. Then have --emit-scc write the SCC again."
		case dir != "/" && !withinAny(dir, openToContainers):
			f.Rule, f.Message = hostPathSELinux.Name, mounts+"SELinux denies to the container, even as root, unless it is labelled container_file_t"
			f.Advice = "Keep data in a claim. For files of the node itself, set seLinuxOptions.type to spc_t, and have --emit-scc write the SCC again."
		default:
			continue
		}
		c.add(f)
	}
}

// confinedUser reports whether a container of the ordinary SELinux type mounts a volume.
func (c *Case) confinedUser(volume string) bool {
	// CRI-O confines no pod that shares the node's processes or IPC.
	if c.Pod.Spec.HostPID || c.Pod.Spec.HostIPC {
		return false
	}
	for _, container := range scc.Containers(&c.Pod.Spec) {
		context := scc.Effective(&c.Pod.Spec, container)
		label := context.SELinuxOptions
		free := ptr.Deref(context.Privileged, false) || label != nil && label.Type != "" && label.Type != scc.ContainerType
		if !free && manifest.Mounts(container, volume) {
			return true
		}
	}
	return false
}

func (c *Case) sysctlCommands() {
	for field, container := range scc.Containers(&c.Template.Spec) {
		for _, name := range manifest.Sysctls(container) {
			f := report.Finding{
				Rule: sysctlCommand.Name, Severity: c.warningIfRejected(), Location: c.Locate(field), Cure: report.CureAdmin,
				Message: fmt.Sprintf("container %s sets %s, which takes a privileged container", container.Name, name),
				Advice:  "To do without: " + platform.SysctlAdvice(name) + ". Then remove the command, or its container.",
			}
			switch {
			case platform.IsNodeSysctl(name):
				f.Message = fmt.Sprintf("container %s sets %s, which is a setting of the node and not of a pod", container.Name, name)
			case platform.IsSafeSysctl(name):
				f.Cure = report.CurePerson
			}
			c.add(f)
		}
	}
}

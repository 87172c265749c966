package platform

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// safeSysctls are allowed to every pod. The last three depend on the kernel, and every supported one has them.
var safeSysctls = []string{
	"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range",
	report.PortSysctl, "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_keepalive_intvl",
	"net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_fin_timeout",
	"net.ipv4.ip_local_reserved_ports", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem",
}

// SysctlAt names the sysctl that a file stands for, or returns "".
func SysctlAt(file string) string {
	if name, ok := strings.CutPrefix(file, "/proc/sys/"); ok {
		return strings.ReplaceAll(name, "/", ".")
	}
	return ""
}

// IsSafeSysctl reports whether every pod may set a sysctl.
func IsSafeSysctl(name string) bool { return slices.Contains(safeSysctls, name) }

// IsNodeSysctl reports whether a sysctl has one value for the whole node, so that no pod can set it.
func IsNodeSysctl(name string) bool {
	perPod := []string{"net.", "kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."}
	return !slices.ContainsFunc(perPod, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// SysctlAdvice says where OpenShift lets a sysctl be set. The empty name is one that is not known.
func SysctlAdvice(name string) string {
	switch {
	case name == "":
		return "have an administrator set it on the nodes"
	case IsSafeSysctl(name):
		return "set " + name + " in the pod's securityContext.sysctls"
	case IsNodeSysctl(name):
		return "have an administrator set " + name + " on the nodes, in the [sysctl] section of a Tuned profile"
	}
	return "have an administrator list " + name + " in allowedUnsafeSysctls of a KubeletConfig and of an SCC, and set it in the pod's securityContext.sysctls"
}

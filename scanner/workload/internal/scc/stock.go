package scc

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/internal/platform"
)

// RuntimeDefault is the runtime's own seccomp profile, as an SCC spells it.
const RuntimeDefault = corev1.SeccompProfileRuntimeDefault

// A trait is one way in which a stock SCC departs from the original "restricted".
type trait func(*Constraints)

var stock = []struct {
	name   string
	since  int // the first 4.x release that has it
	traits []trait
}{
	{"restricted", 0, nil},
	{"restricted-v2", 11, []trait{hardened}},
	{"restricted-v3", 20, []trait{hardened, userNamespace(1000)}},
	{"nested-container", 20, []trait{userNamespace(0), containerEngine}},
	{"nonroot", 0, []trait{nonRoot}},
	{"nonroot-v2", 11, []trait{nonRoot, hardened}},
	{"anyuid", 0, []trait{anyUser, forAdmins}},
	{"hostmount-anyuid", 0, []trait{anyUser, hostMounts, forRecycler}},
	{"hostmount-anyuid-v2", 17, []trait{anyUser, hostMounts, anyLabel}},
	{"hostnetwork", 0, []trait{hostNetwork}},
	{"hostnetwork-v2", 11, []trait{hostNetwork, hardened}},
	{"hostaccess", 0, []trait{hostAccess}},
	{"privileged", 0, []trait{anyUser, anyLabel, hostAccess, everything}},
}

// Stock returns the SCCs of a fresh cluster, the narrowest first.
func Stock(release Release) []*Constraints {
	var all []*Constraints
	for _, entry := range stock {
		if !release.AtLeast(4, entry.since) {
			continue
		}
		c := restricted(release)
		c.Name = entry.name
		for _, apply := range entry.traits {
			apply(c)
		}
		if c.Name == "restricted" && !release.AtLeast(4, 11) {
			c.Groups = []string{"system:authenticated"}
		}
		c.SetDefaults()
		all = append(all, c)
	}
	slices.SortFunc(all, ByScore)
	return all
}

// GrantedToAll names the SCCs that a stock ClusterRoleBinding gives to every account.
func GrantedToAll(release Release) []string {
	switch {
	case release.AtLeast(4, 21):
		return []string{"restricted-v2", "restricted-v3"}
	case release.AtLeast(4, 11):
		return []string{"restricted-v2"}
	}
	return nil
}

func restricted(release Release) *Constraints {
	c := &Constraints{
		RunAsUser:                UserStrategy{Type: MustRunAsRange},
		SELinuxContext:           SELinuxStrategy{Type: MustRunAs},
		FSGroup:                  GroupStrategy{Type: MustRunAs},
		SupplementalGroups:       GroupStrategy{Type: RunAsAny},
		RequiredDropCapabilities: []corev1.Capability{"KILL", "MKNOD", "SETUID", "SETGID"},
		Volumes:                  []string{"configMap", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret"},
	}
	if release.AtLeast(4, 13) {
		c.Volumes = append(c.Volumes, "csi")
	}
	if release.AtLeast(4, 20) {
		c.Volumes = append(c.Volumes, "image")
	}
	return c
}

func hardened(c *Constraints) {
	c.AllowPrivilegeEscalation = new(false)
	c.AllowedCapabilities = []corev1.Capability{"NET_BIND_SERVICE"}
	c.RequiredDropCapabilities = []corev1.Capability{"ALL"}
	c.SeccompProfiles = []string{RuntimeDefault}
}

func userNamespace(lowest int64) trait {
	return func(c *Constraints) {
		ids := platform.Range{Min: lowest, Max: 65534}
		c.UserNamespaceLevel = requirePodLevel
		c.RunAsUser = UserStrategy{Type: MustRunAsRange, Min: &ids.Min, Max: &ids.Max}
		c.FSGroup = GroupStrategy{Type: MustRunAs, Ranges: []platform.Range{ids}}
		c.SupplementalGroups = c.FSGroup
	}
}

func containerEngine(c *Constraints) {
	c.AllowedCapabilities = []corev1.Capability{"SETUID", "SETGID"}
	c.RequiredDropCapabilities = nil
	c.SELinuxContext.Options.Type = "container_engine_t"
	c.SeccompProfiles = []string{wildcard}
}

func nonRoot(c *Constraints) {
	c.RunAsUser.Type, c.FSGroup.Type = MustRunAsNonRoot, RunAsAny
}

func anyUser(c *Constraints) {
	c.RunAsUser.Type, c.FSGroup.Type = RunAsAny, RunAsAny
	c.RequiredDropCapabilities = []corev1.Capability{"MKNOD"}
}

func anyLabel(c *Constraints) { c.SELinuxContext.Type = RunAsAny }

func forAdmins(c *Constraints) {
	c.Priority = new(int32(10))
	c.Groups = []string{"system:cluster-admins"}
}

func forRecycler(c *Constraints) {
	c.Users = []string{"system:serviceaccount:openshift-infra:pv-recycler-controller"}
}

func hostMounts(c *Constraints) {
	c.AllowHostDirVolumePlugin = true
	c.Volumes = append(c.Volumes, "nfs")
}

func hostNetwork(c *Constraints) {
	c.AllowHostNetwork, c.AllowHostPorts = true, true
	c.SupplementalGroups.Type = MustRunAs
}

func hostAccess(c *Constraints) {
	c.AllowHostNetwork, c.AllowHostPorts, c.AllowHostPID, c.AllowHostIPC = true, true, true, true
	c.AllowHostDirVolumePlugin = true
}

func everything(c *Constraints) {
	c.AllowPrivilegedContainer = true
	c.AllowedCapabilities, c.RequiredDropCapabilities = []corev1.Capability{wildcard}, nil
	c.Volumes, c.SeccompProfiles, c.AllowedUnsafeSysctls = []string{wildcard}, []string{wildcard}, []string{wildcard}
	c.Users = []string{"system:admin", "system:serviceaccount:openshift-infra:build-controller"}
	c.Groups = []string{"system:cluster-admins", "system:nodes", "system:masters"}
}

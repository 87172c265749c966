package report

import (
	"encoding/json"
	"fmt"
)

// Pod is what a pod sets for one container. The zero value is a pod that sets nothing:
// it runs the image's command under the profile's UID, with no capabilities.
type Pod struct {
	// UID is runAsUser after admission; nil means the profile's.
	UID *int64 `json:"uid,omitempty"`
	// UsesImageUser is set when admission assigns no UID, so that the image's USER applies.
	UsesImageUser bool `json:"usesImageUser,omitempty"`
	// UnderDocker makes the group in USER count too. The kubelet drops it.
	UnderDocker  bool `json:"-"`
	RunAsNonRoot bool `json:"runAsNonRoot,omitempty"`
	// GID is runAsGroup.
	GID *int64 `json:"gid,omitempty"`
	// FSGroup owns the volumes and is a supplementary group; nil with a nil UID means the profile's.
	FSGroup *int64 `json:"fsGroup,omitempty"`
	// Groups are the other supplementary groups.
	Groups []int64 `json:"groups,omitempty"`
	// StrictGroups keeps the process out of the groups that the image's /etc/group lists it in.
	StrictGroups bool `json:"strictGroups,omitempty"`
	// Capabilities is the bounding set, without the CAP_ prefix; "ALL" stands for every one.
	Capabilities             []string `json:"capabilities,omitempty"`
	AllowPrivilegeEscalation bool     `json:"allowPrivilegeEscalation,omitempty"`
	// FirstUnprivilegedPort is the sysctl net.ipv4.ip_unprivileged_port_start; nil means the profile's.
	FirstUnprivilegedPort *int `json:"firstUnprivilegedPort,omitempty"`
	ReadOnlyRoot          bool `json:"readOnlyRoot,omitempty"`
	// Entrypoint replaces ENTRYPOINT and drops CMD, as a container's command does.
	Entrypoint []string `json:"entrypoint,omitempty"`
	// Args replaces CMD. In both, U+E000 stands for the value of an Unknown variable that $(NAME) put there,
	// and "withheld" followed by U+E000 or U+2026 for a word that the report leaves out.
	Args       []string `json:"args,omitempty"`
	WorkingDir string   `json:"workingDir,omitempty"`
	Env        []EnvVar `json:"env,omitempty"`
	// MoreEnv is set when variables come from a source that was not in the input.
	MoreEnv bool            `json:"moreEnv,omitempty"`
	Mounts  []Mount         `json:"mounts,omitempty"`
	Probes  []Probe         `json:"probes,omitempty"`
	Init    []InitContainer `json:"init,omitempty"`
	// Trimmed is set when the pod holds only the values that the analysis used. Earlier releases wrote all of them.
	Trimmed bool `json:"trimmed,omitempty"`
	// Incomplete is set when the analysis may have used a value that is withheld, so that another can end differently.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Key is equal for pods that start an image alike. It spells what JSON leaves out too.
func (p Pod) Key() string {
	encoded, _ := json.Marshal(p) // a Pod is plain data
	key := fmt.Sprintf("%s %t %#v", encoded, p.UnderDocker, p.Probes)
	for _, variable := range p.Env {
		key += fmt.Sprint(variable.Private)
	}
	if len(p.Init) > 0 { // only then do a volume's name and subPath matter
		key += fmt.Sprintf(" %#v", p.Mounts)
	}
	for _, container := range p.Init {
		key += fmt.Sprintf(" %q %#v %s", container.Image, container.Pod.Mounts, container.Pod.Key())
	}
	return key
}

// EnvVar is a variable that the pod sets.
type EnvVar struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	// Unknown is set when the variable has a value that we cannot see or may not report.
	Unknown bool `json:"unknown,omitempty"`
	// Withheld is set, with Unknown, when the manifests have the value and the report leaves it out.
	Withheld bool `json:"withheld,omitempty"`
	// Excerpt holds the words of a withheld value that the analysis used. It is for a scan, and never given to a process.
	Excerpt string `json:"excerpt,omitempty"`
	// Private keeps the value out of reports whatever its name, as for --env.
	Private bool `json:"-"`
}

// Mount is a volume that covers a path of the image.
type Mount struct {
	Path     string    `json:"path"`
	Kind     MountKind `json:"kind"`
	ReadOnly bool      `json:"readOnly,omitempty"`
	// Volume names an emptyDir or a claim, which the pod's containers may share, and SubPath is the part of it that is mounted.
	Volume  string `json:"-"`
	SubPath string `json:"-"`
	// Files is the content of a MountFiles volume. One with an empty Name is Path itself, as with subPath.
	Files []MountedFile `json:"files,omitempty"`
}

// MountKind says what is known of a volume.
type MountKind string

// The kinds of mount.
const (
	MountEmpty  MountKind = "empty"  // an emptyDir: empty, writable, owned by root
	MountClaim  MountKind = "claim"  // a claim: writable, owned by root, and empty at the first start
	MountFiles  MountKind = "files"  // a ConfigMap or Secret in the input: read-only, with known names
	MountOpaque MountKind = "opaque" // anything else: nothing is known of what lies there
)

// MountedFile is one file of a MountFiles volume.
type MountedFile struct {
	// Name is relative to the mount.
	Name    string `json:"name"`
	Mode    uint32 `json:"mode"`
	Content string `json:"content,omitempty"`
	// Unknown is set when the file has content that we cannot see or may not report.
	Unknown bool `json:"unknown,omitempty"`
	// Withheld is set, with Unknown, when the manifests have the content and the report leaves it out.
	Withheld bool `json:"withheld,omitempty"`
	// Excerpt holds the words of withheld content that the analysis used, on their lines. It is for a scan, and never given to a process.
	Excerpt string `json:"excerpt,omitempty"`
	// Private keeps the content out of reports, as for a Secret.
	Private bool `json:"-"`
}

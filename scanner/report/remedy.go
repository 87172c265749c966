package report

// Remedy is a change that would remove a finding. It is a request, not an order:
// the image's content decides what is asked for, so fix applies its own safety rules.
type Remedy struct {
	Kind RemedyKind `json:"kind"`
	// Path has its links resolved.
	Path string `json:"path,omitempty"`
	// Access is what group 0 needs, as letters of "rwx".
	Access string `json:"access,omitempty"`
	// Recursive extends a Grant to everything below Path.
	Recursive bool `json:"recursive,omitempty"`
	// Declared is set when the user asked for the change with --writable.
	Declared bool `json:"declared,omitempty"`
	// Name, on a Grant or SetHome, is the missing entry that it is for, with a final slash if that is a directory.
	// Making that entry in advance would do as well.
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
}

// RemedyKind is the type of a Remedy.
type RemedyKind string

// Remedies that fix applies by itself.
const (
	// Grant puts Path in group 0 with Access.
	Grant RemedyKind = "grant"
	// CreateDir makes the missing directory Path, writable for group 0.
	CreateDir RemedyKind = "create-dir"
	// CreateFile makes the missing, empty file Path, writable for group 0.
	CreateFile RemedyKind = "create-file"
	// RestoreTemp makes Path, which is /tmp or /var/tmp, a directory of mode 1777.
	RestoreTemp RemedyKind = "restore-temp"
	// CloseAccounts takes group and world write from Path, the passwd or group file. Group 0 keeps what Access names.
	CloseAccounts RemedyKind = "close-accounts"
	// CreatePasswd gives the missing or empty passwd file at Path a line for root.
	CreatePasswd RemedyKind = "create-passwd"
	// DropCapability removes the file capability of Path.
	DropCapability RemedyKind = "drop-capability"
	// SetUser makes Value, the numeric form of the image's user, its USER.
	SetUser RemedyKind = "set-user"
	// SetHome sets HOME to the home of the image's user, which is Path if it has one, and lets group 0 add to it.
	SetHome RemedyKind = "set-home"
)

// Remedies that change what the program does, so that fix applies them only when given as flags.
const (
	// SetEnv is --set-env Name=Value.
	SetEnv RemedyKind = "set-env"
	// CopyFile is --copy of an edited file over Path; Value describes the edit.
	CopyFile RemedyKind = "copy"
	// RemovePath is --remove Path.
	RemovePath RemedyKind = "remove"
)

// PortSysctl sets the lowest port that needs no capability.
const PortSysctl = "net.ipv4.ip_unprivileged_port_start"

// Remedies that only the pod can apply.
const (
	// PodSysctl sets the sysctl Name to Value.
	PodSysctl RemedyKind = "pod-sysctl"
	// PodVolume mounts a volume at Path.
	PodVolume RemedyKind = "pod-volume"
	// PodSetting sets the securityContext field Name to Value.
	PodSetting RemedyKind = "pod-setting"
)

package report

// Probe is a container's probe or postStart hook, which verify makes as the kubelet would.
// One with neither a port nor a command is one that a report withholds.
type Probe struct {
	// Name is the manifest's field, such as "readinessProbe".
	Name string `json:"name"`
	Port int    `json:"port,omitempty"`
	// Scheme is "http" or "https" for a GET of Path, and empty for a connection alone.
	Scheme string `json:"scheme,omitempty"`
	Path   string `json:"path,omitempty"`
	// Seconds is how long after the start it may still fail.
	Seconds int         `json:"seconds,omitempty"`
	Command []string    `json:"-"`
	Headers [][2]string `json:"-"`
}

// PostStart is the Name of the hook that runs once, right after the start.
const PostStart = "postStart"

// InitContainer is one that may fill a volume before the container starts. A report holds only its name.
type InitContainer struct {
	Name  string `json:"name"`
	Image string `json:"-"`
	Pod   Pod    `json:"-"`
}

package report

// Trial says what happened when the image was run.
type Trial struct {
	Engine string `json:"engine"`
	// Worked is set when every run under an arbitrary UID did what the image's own user did.
	// With ReadOnly, the run that tried those volumes decides.
	Worked bool  `json:"worked"`
	Runs   []Run `json:"runs"`
	// Exercised says what runs that worked have shown, such as "the start, GET :8080/, the stop".
	Exercised string `json:"exercised,omitempty"`
	// ReadOnly is the answer to verify --read-only.
	ReadOnly *ReadOnly `json:"readOnly,omitempty"`
}

// Run is one start of the image.
type Run struct {
	// User is "own" for the image's user, else UID:GID.
	User string `json:"user"`
	// ReadOnly is set when the root file system was.
	ReadOnly bool `json:"readOnly,omitempty"`
	Worked   bool `json:"worked"`
	// Outcome is one line, such as "exited 1" or "listens on 8080".
	Outcome string `json:"outcome"`
	// Log holds the last lines of a run that failed, with secrets masked.
	Log []string `json:"log,omitempty"`
}

// ReadOnly lists the volumes that a pod with readOnlyRootFilesystem must add. The findings assume that it has them.
type ReadOnly struct {
	// Proven is set when the image worked with a read-only root and an emptyDir for each volume.
	Proven  bool     `json:"proven"`
	Volumes []Volume `json:"volumes"`
	// Manifest is the same list in YAML, as a pod's volumes and a container's volumeMounts.
	Manifest string `json:"manifest"`
}

// Volume is a directory that the process writes.
type Volume struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Warnings say what an emptyDir there would hide or lose.
	Warnings []string `json:"warnings,omitempty"`
}

package report

// Trial says what happened when the image was run.
type Trial struct {
	Engine string `json:"engine"`
	// Worked is set when every run under an arbitrary UID did what the image's own user did.
	Worked bool  `json:"worked"`
	Runs   []Run `json:"runs"`
}

// Run is one start of the image.
type Run struct {
	// User is "own" for the image's user, else UID:GID.
	User   string `json:"user"`
	Worked bool   `json:"worked"`
	// Outcome is one line, such as "exited 1" or "listens on 8080".
	Outcome string `json:"outcome"`
	// Log holds the last lines, with secrets masked.
	Log []string `json:"log,omitempty"`
}

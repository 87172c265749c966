package report

// Fix says what a repair changed. The Image that holds it describes the result:
// its findings are those that remain.
type Fix struct {
	// Source and SourceDigest name the image that was repaired.
	Source       string `json:"source"`
	SourceDigest string `json:"sourceDigest"`
	// Destination and Digest name what was written; for an index, Digest is the index's.
	// Both are empty for an image that had nothing to change and was left where it is.
	Destination string `json:"destination,omitempty"`
	Digest      string `json:"digest,omitempty"`
	DryRun      bool   `json:"dryRun,omitempty"`
	// AlreadyDone is set when the destination held the repair from an earlier run, so that Changes is empty.
	AlreadyDone bool `json:"alreadyDone,omitempty"`
	// NeedsSigning is set when the result has a new digest, for which no signature or attestation of the source holds.
	NeedsSigning bool `json:"needsSigning,omitempty"`
	// LayerBytes is the compressed size of the added layer.
	LayerBytes int64    `json:"layerBytes"`
	Changes    []Change `json:"changes"`
	// Cured are the findings of the source that the result no longer has.
	Cured []Finding `json:"cured,omitempty"`
	// Notes name each change of behaviour and each remedy that was refused.
	Notes []string `json:"notes,omitempty"`
	// PodSettings are what the pod must still set.
	PodSettings []string `json:"podSettings,omitempty"`
	// Containerfile holds the lines that make the same changes in a build.
	Containerfile []string `json:"containerfile,omitempty"`
}

// Change is one step of a repair.
type Change struct {
	// Subject is a path, or a config instruction such as "USER".
	Subject string `json:"subject"`
	Before  string `json:"before,omitempty"`
	After   string `json:"after"`
	// Reason is the rule or flag that asked for it.
	Reason string `json:"reason"`
}

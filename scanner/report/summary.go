package report

// Summary tells how much work a fleet needs. Each image counts in exactly one of the
// fields from Ready to Unfinished, and one that is not ready counts under its hardest error.
type Summary struct {
	Images         int `json:"images"`
	Ready          int `json:"ready"`
	AtRisk         int `json:"atRisk"`
	CurableByFix   int `json:"curableByFix"`
	NeedPodSetting int `json:"needPodSetting"`
	NeedPerson     int `json:"needPerson"`
	Inconclusive   int `json:"inconclusive"`
	// Unfinished counts the images with the verdict "error".
	Unfinished int `json:"unfinished"`

	Workloads int `json:"workloads"`
	Admitted  int `json:"admitted"`

	// Causes has the errors first, and the commonest first among those of one severity.
	Causes []Cause `json:"causes"`
	// BaseLayer is the layer whose repair would cure the most images, if several share one at fault.
	BaseLayer *BaseLayer `json:"baseLayer,omitempty"`
}

// Cause counts the images in which a rule fired at one severity.
type Cause struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Images   int      `json:"images"`
	// Subject is the path or port that the rule named in the most images, and SubjectImages their number.
	Subject       string `json:"subject,omitempty"`
	SubjectImages int    `json:"subjectImages,omitempty"`
}

// BaseLayer is a layer that causes errors in several images.
type BaseLayer struct {
	Digest string `json:"digest"`
	Step   string `json:"step,omitempty"`
	// Affects counts the images with an error from the layer, and Cures those with no other error.
	Affects int `json:"affects"`
	Cures   int `json:"cures"`
	// Example is one of those images.
	Example string `json:"example"`
}

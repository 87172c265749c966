package report

// Workload is the result for one object that makes pods.
type Workload struct {
	Kind           string    `json:"kind"`
	Namespace      string    `json:"namespace"`
	Name           string    `json:"name"`
	ServiceAccount string    `json:"serviceAccount"`
	Location       *Location `json:"location,omitempty"`
	// Verdict covers admission, the workload's own errors and its images. Decode sets it, and Action, where an earlier release did not.
	Verdict WorkloadVerdict `json:"verdict,omitempty"`
	Action  Action          `json:"action,omitempty"`
	// Changes are those that patch made. The other fields then describe the workload as it was written out.
	Changes []string `json:"changes,omitempty"`
	// Containers names the pod's containers, each of which needs an image in the report.
	Containers []string `json:"containers,omitempty"`
	// ImagesSkipped is set when only admission was asked for, so that the verdict "unchecked" passes a gate.
	ImagesSkipped bool `json:"imagesSkipped,omitempty"`
	// Waiver is set when a waiver for the whole workload accepts that some of its images have no result.
	Waiver *Waiver `json:"waiver,omitempty"`
	// Admitted is set when both an SCC and Pod Security Admission accept the pod.
	Admitted bool `json:"admitted"`
	// Refusal is the whole message with which the cluster would reject the pod.
	Refusal string `json:"refusal,omitempty"`
	// SCC is the one that accepts the pod; empty if none does, or SCCs are not applied to it.
	SCC string `json:"scc"`
	// LeastSCC is the narrowest stock SCC that would.
	LeastSCC string `json:"leastSCC"`
	// Attempts lists the SCCs in the order in which the cluster tries them.
	Attempts []Attempt `json:"attempts"`
	Findings []Finding `json:"findings"`
}

// Attempt is the outcome of trying one SCC.
type Attempt struct {
	SCC string `json:"scc"`
	// Usable is set when the service account may use the SCC.
	Usable bool `json:"usable"`
	// Errors are in the cluster's own words.
	Errors []string `json:"errors"`
}

// ContainerRef names one container of a workload.
type ContainerRef struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Container string    `json:"container"`
	Location  *Location `json:"location,omitempty"`
}

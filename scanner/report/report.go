// Package report holds the one document that scan, fix, verify and audit produce.
// Its JSON form is a public contract: fields are added, never renamed or removed.
package report

// SchemaVersion is the version of the JSON document that this release writes.
const SchemaVersion = 1

// Report is the result of one command, or of several shards merged.
type Report struct {
	SchemaVersion int `json:"schemaVersion"`
	// ToolVersion is the release of uidready that wrote the report.
	ToolVersion string     `json:"toolVersion,omitempty"`
	Images      []Image    `json:"images"`
	Workloads   []Workload `json:"workloads"`
	// Notices concern the run as a whole: assumptions, unchecked input, stale waivers.
	Notices []Notice `json:"notices,omitempty"`
	Summary *Summary `json:"summary,omitempty"`
	// Gate is what the report was held to.
	Gate *Gate `json:"gate,omitempty"`
	// Shards are the parts of a split list that the report covers. It is empty for a list that was not split.
	Shards []Shard `json:"shards,omitempty"`
}

// Shard is part Index, counted from 0, of a list split into Count parts.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// List is a hash of what was asked for, so that the parts of two lists do not pass for one whole.
	List string `json:"list,omitempty"`
}

// Notice is a remark that belongs to no image or workload.
// One of severity Error means that some input could not be read.
type Notice struct {
	Severity Severity  `json:"severity"`
	Message  string    `json:"message"`
	Location *Location `json:"location,omitempty"`
	// Kind is set for a notice that a gate or a later merge acts on.
	Kind NoticeKind `json:"kind,omitempty"`
	// Waiver holds the selectors of an unused waiver, such as "rule needs-root, image nginx".
	Waiver string `json:"waiver,omitempty"`
}

// NoticeKind says what a notice is about.
type NoticeKind string

// The kinds of notices.
const (
	MissingShards NoticeKind = "missing-shards"
	UnusedWaiver  NoticeKind = "unused-waiver"
	// NotChecked names an object or a file whose workloads could not be seen. It fails a gate with FailOnUnknown.
	NotChecked NoticeKind = "not-checked"
)

// StandardInput is the File of a Location in what was piped in.
const StandardInput = "(standard input)"

// Location is a place in a file that the user gave.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Template is the chart template that Helm names in its "# Source:" comment.
	Template string `json:"template,omitempty"`
}

// Rule describes one rule, for help texts and SARIF.
type Rule struct {
	Name string `json:"name"`
	// Severity is the highest that the rule reports.
	Severity Severity `json:"severity"`
	// Summary is one line.
	Summary string `json:"summary"`
	// Doc is Markdown without a title: what the rule means and how to fix it.
	Doc string `json:"doc"`
}

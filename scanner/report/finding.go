package report

import (
	"slices"
	"strconv"
)

// Severity says how sure and how grave a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it will fail to start or to do its normal work
	Warning Severity = "warning" // it may, or it departs from the guideline
	Info    Severity = "info"    // worth knowing
)

// Rank orders severities, the gravest highest. It is 0 for anything that is none of them.
func (s Severity) Rank() int { return 1 + slices.Index([]Severity{Info, Warning, Error}, s) }

// Finding is one cause of trouble in an image or a workload.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Basis is the kind of evidence for an image's finding.
	Basis Basis `json:"basis,omitempty"`
	// Advisory is set on a warning that cannot stop the image, and so leaves it ready.
	Advisory bool `json:"advisory,omitempty"`
	// Path has its links resolved: it is what must change, or the missing path to be made.
	Path string `json:"path,omitempty"`
	Port int    `json:"port,omitempty"`
	// State is how the path is now, such as "root:root drwxr-xr-x".
	State string `json:"state,omitempty"`
	// Purpose says what the process does with the path, where that is known.
	Purpose string `json:"purpose,omitempty"`
	// Evidence says how we know, the most direct piece first.
	Evidence []Evidence `json:"evidence"`
	// SetBy is the layer that last set the path.
	SetBy *Origin `json:"setBy,omitempty"`
	// Advice says what to do, often as a Containerfile line.
	Advice   string   `json:"advice,omitempty"`
	Remedies []Remedy `json:"remedies,omitempty"`
	// Cure says who can remove the finding.
	Cure Cure `json:"cure,omitempty"`
	// Location is the place in a manifest for a workload's finding, and the line of the Containerfile for an image's.
	Location *Location `json:"location,omitempty"`
	// Waiver is set when a waiver keeps the finding from failing the gate.
	Waiver *Waiver `json:"waiver,omitempty"`
	// InBaseline is set when the baseline report already held the finding.
	InBaseline bool `json:"inBaseline,omitempty"`
}

// Basis is a kind of evidence.
type Basis string

// The kinds. The last is never an error by itself.
const (
	Observed   Basis = "observed"   // a run showed it
	Declared   Basis = "declared"   // the user said so
	Literal    Basis = "literal"    // a script or the application's code spells it out
	Setting    Basis = "setting"    // a flag, a variable or a config file says so
	Recipe     Basis = "recipe"     // the program is known to do it
	Convention Basis = "convention" // a name, an owner, a VOLUME or HOME suggests it
)

// Evidence quotes, unexpanded and with secrets masked, the text that shows a need.
type Evidence struct {
	// Source is a file of the image, an instruction such as "CMD", a flag, or a run.
	Source string `json:"source"`
	Line   int    `json:"line,omitempty"`
	Text   string `json:"text"`
	// Via is the way from the start command to Source, such as ["CMD", "/entrypoint.sh:12"].
	Via []string `json:"via,omitempty"`
}

// Place spells where the evidence stands, such as "/app/run.sh:3".
func (e Evidence) Place() string {
	if e.Line <= 0 {
		return e.Source
	}
	return e.Source + ":" + strconv.Itoa(e.Line)
}

// Way is Via with the evidence's own place at its end.
func (e Evidence) Way() []string { return append(slices.Clip(e.Via), e.Place()) }

// Origin is a layer and the build step that made it.
type Origin struct {
	// Layer counts from 1.
	Layer  int    `json:"layer"`
	Digest string `json:"digest,omitempty"`
	// Step holds the commands of the build step that touch the path.
	Step string `json:"step,omitempty"`
	// Path is set where a finding on a tree shows one path in it.
	Path string `json:"-"`
}

// Waiver is the accepted reason for a finding.
type Waiver struct {
	Reason string `json:"reason"`
	// Expires is the last day on which it holds, as YYYY-MM-DD.
	Expires string `json:"expires,omitempty"`
}

// Cure says who can remove a finding.
type Cure string

// The cures, from the cheapest.
const (
	CureFix    Cure = "fix"    // uidready fix does it
	CurePod    Cure = "pod"    // a setting of the pod does it, which uidready patch makes
	CurePerson Cure = "person" // someone has to decide, or to change a script, a config or the build
	CureAdmin  Cure = "admin"  // an administrator has to grant an SCC or change the nodes
)

package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads a report that this release or an earlier one wrote. Unknown fields are ignored.
func Decode(r io.Reader) (*Report, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty")
	}
	var decoded Report
	err = json.Unmarshal(data, &decoded)
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("it is not JSON: line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	case decoded.SchemaVersion > SchemaVersion:
		return nil, fmt.Errorf("it has schemaVersion %d, which takes a newer release of uidready", decoded.SchemaVersion)
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return nil, fmt.Errorf("its field %s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	case err != nil || decoded.SchemaVersion < 1:
		return nil, errors.New("it has no schemaVersion, so it is not a report of uidready")
	}
	if err := decoded.validate(); err != nil {
		return nil, err
	}
	decoded.migrate()
	decoded.SetVerdicts()
	return &decoded, nil
}

// validate refuses the damage that would let an image pass a gate unseen.
func (r *Report) validate() error {
	if r.Images == nil && r.Workloads == nil {
		return errors.New("it has neither images nor workloads")
	}
	for _, image := range r.Images {
		if !slices.Contains([]Verdict{Ready, AtRisk, NotReady, Inconclusive, Failed}, image.Verdict) {
			return fmt.Errorf("image %q has the unknown verdict %q", image.Reference, image.Verdict)
		}
		if err := validateFindings(image.Reference, image.Findings); err != nil {
			return err
		}
		if image.Verdict == NotReady && VerdictOf(image.Findings) != NotReady {
			return fmt.Errorf("image %q is not-ready but has no error among its findings", image.Reference)
		}
	}
	for _, workload := range r.Workloads {
		if err := validateFindings(workload.Key(), workload.Findings); err != nil {
			return err
		}
		if !workload.Admitted && !slices.ContainsFunc(workload.Findings, func(f Finding) bool { return f.Severity == Error }) {
			return fmt.Errorf("workload %q is not admitted but has no error among its findings", workload.Key())
		}
	}
	for _, shard := range r.Shards {
		if shard.Index < 0 || shard.Index >= shard.Count {
			return fmt.Errorf("there is no shard %d/%d", shard.Index, shard.Count)
		}
	}
	return nil
}

func validateFindings(owner string, findings []Finding) error {
	for _, finding := range findings {
		if finding.Severity.Rank() == 0 {
			return fmt.Errorf("a finding of %q has the unknown severity %q", owner, finding.Severity)
		}
	}
	return nil
}

// Encode writes the report as indented JSON, in which no required list is null.
func (r *Report) Encode(w io.Writer) error {
	out := *r
	out.SchemaVersion = SchemaVersion
	out.Images = list(r.Images)
	for i := range out.Images {
		fillImage(&out.Images[i])
	}
	out.Workloads = list(r.Workloads)
	for i := range out.Workloads {
		workload := &out.Workloads[i]
		workload.Findings = filledFindings(workload.Findings)
		workload.Attempts = list(workload.Attempts)
		for j := range workload.Attempts {
			workload.Attempts[j].Errors = list(workload.Attempts[j].Errors)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

func fillImage(image *Image) {
	image.Unknowns = list(image.Unknowns)
	image.Findings = filledFindings(image.Findings)
	if image.Fix != nil {
		fix := *image.Fix
		fix.Changes, fix.Cured = list(fix.Changes), filledFindings(fix.Cured)
		image.Fix = &fix
	}
	if image.Trial != nil {
		trial := *image.Trial
		trial.Runs = list(trial.Runs)
		image.Trial = &trial
	}
}

func filledFindings(findings []Finding) []Finding {
	findings = list(findings)
	for i := range findings {
		findings[i].Evidence = list(findings[i].Evidence)
	}
	return findings
}

// list returns a copy that is never nil.
func list[T any](items []T) []T {
	return append([]T{}, items...)
}

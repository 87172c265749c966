package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/uidready/uidready/cmd/internal/output"
	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// finish holds the report to the gate, writes it wherever it was asked for, and returns the exit code as an error.
func (inv *invocation) finish(result *report.Report) error {
	return inv.finishTo(inv.cmd.OutOrStdout(), result)
}

// finishTo is finish for a command whose standard output carries something else.
func (inv *invocation) finishTo(out io.Writer, result *report.Report) error {
	inv.progress.stop()
	if err := inv.cmd.Context().Err(); err != nil {
		return err // What an interrupted run has is no report, and must not replace one.
	}
	result.SchemaVersion, result.ToolVersion = report.SchemaVersion, buildVersion().version
	result.Images = append(result.Images, inv.unlisted...)
	result.Notices = slices.Concat(result.Notices, inv.notices, inv.unusedMappings())
	if inv.images.shard != nil {
		result.Shards = []report.Shard{*inv.images.shard}
	}
	outcome := scanner.Gate{
		FailOn:        report.Threshold(inv.gate.failOn),
		FailOnUnknown: inv.gate.failOnUnknown,
		Waivers:       inv.config.Waivers,
		Baseline:      inv.gate.baseline,
	}.Apply(result)

	if outcome != report.GatePassed {
		inv.keepBaseline()
	}
	if err := inv.write(out, result); err != nil {
		return err
	}
	if inv.output.format != "text" || !isTerminal(out) {
		// Whoever watches the run does not see the report, and still has to learn why it ends with 2.
		for _, problem := range render.Problems(result) {
			fmt.Fprintln(inv.cmd.ErrOrStderr(), "uidready:", problem)
		}
	}
	return map[report.Outcome]error{
		report.GateFailed:       exitFindings,
		report.GateIncomplete:   exitIncomplete,
		report.GateInconclusive: exitInconclusive,
	}[outcome]
}

// keepBaseline takes the baseline off the outputs. Renewed by a run that did not pass, it would let a retry
// pass on the same findings, or forget those of an image that could not be read.
func (inv *invocation) keepBaseline() {
	isBaseline := func(file outputFile) bool { return output.Same(file.name, inv.gate.baselineName) }
	if slices.ContainsFunc(inv.output.files, isBaseline) {
		inv.output.files = slices.DeleteFunc(inv.output.files, isBaseline)
		fmt.Fprintf(inv.cmd.ErrOrStderr(), "uidready: the baseline %q was not renewed, as the run did not pass; --fail-on never accepts new findings\n", inv.gate.baselineName)
	}
}

// write tries every destination. The files come first, since a closed pipe ends the process.
func (inv *invocation) write(out io.Writer, result *report.Report) error {
	options := inv.renderOptions()
	var failures []error
	for _, file := range inv.output.files {
		var content bytes.Buffer
		err := render.Write(&content, file.format, result, options)
		if err == nil {
			err = output.Write(file.name, content.Bytes())
		}
		failures = append(failures, err)
	}
	if err := render.Write(out, inv.output.format, result, options); err != nil {
		failures = append(failures, fmt.Errorf("writing the report: %w", err))
	}
	return errors.Join(failures...)
}

package render

import (
	"fmt"
	"io"

	"github.com/uidready/uidready/scanner/report"
)

// Promise is what a verdict tells its reader.
type Promise struct {
	Verdict, Means, Next string
	// ExitCode is the one under the default gate.
	ExitCode int
}

// Promises covers the verdicts of images and of workloads. The README's table is made from it.
var Promises = []Promise{
	{string(report.Ready), "Nothing that is known makes it run worse than as its own user, the image's USER", "Deploy it", 0},
	{string(report.AtRisk), "It loses some access, such as a writable home, and the scan cannot tell whether it needs that", "Run `uidready verify`", 0},
	{string(report.NotReady), "There is evidence that it fails, and the report quotes it", "Run `uidready fix`, or follow the advice", 1},
	{string(report.WorkloadRejected), "The cluster refuses the workload's pod", "Run `uidready patch`, or decide what the report asks", 1},
	{string(report.Failed), "The image could not be read, run or written", "Read the message", 2},
	{string(report.WorkloadUnchecked), "An image of the workload was not judged. That passes only with `--skip-images` or a waiver", "Make the image readable, and audit again", 2},
	{string(report.Inconclusive), "`verify` could not tell, as when the image fails as its own user too", "Give the run what the report says it lacks", 3},
}

// PromisePage writes a verdict's promise for a terminal.
func PromisePage(w io.Writer, promise Promise) error {
	o := newOutput(w)
	o.line(o.bold.Render(promise.Verdict), fmt.Sprintf(" (a verdict; exit code %d by default)", promise.ExitCode))
	o.line(promise.Means, ".")
	o.line()
	o.line(o.bold.Render("Do next:"), " ", promise.Next, ".")
	return o.Flush()
}

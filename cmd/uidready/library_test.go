package main

import (
	"context"
	"io"
	"time"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/protect"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/scanner/workload"
)

// The Example tests hold the snippets of docs/library.md. These are the names in its prose, which must go on compiling.
var (
	_ = layers.Options{CacheDir: ""}
	_ = report.Image{Verdict: report.Failed, Error: "", Trial: &report.Trial{Runs: []report.Run{}}}
	_ = scanner.Target{Options: scanner.Options{Profile: report.RestrictedV2, Pod: report.Pod{}}}
	_ = scanner.Gate{Baseline: &report.Report{}}
	_ = scanner.Waiver{Rule: "", Path: "", Image: "", Workload: "", Reason: "", Expires: time.Time{}}
	_ = workload.Options{Paths: []string{}, Cluster: &workload.Cluster{}}
	_ = workload.Emitted{YAML: []byte{}}
	_ = trial.Options{Engine: "", Probe: "", ProbeHTTP: ""}
	_ = fixups.Options{DryRun: true, Verify: &trial.Options{}, Copy: []fixups.Copy{{Source: "", Destination: ""}}, Env: []string{}}
	_ *protect.Guards

	_ func(*report.Report, io.Writer) error                                                        = (*report.Report).Encode
	_ func(io.Reader) (*report.Report, error)                                                      = report.Decode
	_ func(...*report.Report) *report.Report                                                       = report.Merge
	_ func(*workload.Result) (workload.Emitted, error)                                             = (*workload.Result).Patch
	_ func(*workload.Result) (workload.Emitted, error)                                             = (*workload.Result).SCCs
	_ func(context.Context, *layers.Client, []fixups.Job, fixups.Options) ([]fixups.Result, error) = fixups.RepairAll
)

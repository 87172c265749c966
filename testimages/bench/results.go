package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
)

// results gathers the rows of two Markdown tables.
type results struct {
	costs, targets []string
	missed         bool
}

func (r *results) measured(name string, c cost) {
	r.costs = append(r.costs, fmt.Sprintf("| %s | %.2f s | %.2f s | %.0f MB |", name, c.seconds, c.cpuSeconds, c.peakMB))
}

func (r *results) target(target, measured string, met bool) {
	verdict := "met"
	if !met {
		verdict, r.missed = "**missed**", true
	}
	r.targets = append(r.targets, fmt.Sprintf("| %s | %s | %s |", target, measured, verdict))
}

func (r *results) print(w io.Writer) (allMet bool) {
	fmt.Fprintf(w, "%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Fprintf(w, "| Run | Time | CPU | Peak memory |\n|---|---|---|---|\n%s\n\n", strings.Join(r.costs, "\n"))
	fmt.Fprintf(w, "| Target | Measured | Result |\n|---|---|---|\n%s\n", strings.Join(r.targets, "\n"))
	return !r.missed
}

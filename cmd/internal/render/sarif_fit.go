package render

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// GitHub's limits on an upload. A log has one run, no extensions, tags or thread flows, and one location for a result.
const (
	mostResults        = 25_000
	mostResultsShown   = 5_000
	longestDescription = 1_024
	// mostGzipBytes keeps to 10 MB even as base64, which is how the API takes the file.
	mostGzipBytes = 7_000_000
)

// writeFitted writes as much of the log as GitHub accepts.
func (b *sarifBuilder) writeFitted(o *output, options Options) error {
	for most := mostResults; ; most /= 2 {
		run, warning := b.cutTo(most, options)
		var encoded bytes.Buffer
		log := newOutput(&encoded)
		if err := log.json(sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}); err != nil {
			return err
		}
		_ = log.Flush() // A Buffer takes everything.
		if most > 0 && encoded.Len() > mostGzipBytes && gzipSize(encoded.Bytes()) > mostGzipBytes {
			continue
		}
		if warning != "" && options.Warn != nil {
			options.Warn(warning)
		}
		_, err := encoded.WriteTo(o)
		return err
	}
}

// cutTo returns the run with at most so many entries in each list, and what a reader has to know of that.
func (b *sarifBuilder) cutTo(most int, options Options) (run sarifRun, warning string) {
	run = b.sarifRun
	run.Results = gravest(b.Results, most, func(r sarifResult) int { return levelRank(r.Level) })
	run.Properties.Workloads = gravest(b.Properties.Workloads, most, func(w *sarifWorkload) int { return w.tone.Rank() })
	notifications := gravest(b.notifications, most, func(n sarifNotification) int { return levelRank(n.Level) })

	var leftOut []string
	for noun, n := range map[string]int{
		"result":           len(b.Results) - len(run.Results),
		"workload verdict": len(b.Properties.Workloads) - len(run.Properties.Workloads),
		"notification":     len(b.notifications) - len(notifications),
	} {
		if n > 0 {
			leftOut = append(leftOut, count(n, noun))
		}
	}
	slices.Sort(leftOut)
	if len(leftOut) > 0 {
		warning = fmt.Sprintf("GitHub takes at most %d results and 10 MB, so the SARIF leaves out %s, the least severe. ", mostResults, strings.Join(leftOut, ", "))
	}
	if len(run.Results) > mostResultsShown {
		warning += fmt.Sprintf("GitHub shows only %d of the %d results in the SARIF. ", mostResultsShown, len(run.Results))
	}
	var remarks sarifBuilder
	if warning != "" {
		warning += options.whereIsTheRest(strings.TrimSpace)
		remarks.notify(report.Warning, warning)
	}
	if b.accepted > 0 {
		remarks.notify(report.Info, "Waived or in the baseline, and so not among the results: "+count(b.accepted, "finding")+". "+options.whereIsTheRest(strings.TrimSpace))
	}
	run.Invocations = slices.Clone(run.Invocations)
	run.Invocations[0].Notifications = append(remarks.notifications, notifications...)
	return run, warning
}

// gravest returns at most so many entries. A list that GitHub may cut has those of the highest rank first.
func gravest[T any](entries []T, most int, rank func(T) int) []T {
	if len(entries) <= min(most, mostResultsShown) {
		return entries
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b T) int { return rank(b) - rank(a) })[:min(most, len(entries))]
}

func levelRank(level string) int { return report.Severity(level).Rank() }

func gzipSize(content []byte) int {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(content) // A Buffer takes everything.
	_ = w.Close()
	return compressed.Len()
}

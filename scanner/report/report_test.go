package report_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

func TestDecodeNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "empty",
		"\n\nquay.io/a NOT READY":           "not JSON: line 3",
		`{"schemaVersion": 1, "images": [`:  "not JSON",
		`[]`:                                "not a report",
		`{"version": "2.1.0", "runs": []}`:  "not a report",
		`{"schemaVersion": 2, "images": 1}`: "newer release",
		`{"schemaVersion": 1}`:              "neither images nor workloads",
		`{"schemaVersion": 1, "images": 1}`: "field images",
		`{"schemaVersion": 1, "images": [{"verdict": "fine"}]}`:                    "unknown verdict",
		`{"schemaVersion": 1, "images": [{"verdict": "not-ready"}]}`:               "no error",
		`{"schemaVersion": 1, "workloads": [{"findings": [{"severity": "bad"}]}]}`: "unknown severity",
		`{"schemaVersion": 1, "images": [], "shards": [{"index": 0, "count": 0}]}`: "no shard 0/0",
	} {
		if _, err := report.Decode(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q): %v, want %q", text, err, want)
		}
	}
}

func TestDecodeTakesByteOrderMarksAndNewFields(t *testing.T) {
	const text = `{"schemaVersion": 1, "later": true, "images": [{"reference": "a", "verdict": "ready"}]}`
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for _, stored := range []string{"\uFEFF" + text, utf16} {
		if r, err := report.Decode(strings.NewReader(stored)); err != nil || r.Images[0].Reference != "a" {
			t.Errorf("Decode(%q) = %v, %v", stored, r, err)
		}
	}
}

func TestEncodeWritesNoNullAndChangesNothing(t *testing.T) {
	r := report.Report{
		Images:    []report.Image{{Findings: []report.Finding{{}}, Fix: &report.Fix{}, Trial: &report.Trial{}}, {}},
		Workloads: []report.Workload{{Attempts: []report.Attempt{{}}}, {}},
	}
	var out bytes.Buffer
	if err := r.Encode(&out); err != nil || strings.Contains(out.String(), "null") {
		t.Errorf("Encode: %v\n%s", err, &out)
	}
	if r.Images[0].Findings[0].Evidence != nil || r.Images[0].Fix.Changes != nil || r.Workloads[0].Attempts[0].Errors != nil {
		t.Error("Encode changed the report")
	}
}

func shard(index int, names ...string) *report.Report {
	r := &report.Report{Shards: []report.Shard{{Index: index, Count: 3}}, Notices: []report.Notice{{Severity: report.Info, Message: "in all"}}}
	for _, name := range names {
		r.Images = append(r.Images, report.Image{Reference: name, Verdict: report.Ready})
	}
	return r
}

func TestMerge(t *testing.T) {
	whole := report.Merge(shard(0, "c", "a"), shard(1), shard(2, "b"))
	if want := shard(0, "a", "b", "c"); !reflect.DeepEqual(whole.Images, want.Images) || !reflect.DeepEqual(whole.Notices, want.Notices) {
		t.Errorf("merged: %+v", whole)
	}
	if again := report.Merge(shard(2, "b"), shard(1), shard(0, "c", "a"), shard(2, "b")); !reflect.DeepEqual(again, whole) {
		t.Errorf("in another order, with a shard twice: %+v", again)
	}

	partial := report.Merge(shard(0, "c", "a"), shard(2, "b"))
	if last := partial.Notices[len(partial.Notices)-1]; last.Severity != report.Error || !strings.Contains(last.Message, ": 1/3;") {
		t.Errorf("with a shard missing: %+v", partial.Notices)
	}
	if completed := report.Merge(partial, shard(1)); !reflect.DeepEqual(completed, whole) {
		t.Errorf("with the missing shard added later: %+v", completed)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"schemaVersion":1,"images":[{"verdict":"at-risk","findings":[{"severity":"warning"}]}],"shards":[{"index":1,"count":9}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := report.Decode(strings.NewReader(text))
		if err != nil {
			return
		}
		var out bytes.Buffer
		if err := report.Merge(r, r).Encode(&out); err != nil {
			t.Fatal(err)
		}
		if _, err := report.Decode(&out); err != nil {
			t.Errorf("what we wrote does not open: %v", err)
		}
	})
}

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"

	"github.com/uidready/uidready/scanner/report"
)

// reportOf runs a command that must end with the given code, and returns its JSON report.
func reportOf(t *testing.T, code int, stdin string, args ...string) *report.Report {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := Run(t.Context(), append(args, "--format=json"), strings.NewReader(stdin), &stdout, &stderr); got != code {
		t.Fatalf("%s exits %d, want %d:\n%s%s", args, got, code, &stdout, &stderr)
	}
	result, err := report.Decode(strings.NewReader(stdout.String()))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// TestIndexedJobCommands runs the example's arguments, with a directory for each of its volumes.
func TestIndexedJobCommands(t *testing.T) {
	example, err := os.ReadFile("../../../docs/examples/indexed-job.yaml")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	images := startScript("true").Layout(t) + "\n" + startScript("date > /app/started").Layout(t) + "\n"
	if err := os.WriteFile(filepath.Join(dir, "images.txt"), []byte(images), 0o600); err != nil {
		t.Fatal(err)
	}
	var last *report.Report
	for document := range strings.SplitSeq(string(example), "\n---\n") {
		var job batchv1.Job
		if err := yaml.Unmarshal([]byte(document), &job); err != nil {
			t.Fatal(err)
		}
		pods := int32(1)
		if job.Spec.Completions != nil {
			pods = *job.Spec.Completions
		}
		for _, container := range job.Spec.Template.Spec.Containers {
			for index := range pods {
				inPod := strings.NewReplacer("$(SHARD)", fmt.Sprint(index), "/images/", dir+"/", "/reports/", dir+"/", "/tmp/", dir+"/")
				var args []string
				for _, arg := range container.Args {
					args = append(args, inPod.Replace(arg))
				}
				last = reportOf(t, 0, "", args...)
			}
		}
	}
	if len(last.Images) != 2 || len(last.Notices) > 0 {
		t.Errorf("the merged report has %d images and the notices %+v", len(last.Images), last.Notices)
	}
}

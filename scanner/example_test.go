package scanner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

// sampleImage serves an image whose start script writes to a directory that only root may write.
func sampleImage() (reference string, stop func()) {
	registry, stop := testimages.ServeRegistry()
	sample := testimages.Image{User: "1001", Env: []string{"HOME=/tmp"}, Cmd: []string{"/app/run.sh"}, Layers: []testimages.Layer{
		testimages.Base(),
		testimages.Step("COPY app /app", testimages.Dir("/app", 0o755), testimages.Dir("/app/data", 0o755),
			testimages.File("/app/run.sh", 0o755, "#!/bin/sh\nset -e\ndate > /app/data/started\n")),
	}}
	reference = registry + "/shop/web:1"
	if err := sample.WriteRegistry(reference); err != nil {
		log.Fatal(err)
	}
	return reference, stop
}

func ExampleScan() {
	reference, stop := sampleImage()
	defer stop()
	ctx := context.Background()

	client := layers.NewClient(layers.Options{})
	targets := []scanner.Target{{Reference: reference}}
	for _, image := range scanner.Scan(ctx, client, targets, scanner.Batch{}) {
		fmt.Println(image.Verdict)
		for _, finding := range image.Findings {
			fmt.Println(finding.Severity, finding.Rule, finding.Path)
		}
	}
	// Output:
	// not-ready
	// error unwritable-path /app/data
}

func ExampleGate() {
	reference, stop := sampleImage()
	defer stop()
	images := scanner.Scan(context.Background(), layers.NewClient(layers.Options{}), []scanner.Target{{Reference: reference}}, scanner.Batch{})

	result := &report.Report{Images: images}
	gate := scanner.Gate{
		FailOn:  report.FailOnWarning,
		Waivers: []scanner.Waiver{{Rule: "unwritable-path", Path: "/app/**", Reason: "the chart mounts an emptyDir there"}},
	}
	if outcome := gate.Apply(result); outcome != report.GatePassed {
		log.Fatalf("the gate's answer is %s", outcome)
	}
	fmt.Println(result.Summary.Ready, "of", result.Summary.Images, "ready")
	// Output: 1 of 1 ready
}

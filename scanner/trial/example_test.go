package trial_test

import (
	"context"
	"fmt"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
)

// This example needs podman or Docker, and an image named web in the OCI layout ./build.
func ExampleVerify() {
	ctx, client := context.Background(), layers.NewClient(layers.Options{})

	verify := func(ctx context.Context, image *layers.Snapshot, options scanner.Options) (report.Image, error) {
		return trial.Verify(ctx, image, options, trial.Options{})
	}
	targets := []scanner.Target{{Reference: "oci:build:web"}}
	for _, image := range scanner.Scan(ctx, client, targets, scanner.Batch{Jobs: 1, Judge: verify}) {
		fmt.Println(image.Verdict, image.Error)
	}
}

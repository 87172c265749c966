package fixups_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/testimages"
)

func ExampleRepair() {
	registry, stop := testimages.ServeRegistry()
	defer stop()
	sample := testimages.Image{User: "app", Env: []string{"HOME=/tmp"}, Cmd: []string{"/bin/true"}, Layers: []testimages.Layer{
		testimages.Base(), testimages.Step("RUN mkdir /data", testimages.Dir("data", 0o755)),
	}}
	if err := sample.WriteRegistry(registry + "/shop/web:1"); err != nil {
		log.Fatal(err)
	}
	reference := registry + "/shop/web:1"
	ctx, client := context.Background(), layers.NewClient(layers.Options{})

	job := fixups.Job{
		Targets:     []scanner.Target{{Reference: reference, Options: scanner.Options{Writable: []string{"/data"}}}},
		Destination: reference + "-uid",
	}
	result, err := fixups.Repair(ctx, client, job, fixups.Options{})
	if err != nil {
		log.Fatal(err)
	}
	image := result.Images[0]
	for _, change := range image.Fix.Changes {
		fmt.Printf("%s: %s -> %s\n", change.Subject, change.Before, change.After)
	}
	fmt.Println(image.Verdict)
	// Output:
	// /data: 0:0 drwxr-xr-x -> 0:0 drwxrwxr-x
	// USER: app -> 1500
	// ready
}

package workload_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/workload"
	"github.com/uidready/uidready/testimages"
)

func ExampleAudit() {
	registry, stop := testimages.ServeRegistry()
	defer stop()
	sample := testimages.Image{User: "1001", Env: []string{"HOME=/tmp"}, Cmd: []string{"/bin/true"}, Layers: []testimages.Layer{testimages.Base()}}
	if err := sample.WriteRegistry(registry + "/shop/web:1"); err != nil {
		log.Fatal(err)
	}
	manifests := strings.NewReader(`
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  securityContext: {runAsUser: 1001}
  containers: [{name: web, image: "` + registry + `/shop/web:1"}]
`)
	ctx, client := context.Background(), layers.NewClient(layers.Options{})

	audit, err := workload.Audit(ctx, workload.Options{Paths: []string{"-"}, Stdin: manifests, Namespace: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	result := audit.Scan(ctx, client, scanner.Batch{})
	for _, w := range result.Workloads {
		fmt.Println(w.Key(), "admitted:", w.Admitted, "least SCC:", w.LeastSCC)
	}

	fmt.Println("its image is", result.Images[0].Verdict)
	// Output:
	// Pod/shop/web admitted: false least SCC: nonroot-v2
	// its image is ready
}

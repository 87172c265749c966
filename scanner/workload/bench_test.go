package workload_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
	"github.com/uidready/uidready/testimages"
)

const benchWorkload = `---
# Source: shop/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: app-%[1]d, namespace: team-%[2]d}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[3]s}
subjects:
  - {kind: ServiceAccount, name: app-%[1]d}
---
# Source: shop/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: team-%[2]d
  labels: {app.kubernetes.io/name: app-%[1]d, app.kubernetes.io/part-of: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: app-%[1]d}
  template:
    metadata:
      labels: {app.kubernetes.io/name: app-%[1]d}
    spec:
      serviceAccountName: app-%[1]d
      securityContext: {%[4]s}
      containers:
        - name: main
          image: registry.example.com/shop/app-%[1]d:1.0
          args: [--port=8080, --log-level=info]
          env:
            - {name: MODE, value: live}
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          volumeMounts:
            - {name: files, mountPath: /files}
        - name: metrics
          image: registry.example.com/shop/metrics:1.0
      volumes:
        - name: files
          persistentVolumeClaim: {claimName: files}
`

// BenchmarkAudit goes from YAML to JSON. A third of the workloads is rejected, and a third admitted through a grant.
// Ten namespaces hold them all, and those of one share a claim, so that any cost per pair of workloads would show.
func BenchmarkAudit(b *testing.B) {
	for _, count := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			const fixed = "runAsUser: 1000, fsGroup: 1000"
			var input []byte
			for i := range count {
				input = fmt.Appendf(input, benchWorkload, i, i%10,
					[]string{"view", "view", "system:openshift:scc:nonroot-v2"}[i%3], []string{"", fixed, fixed}[i%3])
			}
			b.SetBytes(int64(len(input)))
			for b.Loop() {
				result := auditWith(b, workload.Options{Paths: []string{"-"}, Stdin: bytes.NewReader(input), SkipImages: true})
				if err := json.NewEncoder(io.Discard).Encode(result.Workloads); err != nil || len(result.Workloads) != count {
					b.Fatalf("%d workloads, %v", len(result.Workloads), err)
				}
			}
		})
	}
}

// BenchmarkAuditOfOneImage judges one image for pods that all differ, so that any cost per pair of pods would show.
func BenchmarkAuditOfOneImage(b *testing.B) {
	image := testimages.Image{Layers: []testimages.Layer{testimages.Base()}, Cmd: []string{"sh", "-c", "date > /v/$N"}}.Layout(b)
	for _, count := range []int{500, 5_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var input []string
			for i := range count {
				input = append(input, app{
					name: fmt.Sprint("app-", i), container: fmt.Sprintf(`env: [{name: "N", value: "%d"}], volumeMounts: [{name: v, mountPath: /v}]`, i),
					pod: "volumes: [{name: v, emptyDir: {}}], securityContext: {" + []string{"", "runAsUser: 1000"}[i%2] + "}",
				}.String())
			}
			for b.Loop() {
				result := auditWith(b, workload.Options{}, input...)
				for i := range result.Targets {
					result.Targets[i].Reference = image
				}
				if got := result.Scan(b.Context(), layers.NewClient(layers.Options{}), scanner.Batch{}); len(got.Images) != count || got.Images[0].Verdict == report.Failed {
					b.Fatalf("%d images, the first %+v", len(got.Images), got.Images[0])
				}
			}
		})
	}
}

package render

import (
	"bytes"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

var testOptions = Options{Rules: []report.Rule{
	{Name: "unwritable-path", Severity: report.Error, Summary: "A path that the process writes is closed to it", Doc: "Give **group 0** write."},
}}

// shopWeb has an error that fix cures, and a warning.
func shopWeb() report.Image {
	return report.Image{
		Reference: "quay.io/shop/web:1.4", Platform: "linux/amd64", Digest: "sha256:9f2c41d0e7aa0123", Profile: report.RestrictedV2, Verdict: report.NotReady,
		Findings: []report.Finding{{
			Rule: "unwritable-path", Severity: report.Error, Message: "/app/data is not writable", Path: "/app/data", State: "root:root drwxr-xr-x",
			Evidence: []report.Evidence{{Source: "/app/run.sh", Line: 3, Text: "date > /app/data/started", Via: []string{"CMD"}}},
			SetBy:    &report.Origin{Layer: 3, Digest: "sha256:ba5e", Step: "RUN mkdir /app/data"},
			Advice:   "RUN chgrp 0 /app/data && chmod g=u /app/data", Cure: report.CureFix,
		}, {
			Rule: "numeric-user", Severity: report.Warning, Message: "USER is the name app",
			Evidence: []report.Evidence{{Source: "USER", Text: "app"}}, Advice: "USER 1500", Cure: report.CureFix,
		}},
	}
}

// fleet has one of everything that a report can hold.
func fleet() *report.Report {
	place := &report.Location{File: "deploy/shop.yaml", Line: 12}
	api := shopWeb()
	api.Reference, api.Requested, api.OtherPlatforms = "mirror.example/shop/api:2", "quay.io/shop/api:2", []string{"linux/arm64"}
	api.UsedBy = []report.ContainerRef{{Kind: "Deployment", Namespace: "shop", Name: "api", Container: "api", Location: place}}
	api.Unknowns, api.Notes = []string{"/app/api is a compiled program"}, []string{"layer 2 lists /app twice"}
	api.Findings[0].State, api.Findings[0].InBaseline = "app:app drwxr-xr-x", true
	api.Findings[1].Waiver = &report.Waiver{Reason: "the vendor's image", Expires: "2999-05-01"}
	api.Findings = append(api.Findings, report.Finding{Rule: "privileged-port", Severity: report.Error, Message: "port 80 cannot be bound", Port: 80, Cure: report.CurePod})

	fixed := report.Image{
		Reference: "quay.io/shop/job:1-uid", Platform: "linux/amd64", Digest: "sha256:f1ced0", Profile: report.RestrictedV2, Verdict: report.Ready,
		Fix: &report.Fix{
			Source: "quay.io/shop/job:1", SourceDigest: "sha256:01d0", Destination: "quay.io/shop/job:1-uid", Digest: "sha256:f1ced0", NeedsSigning: true, LayerBytes: 1536,
			Changes: []report.Change{{Subject: "/app/data", Before: "root:root drwxr-xr-x", After: "root:root drwxrwxr-x"}, {Subject: "USER", After: "1500"}},
			Cured:   shopWeb().Findings, Notes: []string{"/etc/passwd is no longer writable"}, PodSettings: []string{"a volume at /data"},
		},
		Trial: &report.Trial{Engine: "podman", Worked: true, Runs: []report.Run{
			{User: "own", Worked: true, Outcome: "exited 0"}, {User: "1000680000:0", ReadOnly: true, Worked: true, Outcome: "exited 0"},
		}, ReadOnly: &report.ReadOnly{
			Proven: true, Manifest: "volumes:\n  - name: data\n    emptyDir: {}\n",
			Volumes: []report.Volume{{Name: "data", Path: "/app/data", Warnings: []string{"an emptyDir loses what is written here"}}},
		}},
	}
	undecided := report.Image{
		Reference: "quay.io/shop/db:15", Platform: "linux/amd64", Digest: "sha256:db", Profile: report.RestrictedV2, Verdict: report.Inconclusive,
		Error: "it fails as its own user too; give it what it lacks with --env",
		Trial: &report.Trial{Engine: "podman", Runs: []report.Run{{User: "own", Outcome: "exited 1", Log: []string{"starting", "no password is set"}}}},
	}
	unread := report.Image{Reference: "quay.io/shop/gone:1", Profile: report.RestrictedV2, Verdict: report.Failed, Error: "the registry has no such tag"}
	web := shopWeb()
	web.Findings[0].Location = &report.Location{File: "web/Containerfile", Line: 7}
	return &report.Report{
		ToolVersion: "v1.0.0",
		Images:      []report.Image{web, api, fixed, undecided, unread},
		Workloads: []report.Workload{
			{Kind: "Deployment", Namespace: "shop", Name: "api", ServiceAccount: "default", Location: place, Admitted: true, SCC: "restricted-v2", LeastSCC: "restricted-v2"},
			{
				Kind: "StatefulSet", Namespace: "shop", Name: "db", ServiceAccount: "db", LeastSCC: "nonroot-v2",
				Location: &report.Location{File: "-", Line: 40, Template: "shop/templates/db.yaml"},
				Attempts: []report.Attempt{{SCC: "anyuid"}, {SCC: "restricted-v2", Usable: true, Errors: []string{".containers[0].runAsUser: Invalid value: 999"}}},
				Findings: []report.Finding{{
					Rule: "scc-rejected", Severity: report.Error, Message: "no SCC admits the pod", Advice: "remove runAsUser\nor grant nonroot-v2",
					Evidence: []report.Evidence{{Source: "-", Line: 52, Text: ".containers[0].runAsUser: Invalid value: 999"}},
				}},
			},
			{Kind: "Deployment", Namespace: "shop", Name: "gateway", Containers: []string{"proxy"}, Admitted: true, SCC: "anyuid", LeastSCC: "anyuid"},
			{
				Kind: "DaemonSet", Namespace: "logs", Name: "agent", ServiceAccount: "agent", LeastSCC: "privileged", ImagesSkipped: true,
				Findings: []report.Finding{{Rule: "scc-rejected", Severity: report.Error, Message: "no SCC admits the pod", Cure: report.CureAdmin}},
			},
		},
		Notices: []report.Notice{{Severity: report.Warning, Message: "the waiver for rule needs-root is unused", Location: &report.Location{File: ".uidready.yaml", Line: 4}}},
	}
}

func rendered(t testing.TB, format string, r *report.Report) string {
	t.Helper()
	if r.Gate == nil {
		scanner.Gate{}.Apply(r)
	}
	var out bytes.Buffer
	if err := Write(&out, format, r, testOptions); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

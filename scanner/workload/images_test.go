package workload_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
	"github.com/uidready/uidready/testimages"
)

func withImages(t *testing.T, documents ...string) *workload.Result {
	t.Helper()
	options := shop
	options.SkipImages = false
	return auditWith(t, options, documents...)
}

func TestAContainerIsDescribedAsItRuns(t *testing.T) {
	got := withImages(t,
		object("v1", "ConfigMap", "settings", "data: {DIR: /srv, app.conf: listen 80}"),
		object("v1", "Secret", "tls", "data: {tls.key: eA==}"),
		app{
			container: `command: [run, "$(DIR)/x"], args: ["$$(DIR)", "$(POD)", "$(NONE)"], workingDir: /srv,
				envFrom: [{secretRef: {name: absent}}],
				env: [{name: DIR, valueFrom: {configMapKeyRef: {name: settings, key: DIR}}}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],
				securityContext: {runAsGroup: 9, readOnlyRootFilesystem: true, capabilities: {add: [NET_BIND_SERVICE]}},
				volumeMounts: [{name: conf, mountPath: /etc/app.conf, subPath: app.conf}, {name: tls, mountPath: /tls}, {name: data, mountPath: /data/},
					{name: tmp, mountPath: /tmp}, {name: seeded, mountPath: /seeded}]`,
			pod: `automountServiceAccountToken: false, initContainers: [{name: seed, image: seed, volumeMounts: [{name: seeded, mountPath: /to}]}],
				securityContext: {supplementalGroups: [7], sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "80"}]},
				volumes: [{name: conf, configMap: {name: settings, defaultMode: 0440}}, {name: tls, secret: {secretName: tls}},
					{name: data, persistentVolumeClaim: {claimName: c}}, {name: tmp, emptyDir: {}}, {name: seeded, emptyDir: {}}]`,
		}.String()).Targets[1].Options.Pod
	want := report.Pod{
		UID: new(int64(5000000)), RunAsNonRoot: true, GID: new(int64(9)), FSGroup: new(int64(5000000)), Groups: []int64{7},
		Capabilities: []string{"NET_BIND_SERVICE"}, FirstUnprivilegedPort: new(80), ReadOnlyRoot: true, WorkingDir: "/srv",
		Entrypoint: []string{"run", "/srv/x"}, Args: []string{"$(DIR)", "\uE000", "$(NONE)"},
		Env: []report.EnvVar{{Name: "DIR", Value: "/srv"}, {Name: "POD", Unknown: true}}, MoreEnv: true,
		Mounts: []report.Mount{
			{Path: "/etc/app.conf", Kind: report.MountFiles, ReadOnly: true, Files: []report.MountedFile{{Mode: 0o440, Content: "listen 80"}}},
			{Path: "/tls", Kind: report.MountFiles, ReadOnly: true, Files: []report.MountedFile{{Name: "tls.key", Mode: 0o644, Unknown: true, Withheld: true}}},
			{Path: "/data", Kind: report.MountClaim}, {Path: "/tmp", Kind: report.MountEmpty}, {Path: "/seeded", Kind: report.MountOpaque},
		},
	}
	want.Mounts[2].Volume, want.Mounts[3].Volume, want.Mounts[4].Volume = "data", "tmp", "seeded"
	if len(got.Init) != 1 || got.Init[0].Image != "seed" || got.Init[0].Pod.Mounts[0].Volume != "seeded" {
		t.Errorf("the init containers are %+v", got.Init)
	}
	if got.Init = nil; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestProbesAreDescribedAndTheirSecretsStayOut(t *testing.T) {
	result := withImages(t, app{container: `ports: [{name: web, containerPort: 8443}], env: [{name: DIR, value: /srv}],
		lifecycle: {postStart: {exec: {command: [login, "$(DIR)", canary]}}},
		startupProbe: {tcpSocket: {port: web}, failureThreshold: 30, periodSeconds: 2},
		readinessProbe: {httpGet: {port: web, scheme: HTTPS, path: ready}},
		livenessProbe: {httpGet: {port: 80, path: /, httpHeaders: [{name: Authorization, value: canary}]}}`}.String())
	want := []report.Probe{
		{Name: report.PostStart, Command: []string{"login", "/srv", "canary"}},
		{Name: "startupProbe", Port: 8443, Seconds: 60},
		{Name: "readinessProbe", Port: 8443, Scheme: "https", Path: "/ready"},
		{Name: "livenessProbe", Port: 80, Scheme: "http", Path: "/", Headers: [][2]string{{"Authorization", "canary"}}},
	}
	if got := result.Targets[0].Options.Pod.Probes; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	result.Targets[0].Reference = testimages.Image{Layers: []testimages.Layer{testimages.Base()}}.Layout(t)
	got := result.Scan(t.Context(), layers.NewClient(layers.Options{}), scanner.Batch{})
	if encoded, err := json.Marshal(got); err != nil || strings.Contains(string(encoded), "canary") {
		t.Errorf("the report is %s, %v", encoded, err)
	}
	if withheld := got.Images[0].Pod.Withheld(); !slices.Equal(withheld, []string{"DIR", "the postStart", "the livenessProbe"}) {
		t.Errorf("withheld: %q", withheld)
	}
}

func TestWhatAnInitContainerLeavesTellsPodsApart(t *testing.T) {
	reader := func(part string) string {
		return app{
			name: part, container: `volumeMounts: [{name: work, mountPath: /conf, subPath: ` + part + `}], readinessProbe: {tcpSocket: {host: db, port: 5432}}`,
			pod: `initContainers: [{name: seed, image: "seed ", volumeMounts: [{name: work, mountPath: /to}]}], volumes: [{name: work, emptyDir: {}}]`,
		}.String()
	}
	targets := withImages(t, reader("one"), reader("two")).Targets
	if len(targets) != 3 || targets[1].Options.Pod.Init[0].Image != "seed" || len(targets[1].Options.Pod.Probes) > 0 {
		t.Errorf("got %+v", targets)
	}
}

func TestTheSCCDecidesTheIdentity(t *testing.T) {
	if pod := withImages(t, app{}.String(), grant("anyuid")).Targets[0].Options.Pod; !pod.UsesImageUser || !slices.Contains(pod.Capabilities, "CHOWN") {
		t.Errorf("under anyuid: %+v", pod)
	}
	v3 := withImages(t, app{meta: "annotations: {openshift.io/required-scc: restricted-v3}", pod: "hostUsers: false"}.String()).Targets[0].Options
	if v3.Profile != report.RestrictedV3 || *v3.Pod.UID != 1000 {
		t.Errorf("under restricted-v3: %+v", v3)
	}
	// Rejected, it counts as patched, which is how the plain one runs.
	targets := withImages(t, withPod("runAsUser: 1000, runAsGroup: 1000"), app{name: "plain"}.String()).Targets
	if len(targets) != 1 || len(targets[0].UsedBy) != 2 || *targets[0].Options.Pod.UID != 5000000 {
		t.Errorf("got %+v", targets)
	}
}

func TestSecretsStayOut(t *testing.T) {
	result := withImages(t,
		object("v1", "Secret", "s", "stringData: {PLAIN: canary1}"),
		object("v1", "ConfigMap", "c", `data: {password: canary2, app.ini: "db_password = canary3", URL: "pg://u:canary4@db"}`),
		app{
			container: `envFrom: [{secretRef: {name: s}}, {configMapRef: {name: c}}], command: [mysql, -pcanary5, --token, canary6, "--x=$(DB_PASSWORD)"],
				env: [{name: DB_PASSWORD, value: $canary7}, {name: COPY, value: "a $(DB_PASSWORD)"}, {name: X, valueFrom: {configMapKeyRef: {name: c, key: password}}}],
				volumeMounts: [{name: s, mountPath: /s}, {name: c, mountPath: /c}]`,
			pod: "volumes: [{name: s, secret: {secretName: s}}, {name: c, configMap: {name: c}}]",
		}.String())
	for _, reference := range []string{testimages.Image{Layers: []testimages.Layer{testimages.Base()}}.Layout(t), "oci:" + t.TempDir()} {
		result.Targets[0].Reference = reference
		encoded, err := json.Marshal(result.Scan(t.Context(), layers.NewClient(layers.Options{}), scanner.Batch{}))
		if text := string(encoded); err != nil || strings.Contains(text, "canary") || !strings.Contains(text, "app.ini") {
			t.Errorf("the report is %s, %v", text, err)
		}
	}
}

func TestSecretsAreReadForARunAndStayOutOfItsReport(t *testing.T) {
	options := shop
	options.SkipImages, options.ReadSecrets = false, true
	result := auditWith(t, options, object("v1", "Secret", "s", "data: {A: Y2FuYXJ5MQ==, B: eA==}, stringData: {B: canary2}"), app{
		container: `command: [sh, -ec, "mkdir /opt/$(X); mkdir /opt/$(cat /s/B)"], env: [{name: X, valueFrom: {secretKeyRef: {name: s, key: A}}}],
			volumeMounts: [{name: s, mountPath: /s}]`,
		pod: "volumes: [{name: s, secret: {secretName: s}}]",
	}.String())
	if pod := result.Targets[0].Options.Pod; pod.Env[0].Value != "canary1" || pod.Mounts[0].Files[1].Content != "canary2" {
		t.Errorf("the pod is %+v", pod)
	}
	result.Targets[0].Reference = testimages.Image{Layers: []testimages.Layer{testimages.Base()}}.Layout(t)
	got := result.Scan(t.Context(), layers.NewClient(layers.Options{}), scanner.Batch{})
	if encoded, err := json.Marshal(got); err != nil || strings.Contains(string(encoded), "canary") || got.Images[0].Verdict != report.NotReady {
		t.Errorf("the report is %s, %v", encoded, err)
	}
}

func TestScanJudgesTheImageInItsPod(t *testing.T) {
	image := testimages.Image{Layers: []testimages.Layer{testimages.Base(), testimages.Step("COPY app",
		testimages.Dir("app", 0o755), testimages.Dir("app/conf", 0o755), testimages.File("app/conf/main.conf", 0o644, "x"), testimages.Dir("app/data", 0o755))}}
	const volumes = "securityContext: {fsGroup: 5000000}, volumes: [{name: s, configMap: {name: scripts, defaultMode: 0755}}, {name: e}]"
	mounting := func(name, dir string) string {
		return app{name: name, pod: volumes, container: "command: [/scripts/run.sh], volumeMounts: [{name: s, mountPath: /scripts}, {name: e, mountPath: " + dir + "}]"}.String()
	}
	result := withImages(t, mounting("wrong", "/app/conf"), mounting("right", "/app/data"),
		object("v1", "ConfigMap", "scripts", `data: {run.sh: "#!/bin/sh\nset -e\ndate > /app/data/started\n"}`))
	layout := image.Layout(t)
	for i := range result.Targets {
		result.Targets[i].Reference = layout
	}
	got := result.Scan(t.Context(), layers.NewClient(layers.Options{}), scanner.Batch{})
	if wrong := got.Images[0]; wrong.Verdict != report.NotReady || wrong.Findings[0].Evidence[0].Source != "/scripts/run.sh" {
		t.Errorf("with the mount in the wrong place: %+v", wrong)
	}
	if right := got.Images[1]; right.Verdict == report.NotReady || right.Verdict == report.Failed {
		t.Errorf("with the mount in the right place: %+v", right)
	}
	if wrong, right := findings(got.Workloads[0]), findings(got.Workloads[1]); wrong != "fsgroup-volumes-only:info emptydir-hides-files:warning" || right != "" {
		t.Errorf("the workloads have %q and %q", wrong, right)
	}
}

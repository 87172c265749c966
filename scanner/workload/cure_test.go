package workload_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
	"github.com/uidready/uidready/testimages"
)

func cured(t testing.TB, result *workload.Result) string {
	t.Helper()
	return string(emitted(t, result.Manifests).YAML)
}

// unchanged reports whether neither form of the patch touches the first document.
func unchanged(t testing.TB, result *workload.Result, manifest string) bool {
	t.Helper()
	return strings.Contains(cured(t, result), manifest) && emitted(t, result.Patch).YAML == nil
}

func findingOf(t testing.TB, w report.Workload, rule string) report.Finding {
	t.Helper()
	i := slices.IndexFunc(w.Findings, func(f report.Finding) bool { return f.Rule == rule })
	if i < 0 {
		t.Fatalf("%s has no %s, but %s", w.Name, rule, findings(w))
	}
	return w.Findings[i]
}

// scanned audits the documents with every image replaced by one that runs script.
func scanned(t *testing.T, script string, documents ...string) (*workload.Result, *report.Report) {
	t.Helper()
	reference := "oci:" + t.TempDir()
	if script != "" {
		reference = testimages.Image{
			Layers: []testimages.Layer{testimages.Base(), testimages.Step("COPY data", testimages.Dir("data", 0o755), testimages.Program("usr/bin/widget"))},
			Env:    []string{"HOME=/tmp"}, Cmd: []string{"sh", "-ec", script},
		}.Layout(t)
	}
	result := withImages(t, documents...)
	for i := range result.Targets {
		result.Targets[i].Reference = reference
	}
	return result, result.Scan(t.Context(), layers.NewClient(layers.Options{}), scanner.Batch{})
}

func initContainer(context, script string) string {
	return app{pod: `initContainers: [{name: setup, image: tools, securityContext: {` + context + `}, command: [sh, -c, '` + script + `']}]`}.String()
}

func withStartHook(context, script string) string {
	return app{container: "securityContext: {" + context + "}, lifecycle: {postStart: {exec: {command: [sh, -c, '" + script + "']}}}"}.String()
}

const mountsClaim = "volumeMounts: [{name: data, mountPath: /data}]"

func withClaim(context string) string {
	return app{container: mountsClaim, pod: "securityContext: {" + context + "}, volumes: [{name: data, persistentVolumeClaim: {claimName: db}}]"}.String()
}

func TestAnUnsafeCureIsWithheld(t *testing.T) {
	for _, test := range []struct {
		manifest, why string
		action        report.Action
	}{
		{app{pod: "volumes: [{name: v, hostPath: {path: /var/log}}]"}.String(), "the node's /var/log", report.ActionAdmin},
		{app{pod: "volumes: [{name: v, nfs: {}}]"}.String(), "PersistentVolume", report.ActionDecide},
		{app{pod: "hostNetwork: true"}.String(), "hostNetwork", report.ActionAdmin},
		{app{pod: "hostPID: true"}.String(), "hostPID", report.ActionAdmin},
		{app{container: "ports: [{containerPort: 1, hostPort: 1}]"}.String(), "hostPort", report.ActionAdmin},
		{withContainer("privileged: true"), "privileged", report.ActionAdmin},
		{withContainer("capabilities: {add: [NET_ADMIN]}"), "NET_ADMIN", report.ActionAdmin},
		{withContainer("seLinuxOptions: {type: spc_t}"), "spc_t", report.ActionAdmin},
		{withPod("seccompProfile: {type: Unconfined}"), "seccompProfile", report.ActionAdmin},
		{withPod(`sysctls: [{name: net.core.somaxconn, value: "9"}]`), "KubeletConfig", report.ActionAdmin},
		{initContainer("runAsUser: 0", "apk add curl"), "calls apk", report.ActionAdmin},
		{initContainer("runAsUser: 0", "cp /a /b; chown 1 /b"), "calls chown", report.ActionAdmin},
		{initContainer("runAsUser: 0", `echo 1 > "/proc/sys/vm/swappiness"`), "calls sysctl", report.ActionAdmin},
		{initContainer("runAsUser: 0", "mkdir /b/c; chown 1 /b/c"), "makes directories", report.ActionDecide},
		{initContainer("runAsUser: 0", "chown 1 /b/key; chmod 600 /b/key"), "sets a mode", report.ActionDecide},
		{initContainer("runAsUser: 0", "chown 1 /b; find /b -exec chmod -v +x {} +"), "sets a mode", report.ActionDecide},
		{withStartHook("runAsUser: 0", "echo 10.0.0.1 db >> /etc/hosts"), "postStart hook may need it", report.ActionDecide},
		{withClaim("runAsUser: 999, fsGroup: 999"), "claim db may hold data", report.ActionDecide},
		{strings.Replace(withClaim("runAsUser: 999"), mountsClaim, "volumeDevices: [{name: data, devicePath: /dev/d}]", 1), "claim db may hold data", report.ActionDecide},
		{app{container: mountsClaim, pod: "securityContext: {runAsUser: 9}, volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {dataSource: {name: s}}}}}]"}.String(), "claim data may", report.ActionDecide},
		{app{container: "securityContext: {runAsUser: 0}, command: [/usr/bin/env, bash, -ec, 'apk add curl']"}.String(), "calls apk", report.ActionAdmin},
		{app{container: "securityContext: {runAsUser: 0}, lifecycle: {postStart: {exec: {command: [sh, -c, 'chown 33 /www']}}}"}.String(), "a hook or probe calls chown", report.ActionAdmin},
		{app{container: "securityContext: {runAsUser: 0}, livenessProbe: {exec: {command: [gosu, db, ping]}}"}.String(), "a hook or probe calls gosu", report.ActionAdmin},
		{withClaim("fsGroup: 999"), "claim db may hold data", report.ActionDecide},
	} {
		result := audit(t, test.manifest)
		_, risks, _ := strings.Cut(findingOf(t, result.Workloads[0], "scc-rejected").Advice, "leaves it as it is")
		if !unchanged(t, result, test.manifest) || !strings.Contains(risks, test.why) || result.Workloads[0].Action != test.action {
			t.Errorf("%s\ncalls for %q because%s\nand becomes\n%s", test.manifest, result.Workloads[0].Action, risks, cured(t, result))
		}
	}
}

func TestASafeCureIsApplied(t *testing.T) {
	for _, manifest := range []string{
		withPod("runAsUser: 0, fsGroup: 7"), withContainer("capabilities: {add: [CHOWN, CAP_NET_BIND_SERVICE]}, allowPrivilegeEscalation: true"),
		withContainer(`seLinuxOptions: {level: "s0:c1,c2"}`), initContainer("runAsUser: 0", "chown -R 1 /data"), initContainer("runAsUser: 0", "ip addr show"),
		withClaim("runAsUser: 5000001, fsGroup: 999"), initContainer("runAsUser: 0", "chown 1 /a; chmod -R 0775 /a; chmod g+rwX /b"),
		withStartHook("runAsUser: 0", "sleep 5"), withStartHook("runAsUser: 7", "warm-up"),
		app{container: mountsClaim, pod: "securityContext: {runAsUser: 9}, volumes: [{name: data, ephemeral: {}}]"}.String(),
	} {
		result := audit(t, manifest)
		after := cured(t, result)
		again := audit(t, after)
		if result.Workloads[0].Action != report.ActionPatch || again.Workloads[0].SCC != "restricted-v2" || cured(t, again) != after {
			t.Errorf("%s\ncalls for %q, and becomes\n%s", manifest, result.Workloads[0].Action, after)
		}
	}
}

func TestAnInitContainerGoesWithItsAppArmorProfile(t *testing.T) {
	const profile = "container.apparmor.security.beta.kubernetes.io/"
	after := cured(t, audit(t, app{
		meta: "annotations: {" + profile + "setup: runtime/default, " + profile + "main: runtime/default}",
		pod:  "initContainers: [{name: setup, image: tools, securityContext: {runAsUser: 0}, command: [chown, app, /data]}]",
	}.String()))
	if strings.Contains(after, "setup") || !strings.Contains(after, profile+"main") {
		t.Errorf("it becomes\n%s", after)
	}
}

func TestTheUIDChangesOverAClaimOnlyWhenAsked(t *testing.T) {
	asked := shop
	asked.ChangeUID = true
	set := object("apps/v1", "StatefulSet", "db", `spec: {volumeClaimTemplates: [{metadata: {name: data}}, {metadata: {name: wal}}], template: {spec: {
		securityContext: {runAsUser: 999}, containers: [{name: c, image: i, volumeMounts: [{name: data, mountPath: /data}, {name: wal, mountPath: /wal}]}]}}}`)
	for _, result := range []*workload.Result{audit(t, set), auditWith(t, asked, set)} {
		w := result.Workloads[0]
		advice := findingOf(t, w, "claim-uid-change").Advice
		if strings.Count(findings(w), "claim-uid-change:warning") != 2 || !strings.Contains(advice, "nonroot-v2") || !strings.Contains(advice, "chown -R") {
			t.Errorf("it has %s, and the advice\n%s", findings(w), advice)
		}
	}
	if !unchanged(t, audit(t, set), set) || strings.Contains(cured(t, auditWith(t, asked, set)), "999") {
		t.Error("the flag does not decide")
	}
	if w := audit(t, withClaim("runAsUser: 999"), grant("nonroot-v2")).Workloads[0]; findings(w) != "" {
		t.Errorf("with its UID kept it has %s", findings(w))
	}
	if w := audit(t, withClaim("")).Workloads[0]; findings(w) != "claim-uid-change:info" {
		t.Errorf("admitted under another UID than the image's, it has %s", findings(w))
	}
}

func TestTheImageDecidesWhetherRootCanGo(t *testing.T) {
	root, user := withPod("runAsUser: 0"), withPod("runAsUser: 7")
	for _, test := range []struct {
		manifest, script string
		kept             bool
		action           report.Action
	}{
		{root, "echo hello", false, report.ActionPatch},
		{user, "date > /data/x", false, report.ActionFixAndPatch},
		{root, "chown 7 /data", true, report.ActionDecide},
		{root, "", true, report.ActionDecide},                                                 // the image cannot be read
		{strings.Replace(root, `"app:1"`, `" "`, 1), "echo hello", true, report.ActionDecide}, // a trigger names the image
		{user, "", false, report.ActionPatch},
		{initContainer("runAsUser: 7", "apk add curl"), "", true, report.ActionAdmin},
		{initContainer("runAsUser: 0", "chown 7 /data"), "echo hello", false, report.ActionPatch},
	} {
		result, got := scanned(t, test.script, test.manifest)
		if unchanged(t, result, test.manifest) != test.kept || got.Workloads[0].Action != test.action {
			t.Errorf("%q in %s\ncalls for %q, and becomes\n%s", test.script, test.manifest, got.Workloads[0].Action, cured(t, result))
		}
	}
}

func TestRootStaysUntilTheImageIsRepaired(t *testing.T) {
	for _, manifest := range []string{withPod("runAsUser: 0"), withContainer("capabilities: {add: [DAC_OVERRIDE]}")} {
		result, got := scanned(t, "date > /data/x", manifest)
		if cured(t, result) != manifest || got.Workloads[0].Action != report.ActionFixAndPatch {
			t.Errorf("%s\ncalls for %q, and becomes\n%s", manifest, got.Workloads[0].Action, cured(t, result))
		}
		patch := emitted(t, result.Patch)
		if wantNotice(t, patch.Notices, report.Warning, "deploy it only with"); patch.Workloads != 1 {
			t.Errorf("the patch for kustomize is %s", patch.YAML)
		}
	}
}

func TestThePatchedReportIsOfWhatWasWritten(t *testing.T) {
	const manifest = `apiVersion: v1
kind: Pod
metadata: {name: cured}
spec:
  securityContext: {runAsUser: 7}
  initContainers:
  - {name: gone, image: tools, command: [chown, "7", /data]}
  - {name: stays, image: tools}
  containers: [{name: c, image: app}]`
	result, got := scanned(t, "echo hello", manifest, withClaim("runAsUser: 9"))
	result.Patched(got)
	if w := got.Workloads[0]; w.Verdict != report.WorkloadReady || w.Action != report.ActionNone || w.SCC != "restricted-v2" || len(w.Changes) != 2 || findings(w) != "" {
		t.Errorf("the cured one is %+v", w)
	}
	if w := got.Workloads[1]; w.Verdict != report.WorkloadRejected || w.Action != report.ActionDecide || w.Changes != nil {
		t.Errorf("the other is %+v", w)
	}
	if user := result.Targets[0].UsedBy[0]; user.Container != "stays" || user.Location.Line != 8 {
		t.Errorf("container %s is at %+v", user.Container, user.Location)
	}
}

func TestAnEmptyLabelCallsForNoBroadSCC(t *testing.T) {
	manifest := strings.Replace(withClaim("runAsUser: 1001"), mountsClaim, mountsClaim+", securityContext: {seLinuxOptions: {}}", 1)
	result := audit(t, manifest)
	w, grants := result.Workloads[0], string(emitted(t, result.SCCs).YAML)
	if w.LeastSCC != "nonroot-v2" || !strings.Contains(w.Findings[0].Advice, "Drop the empty map") || !strings.Contains(grants, "seLinuxContext:\n  type: MustRunAs") {
		t.Errorf("the least is %s, with\n%s\n%s", w.LeastSCC, w.Findings[0].Advice, grants)
	}
	for _, granted := range []string{grant("nonroot-v2"), grants} {
		after := cured(t, audit(t, manifest, granted))
		if !audit(t, after).Workloads[0].Admitted || !strings.Contains(after, "1001") {
			t.Errorf("with a grant it becomes\n%s", after)
		}
	}
}

func TestAGrantGoesOnlyIfTheImagesRunWithoutIt(t *testing.T) {
	for script, want := range map[string]bool{"echo hello": true, "date > /data/x": false, "": false} {
		_, got := scanned(t, script, app{}.String(), grant("anyuid"))
		if f := findingOf(t, got.Workloads[0], "broad-scc-grant"); strings.Contains(f.Advice, "Take the grant away") != want || len(got.Images) != 1 || got.Images[0].SCC != "anyuid" {
			t.Errorf("for %q: %s\n%s", script, f.Message, f.Advice)
		}
	}
	if f := findingOf(t, audit(t, app{}.String(), grant("anyuid")).Workloads[0], "broad-scc-grant"); strings.Contains(f.Advice, "Take the grant away") {
		t.Errorf("with no image read: %s", f.Advice)
	}
	if _, got := scanned(t, "date > /data/x", withPod("seccompProfile: {type: RuntimeDefault}"), grant("anyuid")); findings(got.Workloads[0]) != "broad-scc-grant:info" {
		t.Errorf("with an image that fails although the grant is not used: %s", findings(got.Workloads[0]))
	}
	everything := object(rbacAPI, "ClusterRole", "gitops", `rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]`)
	w := audit(t, withPod("seccompProfile: {type: RuntimeDefault}"), everything, binding("ClusterRole", "gitops", theAccount)).Workloads[0]
	if advice := findingOf(t, w, "broad-scc-grant").Advice; !strings.HasPrefix(advice, "Narrow ClusterRole gitops") {
		t.Errorf("for a controller's whole role: %s", advice)
	}
}

func TestSysctlsAreSentWhereTheyCanBeSet(t *testing.T) {
	for name, where := range map[string]string{"vm.max_map_count": "Tuned", "net.core.somaxconn": "KubeletConfig", "net.ipv4.tcp_keepalive_time": "set net.ipv4.tcp_keepalive_time in the pod"} {
		w := audit(t, initContainer("privileged: true", `sysctl -w "`+name+`=$N"`)).Workloads[0]
		_, got := scanned(t, "sysctl -w "+name+"=1", app{}.String())
		for _, advice := range []string{findingOf(t, w, "sysctl-command").Advice, got.Images[0].Findings[0].Advice} {
			if !strings.Contains(advice, where) || where == "Tuned" && strings.Contains(advice, "securityContext") {
				t.Errorf("for %s: %s", name, advice)
			}
		}
	}
}

func TestWhatAnAgentWillNotFindOnTheNode(t *testing.T) {
	for _, test := range []struct{ path, more, want string }{
		{"/var/log/pods/", "", "host-path-selinux:warning"},
		{"/data", "", "host-path-selinux:warning"},
		{"/var/log", "securityContext: {seLinuxOptions: {type: container_logreader_t}}", ""},
		{"/var/log", "hostPID: true", ""},
		{"/etc/machine-id", "", ""},
		{"/var/run/docker.sock", "hostPID: true", "other-runtime-path:warning"},
		{"/var/lib/docker/containers", "", "other-runtime-path:warning"},
	} {
		manifest := app{container: "volumeMounts: [{name: v, mountPath: /v}]", pod: "volumes: [{name: v, hostPath: {path: " + test.path + "}}], " + test.more}.String()
		w := audit(t, manifest, string(emitted(t, audit(t, manifest).SCCs).YAML)).Workloads[0]
		if !w.Admitted || findings(w) != test.want {
			t.Errorf("%s with %q: admitted=%v with %q", test.path, test.more, w.Admitted, findings(w))
		}
	}
}

func TestAClaimWithoutAnFSGroupIsARisk(t *testing.T) {
	for context, want := range map[string]report.Verdict{"runAsUser: 7": report.AtRisk, "runAsUser: 7, fsGroup: 7": report.Ready} {
		if _, got := scanned(t, "date > /data/x", withClaim(context), grant("nonroot-v2")); got.Images[0].Verdict != want {
			t.Errorf("with %s: %+v", context, got.Images[0])
		}
	}
}

func TestAReadOnlyRootCallsForAVolume(t *testing.T) {
	for script, want := range map[string]report.Action{"date > /tmp/x": report.ActionFixAndPatch, "date > /data/x": report.ActionDecide} {
		if _, got := scanned(t, script, withContainer("readOnlyRootFilesystem: true")); got.Workloads[0].Action != want {
			t.Errorf("%q calls for %q", script, got.Workloads[0].Action)
		}
	}
}

func TestInlineCSIVolumesCameWith413(t *testing.T) {
	for release, want := range map[string]bool{"4.12": false, "4.13": true} {
		if w := auditWith(t, workload.Options{OpenShift: release}, app{pod: "volumes: [{name: v, csi: {driver: d}}]"}.String()).Workloads[0]; w.Admitted != want {
			t.Errorf("on %s admitted=%v", release, w.Admitted)
		}
	}
}

func repairOf(source, destination string, remedies ...report.Remedy) report.Image {
	return report.Image{
		Requested: source, Findings: []report.Finding{{Severity: report.Error, Remedies: remedies}},
		Fix: &report.Fix{Source: "oci:mirror", Destination: destination, Digest: "sha256:" + strings.Repeat("a", 64)},
	}
}

func TestFixedImagesComeWithTheirPodSettings(t *testing.T) {
	options := shop
	options.Fixed = &report.Report{Images: []report.Image{repairOf("docker.io/library/app:1", "quay.io/fixed/app:1",
		report.Remedy{Kind: report.PodSysctl, Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"},
		report.Remedy{Kind: report.PodVolume, Path: "/tmp"}, report.Remedy{Kind: report.PodVolume, Path: "/var/lib/db"})}}
	const image, sysctl, volume = "quay.io/fixed/app@sha256:aaa", "ip_unprivileged_port_start", "mountPath: /tmp"
	for manifest, want := range map[string][]string{
		withContainer("readOnlyRootFilesystem: true, runAsUser: 9"): {image, sysctl, volume},
		app{}.String(): {image, sysctl},
		app{pod: "hostNetwork: true"}.String() + "\n---\n" + grant("hostnetwork-v2"):          {image},
		app{}.String() + "\n---\n" + customSCC("own", `priority: 1, forbiddenSysctls: ["*"]`): {image, sysctl}, // restricted-v2 takes it
		withContainer("privileged: true"):                                                     nil,
		withClaim("runAsUser: 9"):                                                             nil,
		strings.Replace(app{}.String(), "app:1", "app:2", 1):                                  nil,
	} {
		after := cured(t, auditWith(t, options, manifest))
		for _, part := range []string{image, sysctl, volume, "/var/lib/db"} {
			if strings.Contains(after, part) != slices.Contains(want, part) {
				t.Errorf("%s is wrong in\n%s", part, after)
			}
		}
		if again := cured(t, auditWith(t, options, after)); again != after {
			t.Errorf("a second patch gives\n%s", again)
		}
	}
}

func TestALowPortIsLeftToTheOwnerOfAPodThatCanSetNoSysctl(t *testing.T) {
	knative := strings.NewReplacer("apps/v1", "serving.knative.dev/v1", "Deployment", "Service").Replace
	agent := app{name: "agent", pod: "hostNetwork: true"}.String()
	_, got := scanned(t, "exec widget --http-addr 0.0.0.0:80", app{}.String(), knative(app{}.String()), agent, grant("hostnetwork-v2"))
	for i, want := range []report.Action{report.ActionFixAndPatch, report.ActionDecide, report.ActionDecide} {
		advice := findingOf(t, report.Workload{Findings: got.Images[got.Uses()[i].Images[0]].Findings}, "privileged-port").Advice
		if w := got.Workloads[i]; w.Action != want || strings.Contains(advice, report.PortSysctl) != (i == 0) {
			t.Errorf("%s calls for %q: %s", w.Key(), w.Action, advice)
		}
	}

	repair := repairOf("app:1", "quay.io/fixed/app:1", report.Remedy{Kind: report.PodSysctl, Name: report.PortSysctl, Value: "0"})
	repair.Findings[0].Cure, repair.UsedBy = report.CurePod, []report.ContainerRef{{Kind: "Service", Name: "web", Container: "main"}}
	options := shop
	options.Fixed = &report.Report{Images: []report.Image{repair}}
	if after := cured(t, auditWith(t, options, knative(app{}.String()))); strings.Contains(after, "sysctls") || !strings.Contains(after, "quay.io/fixed") {
		t.Errorf("an admitted one becomes\n%s", after)
	}
	if root := knative(withContainer("runAsUser: 0")); !unchanged(t, auditWith(t, options, root), root) {
		t.Error("root was taken from one that needs it for its port")
	}
}

func TestWhatARepairLeftBrokenKeepsItsRoot(t *testing.T) {
	broken := repairOf("app:1", "quay.io/fixed/app:1")
	broken.Findings[0].Cure, broken.UsedBy = report.CurePerson, []report.ContainerRef{{Kind: "Deployment", Namespace: "other", Name: "web", Container: "main"}}
	options := shop
	options.Fixed = &report.Report{Images: []report.Image{broken}}
	if manifest := withPod("runAsUser: 0"); !unchanged(t, auditWith(t, options, manifest), manifest) {
		t.Error("it was changed")
	}
}

func TestAReportThatNamesNoPullableImageIsRefused(t *testing.T) {
	dry := repairOf("app:1", "quay.io/fixed/app:1")
	dry.Fix.DryRun = true
	for want, image := range map[string]report.Image{"holds no repair": {Reference: "app:1"}, "dry run": dry, "into a registry": repairOf("app:1", "oci:out")} {
		_, err := workload.Audit(t.Context(), workload.Options{Paths: []string{"-"}, Stdin: strings.NewReader(app{}.String()), Fixed: &report.Report{Images: []report.Image{image}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACureKeepsTheLineEndsOfATemplateBelowHelmsHeader(t *testing.T) {
	const header = "---\n# Source: shop/templates/web.yaml\n"
	pod := func(context string) string {
		return header + strings.ReplaceAll("apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  securityContext: {"+context+"}\n  containers: [{name: c, image: app}]\n", "\n", "\r\n")
	}
	if after := cured(t, audit(t, pod("runAsUser: 7"))); after != pod("") {
		t.Errorf("got %q", after)
	}
}

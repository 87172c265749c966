package workload_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

func auditWith(t testing.TB, options workload.Options, documents ...string) *workload.Result {
	t.Helper()
	if options.Cluster == nil && options.Paths == nil {
		options.Paths, options.Stdin = []string{"-"}, strings.NewReader(strings.Join(documents, "\n---\n"))
	}
	result, err := workload.Audit(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

var shop = workload.Options{OpenShift: "4.21", UIDRange: "5000000/10000", Namespace: "shop", SkipImages: true}

// audit fails the test if a document cannot be read.
func audit(t testing.TB, documents ...string) *workload.Result {
	t.Helper()
	result := auditWith(t, shop, documents...)
	for _, notice := range result.Notices {
		if notice.Severity == report.Error {
			t.Fatalf("%s\n%s", notice.Message, strings.Join(documents, "\n---\n"))
		}
	}
	return result
}

// app is a Deployment of the service account app. Each field holds more entries for a mapping in flow style.
type app struct{ name, meta, pod, container string }

func (a app) String() string {
	if a.name == "" {
		a.name = "web"
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {metadata: {%s},
  spec: {serviceAccountName: app, containers: [{name: main, image: "app:1", %s}], %s}}}}`, a.name, a.meta, a.container, a.pod)
}

func withPod(context string) string { return app{pod: "securityContext: {" + context + "}"}.String() }

func withContainer(context string) string {
	return app{container: "securityContext: {" + context + "}"}.String()
}

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %q}, %s}", apiVersion, kind, name, rest)
}

func namespace(meta string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: shop, " + meta + "}}"
}

const (
	rbacAPI    = "rbac.authorization.k8s.io/v1"
	theAccount = "{kind: ServiceAccount, name: app}"
)

func binding(kind, role, subject string) string {
	return object(rbacAPI, "RoleBinding", role, fmt.Sprintf("roleRef: {kind: %s, name: %q}, subjects: [%s]", kind, role, subject))
}

func grant(scc string) string { return binding("ClusterRole", "system:openshift:scc:"+scc, theAccount) }

// customSCC is one that the account app may use, and that takes any user and label unless fields says otherwise.
func customSCC(name, fields string) string {
	return object("security.openshift.io/v1", "SecurityContextConstraints", name,
		`users: ["system:serviceaccount:shop:app"], runAsUser: {type: RunAsAny}, seLinuxContext: {type: RunAsAny}, `+fields)
}

// findings lists a workload's findings as "rule:severity".
func findings(w report.Workload) string {
	var all []string
	for _, finding := range w.Findings {
		all = append(all, finding.Rule+":"+string(finding.Severity))
	}
	return strings.Join(all, " ")
}

func wantNotice(t testing.TB, notices []report.Notice, severity report.Severity, text string) report.Notice {
	t.Helper()
	i := slices.IndexFunc(notices, func(n report.Notice) bool { return n.Severity == severity && strings.Contains(n.Message, text) })
	if i < 0 {
		t.Fatalf("no %s notice says %q: %+v", severity, text, notices)
	}
	return notices[i]
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.FromSlash(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

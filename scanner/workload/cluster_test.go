package workload_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

// fakeCluster answers with the given code and body for a resource, or else with an empty list.
func fakeCluster(t *testing.T, answer func(resource, token string) (int, string)) workload.Options {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		resource := path.Base(r.URL.Path)
		if r.Method != http.MethodGet || resource == "secrets" || resource != "version" && r.URL.Query().Get("limit") == "" {
			t.Errorf("the audit sent %s %s", r.Method, r.URL)
		}
		code, body := answer(resource, r.URL.Query().Get("continue"))
		if code == 0 {
			code, body = http.StatusOK, `{"apiVersion": "v1", "kind": "List", "items": []}`
		}
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "config")
	config := "{clusters: [{name: c, cluster: {server: " + server.URL + "}}], contexts: [{name: c, context: {cluster: c}}], current-context: c}"
	if err := os.WriteFile(file, []byte("# test\n"+config), 0o600); err != nil {
		t.Fatal(err)
	}
	return workload.Options{Cluster: &workload.Cluster{Kubeconfig: file, AllNamespaces: true}}
}

func TestClusterIsReadInPagesAndNamesItsRelease(t *testing.T) {
	page := func(namespace, next string) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "PodList", "metadata": {"continue": %q},
			"items": [{"metadata": {"name": "p", "namespace": %q}, "spec": {"containers": [{"name": "c", "image": "i"}]}}]}`, next, namespace)
	}
	result := auditWith(t, fakeCluster(t, func(resource, token string) (int, string) {
		switch resource + token {
		case "pods":
			return http.StatusOK, page("shop", "2")
		case "pods2":
			return http.StatusOK, page("default", "3")
		case "pods3":
			return http.StatusGone, `{"message": "the token expired"}`
		case "version":
			return http.StatusOK, `{"status": {"desired": {"version": "4.10.3"}}}`
		case "roles", "jobs":
			return http.StatusForbidden, ""
		}
		return 0, ""
	}))
	if w := result.Workloads; len(w) != 2 || w[0].SCC != "restricted" || !w[1].Admitted || w[1].SCC != "" {
		t.Errorf("got %+v", w)
	}
	wantNotice(t, result.Notices, report.Error, "could not list all pods: the token expired")
	wantNotice(t, result.Notices, report.Warning, "not allowed to list roles")
	wantNotice(t, result.Notices, report.Error, "not allowed to list jobs")
}

func TestAClusterThatShowsNothingDoesNotPass(t *testing.T) {
	always := func(code int, body string) workload.Options {
		return fakeCluster(t, func(string, string) (int, string) { return code, body })
	}
	wantNotice(t, auditWith(t, always(http.StatusForbidden, "")).Notices, report.Error, "no kind of workload could be listed")
	for want, options := range map[string]workload.Options{"log in again": always(http.StatusUnauthorized, ""), "API server": always(http.StatusOK, "<html>")} {
		if _, err := workload.Audit(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

//go:build services

package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/uidready/uidready/testimages/services"
)

const (
	checkout   = "../../.."
	actionPath = ".github/actions/scan"
)

func readExample(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(checkout, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func decodeExample[T any](t *testing.T, name string) T {
	var decoded T
	if err := yaml.Unmarshal([]byte(readExample(t, name)), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

// gates runs a job on an image that must pass and on one that must not, beside the Dockerfile of both.
// It requires the job's files, and that they point at the line to blame.
func gates(t *testing.T, files []string, job func(t *testing.T, host, name string) int) {
	host := services.Registry(t, "")
	t.Setenv(cacheDirVariable, t.TempDir())
	for code, name := range []string{"ready", "broken"} {
		t.Run(name, func(t *testing.T) {
			scriptImages()[name].Push(t, host+"/"+name+":ci")
			t.Chdir(t.TempDir())
			if err := os.WriteFile("Dockerfile", []byte("# The base has the directory.\nFROM base\nCOPY app /app\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			if got := job(t, host, name); got != code {
				t.Errorf("exit code %d, want %d", got, code)
			}
			for _, file := range files {
				content, err := os.ReadFile(file)
				if err != nil || !strings.Contains(string(content), "uidready") {
					t.Errorf("%s is no report: %v", file, err)
				}
				if name == "broken" && !regexp.MustCompile(`Dockerfile:2|"startLine": ?2\b`).Match(content) {
					t.Errorf("%s does not point at the FROM:\n%s", file, content)
				}
			}
		})
	}
}

// runScript runs a script as the runners do, and returns its exit code.
func runScript(t *testing.T, script string, env ...string) int {
	cmd := exec.Command(services.Need(t, "bash"), "-eo", "pipefail", "-c", script)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), t.Output(), t.Output()
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode()
}

func TestGitHubWorkflowPassesActionlint(t *testing.T) {
	// With the action in the same repository, actionlint checks it and the inputs that the workflow gives it.
	workflow := strings.Replace(readExample(t, "docs/examples/github-workflow.yml"), "your-org/uidready/"+actionPath+"@main", "./"+actionPath, 1)
	files := map[string]string{".github/workflows/image.yml": workflow, actionPath + "/action.yml": readExample(t, actionPath+"/action.yml"), ".git/HEAD": ""}
	if !strings.Contains(workflow, "uses: ./") {
		t.Fatal("the workflow does not use the action")
	}
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	services.Run(t, "actionlint")
}

func TestGitHubActionGates(t *testing.T) {
	action := decodeExample[struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}](t, actionPath+"/action.yml")
	workflow := decodeExample[struct {
		Jobs map[string]struct {
			Steps []struct{ With map[string]string }
		}
	}](t, "docs/examples/github-workflow.yml")
	path, _ := filepath.Abs(filepath.Join(checkout, actionPath))
	temp := t.TempDir()
	gates(t, []string{"uidready.sarif", "step-summary"}, func(t *testing.T, host, name string) int {
		inputs := map[string]string{}
		for input, declared := range action.Inputs {
			inputs["${{ inputs."+input+" }}"] = declared.Default
		}
		for _, step := range workflow.Jobs["gate"].Steps {
			for input, value := range step.With {
				inputs["${{ inputs."+input+" }}"] = value
			}
		}
		inputs["${{ inputs.image }}"] = host + "/" + name + ":ci"
		for _, step := range action.Runs.Steps {
			env := []string{"GITHUB_ACTION_PATH=" + path, "RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=step-summary"}
			for variable, expression := range step.Env {
				value, declared := inputs[expression]
				if !declared {
					t.Fatalf("%s is no input", expression)
				}
				env = append(env, variable+"="+value)
			}
			if code := runScript(t, step.Run, env...); code != 0 {
				return code
			}
		}
		return 0
	})
}

func TestGitLabJobGates(t *testing.T) {
	job := decodeExample[map[string]struct {
		Variables map[string]string
		Script    []string
		Artifacts struct {
			Paths   []string
			Reports struct{ JUnit string }
		}
	}](t, "docs/examples/gitlab-ci.yml")["uidready"]
	source, _ := filepath.Abs(checkout)
	gates(t, append(job.Artifacts.Paths, job.Artifacts.Reports.JUnit), func(t *testing.T, host, name string) int {
		registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
		private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "gitlab-ci-token" || password != "job-token" {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			registry.ServeHTTP(w, r)
		}))
		defer private.Close()
		host = private.Listener.Addr().String()
		script := fmt.Sprintf("IMAGE=%s CONTAINERFILE=%s\n%s", job.Variables["IMAGE"], job.Variables["CONTAINERFILE"], strings.Join(job.Script, "\n"))
		return runScript(t, script, "UIDREADY_SOURCE=file://"+source, "TMPDIR="+t.TempDir(), "CI_REGISTRY="+host,
			"CI_REGISTRY_IMAGE="+host+"/"+name, "CI_COMMIT_SHA=ci", "CI_REGISTRY_USER=gitlab-ci-token", "CI_REGISTRY_PASSWORD=job-token")
	})
}

func TestTektonTaskGates(t *testing.T) {
	task := decodeExample[struct {
		Spec struct{ Steps []struct{ Args []string } }
	}](t, "docs/examples/tekton-task.yaml")
	gates(t, []string{"uidready.html"}, func(t *testing.T, host, name string) int {
		params := strings.NewReplacer("$(params.image)", host+"/"+name+":ci", "$(params.containerfile)", "Dockerfile", "$(params.flags[*])", "--fail-on=warning")
		var args []string
		for _, arg := range task.Spec.Steps[0].Args {
			args = append(args, params.Replace(arg))
		}
		return Run(t.Context(), args, nil, t.Output(), t.Output())
	})
}

package sandbox

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/engine"
	"github.com/uidready/uidready/scanner/report"
)

// Hostname is that of every container. As in a pod, it resolves, and is not "localhost".
const Hostname = "uidready-0"

const processLimit = 2048

// proxyVariables are those that Docker's client sets from its own configuration.
var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "NO_PROXY", "ALL_PROXY"}

// Spec is what a container gets beyond its image.
type Spec struct {
	Image layers.Derived
	// Groups are supplementary.
	Groups []uint32
	// Restricted replaces the engine's default capabilities by Capabilities.
	Restricted            bool
	Capabilities          []string
	FirstUnprivilegedPort int
	ReadOnly              bool
	// ReadOnlyDirs get a volume each that starts as a copy of the image's directory, and cannot be written.
	ReadOnlyDirs []string
	// Network names the container whose loopback this one shares; "" gives it its own.
	Network string
	// Memory is in bytes.
	Memory int64
	// Lifetime is when podman ends the container by itself, should we be killed.
	Lifetime time.Duration
}

func (e *Engine) runArgs(c *Container, spec Spec, vetted []string) []string {
	args := []string{
		"run", "--name", c.Name, "--pull", "never", "--ipc", "private", "--security-opt", "no-new-privileges",
		"--log-driver", "json-file", "--log-opt", "max-size=1m",
		"--ulimit", fmt.Sprintf("nofile=%d:%[1]d", c.settings.files), "--ulimit", fmt.Sprintf("nproc=%d:%[1]d", c.settings.processes), "--ulimit", "core=0:0",
	}
	args = append(args, e.networkArgs(spec)...)
	for i, dir := range spec.ReadOnlyDirs {
		// The quotes are those of CSV, which both engines read here.
		args = append(args, "--mount", fmt.Sprintf(`type=volume,source=%s,"target=%s",ro=true`, c.volumes[i], strings.ReplaceAll(dir, `"`, `""`)))
	}
	if !e.Unlimited {
		args = append(args, "--memory", strconv.FormatInt(spec.Memory, 10), "--pids-limit", strconv.Itoa(processLimit))
	}
	if spec.Restricted {
		args = append(args, "--cap-drop", "ALL")
	}
	for _, capability := range spec.Capabilities {
		args = append(args, "--cap-add", capability)
	}
	for _, group := range spec.Groups {
		args = append(args, "--group-add", fmt.Sprint(group))
	}
	if spec.ReadOnly {
		args = append(args, "--read-only")
	}
	if e.Name == engine.Podman {
		args = append(args, slices.Concat(vetted, podmanArgs(spec))...)
	} else {
		args = append(args, dockerArgs(spec)...)
	}
	return append(args, spec.Image.Name)
}

// networkArgs give a container nothing but a loopback. One that joins another takes over its settings, and under Docker its names too.
func (e *Engine) networkArgs(spec Spec) []string {
	args := []string{"--network", "container:" + spec.Network}
	if spec.Network == "" {
		args = []string{"--network", "none", "--sysctl", fmt.Sprintf("%s=%d", report.PortSysctl, spec.FirstUnprivilegedPort)}
	}
	switch {
	case e.Name == engine.Podman:
		return append(args, "--hostname", Hostname)
	case spec.Network == "":
		return append(args, "--hostname", Hostname, "--add-host", Hostname+":127.0.0.1", "--dns", "0.0.0.0", "--dns-search", ".")
	}
	return args
}

// podmanArgs turn off what podman takes from the host, and the ways in which it is kinder than CRI-O.
func podmanArgs(spec Spec) []string {
	args := []string{
		"--log-level", "error", // its warnings would pass for the container's log
		"--no-hosts", "--pid", "private", "--uts", "private",
		"--passwd=false", "--read-only-tmpfs=false", "--systemd=false", "--init=false", "--umask", "0022",
		"--timeout", strconv.Itoa(int(spec.Lifetime.Seconds())),
	}
	if spec.ReadOnly { // podman 5 would make it read-only too
		args = append(args, "--tmpfs", "/dev/shm:rw,nosuid,nodev,noexec,notmpcopyup,size=64m,mode=1777")
	}
	return args
}

// setting returns NAME=VALUE for a variable that the image sets, and the bare name for any other.
func (s Spec) setting(name string) string {
	if i := slices.IndexFunc(s.Image.Config.Env, func(v string) bool { return strings.HasPrefix(v, name+"=") }); i >= 0 {
		return s.Image.Config.Env[i]
	}
	return name
}

// dockerArgs keep out the host's proxies. The client leaves alone a variable that is named,
// and a name with no value unsets it, since Start takes these variables from the client's environment.
func dockerArgs(spec Spec) []string {
	args := []string{"--init=false"}
	for _, upper := range proxyVariables {
		args = append(args, "--env", spec.setting(upper), "--env", spec.setting(strings.ToLower(upper)))
	}
	return args
}

func isProxySetting(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return slices.Contains(proxyVariables, strings.ToUpper(name))
}

package manifest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestChown(t *testing.T) {
	for _, test := range []struct {
		command    []string
		runs, only bool
	}{
		{[]string{"/bin/chown", "-R", "1000", "/data"}, true, true},
		{[]string{"sh", "-ec", "chown 1000 /data 2>/dev/null && chmod 700 /data"}, true, true},
		{[]string{"bash", "-c", `mkdir -p /d; find /d -maxdepth 1 | xargs -r chown -R "$(id -u)"`}, true, true},
		{[]string{"sh", "-c", `find /d -exec chown 1 {} \;`}, true, true},
		{[]string{"sh", "-c", "cp /seed/* /data && chown -R 1000 /data"}, true, false},
		{[]string{"sh", "-c", "echo id=1 > /data/conf; chown 1000 /data/conf"}, true, false},
		{[]string{"sh", "-c", "find /d -name '*.tmp' -delete; chown 1 /d"}, true, false},
		{[]string{"sh", "-c", "find /d -name lock -delete -o -exec chown 1 {} +"}, true, false},
		{[]string{"sh", "-c", "echo no chown here"}, false, false},
		{[]string{"sh", "chown.sh"}, false, false},
		{nil, false, false},
	} {
		if runs, only := Chown(&corev1.Container{Command: test.command}); runs != test.runs || only != test.only {
			t.Errorf("%q: runs=%v only=%v, want %v %v", test.command, runs, only, test.runs, test.only)
		}
	}
}

package plan_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

var setHome = report.Remedy{Kind: report.SetHome}

func TestHomeKeepsItsPath(t *testing.T) {
	runRemedies(t, report.Warning, map[string]remedyCase{
		"root's": {image: image{paths: "/root/.profile 644 0:0"}, remedy: setHome, want: "/root/ 1770 0:0; HOME=/root"},
		"a user's, with the application in it": {
			image:  image{user: "app", paths: "/home/app/ 755 1500:1500\n/home/app/x/ 755 0:0\n/home/app/x/a.py 644 0:0"},
			remedy: setHome, want: "/home/app/ 1775 1500:0; HOME=/home/app",
		},
		"one that was never made": {image: image{user: "app"}, remedy: setHome, want: "/home/app/ 775 1500:0; HOME=/home/app"},
		"one that ENV names":      {image: image{env: []string{"HOME=/root"}}, remedy: grant("/root", "rwx"), want: "/root/ 1770 0:0"},
		"one that sshd checks": {
			image:  image{paths: "/root/.ssh/ 700 0:0\n/root/.ssh/authorized_keys 600 0:0"},
			remedy: setHome, want: "/root/ 750 0:0; HOME=/root", note: "sshd ignores",
		},
		"/, where a pod has mounted a volume for it": {image: image{pods: []report.Pod{{Mounts: []report.Mount{{Path: "/.store"}}}}}, remedy: setHome, note: "stays /"},
		"/, where the build has prepared it":         {image: image{paths: "/.cache/ 777 0:0"}, remedy: setHome, note: "stays /"},
		"that of a pod's own account":                {image: image{pods: []report.Pod{{UID: new(int64(1500))}}}, remedy: setHome, note: "would lose its home"},
	})
	runRemedies(t, report.Error, map[string]remedyCase{
		"a known need in a HOME that stays": {
			image:  image{volumes: []string{"/.store"}},
			remedy: report.Remedy{Kind: report.SetHome, Name: ".cache/"}, want: "/.cache/ 775 0:0",
		},
	})
}

func TestOnlyAnImageWithNoHomeGetsOne(t *testing.T) {
	runRemedies(t, report.Warning, map[string]remedyCase{
		"/nonexistent": {image: image{user: "nobody"}, remedy: setHome, want: "/home/uidready/ 775 65534:0; HOME=/home/uidready"},
		"no account": {
			image:  image{user: "1001", volumes: []string{"/.store/db", "/data"}, paths: "/.m2/ 755 0:0\n/app/ 755 0:0"},
			remedy: setHome,
			want: "/.m2/ 775 0:0; /home/uidready/ 775 1001:0; /home/uidready/.m2 -> /.m2; /home/uidready/.store -> /.store; " +
				"/home/uidready/app -> /app; /home/uidready/data -> /data; HOME=/home/uidready",
		},
		"no account, and a volume where podman puts its home": {
			image:  image{user: "1001", workDir: "/w", volumes: []string{"/w/.store"}},
			remedy: setHome, want: "/home/uidready/ 775 1001:0; /home/uidready/.store -> /w/.store; /home/uidready/w -> /w; HOME=/home/uidready",
		},
		"a system directory": {
			image:  image{env: []string{"HOME=/usr/lib/a"}, paths: "/usr/lib/a/ 755 0:0\n/usr/lib/a/run 755 0:0"},
			remedy: grant("/usr/lib/a", "rwx"), want: "/home/uidready/ 775 0:0; /home/uidready/run -> /usr/lib/a/run; HOME=/home/uidready",
		},
		"but not where that is a volume": {
			image:  image{env: []string{"HOME=/var/lib"}, volumes: []string{"/var/lib"}},
			remedy: grant("/var/lib", "rwx"), note: "a volume lies there",
		},
	})
}

func TestWhatLiesInAnOpenedHome(t *testing.T) {
	const opened = "/root/ 1770 0:0; "
	runRemedies(t, report.Warning, map[string]remedyCase{
		"a cache": {
			image:  image{paths: "/root/.npm/ 755 0:0\n/root/.npm/index/ 700 0:0\n/root/.npm/index/a.json 644 0:0\n/root/.npm/index/b 600 0:0"},
			remedy: setHome, want: opened + "/root/.npm/ 775 0:0; /root/.npm/index/ 770 0:0; /root/.npm/index/a.json 664 0:0; HOME=/root",
		},
		"code in a cache": {
			image:  image{paths: "/root/.m2/ 755 0:0\n/root/.m2/a.jar 644 0:0\n/root/.m2/bin/ 755 0:0\n/root/.m2/bin/mvn 755 0:0"},
			remedy: setHome, want: opened + "/root/.m2/ 1775 0:0; HOME=/root",
		},
		"settings and packages": {
			image: image{paths: "/root/.config/ 755 0:0\n/root/.config/a.ini 644 0:0\n/root/.local/ 700 0:0\n/root/.local/lib/ 755 0:0\n" +
				"/root/.nvm/ 755 0:0\n/root/.nvm/nvm.sh 644 0:0"},
			remedy: setHome, want: opened + "/root/.config/ 1775 0:0; /root/.local/ 1770 0:0; HOME=/root",
		},
		"logins that only the home's mode hid": {
			image: image{paths: "/root/.npmrc 644 0:0\n/root/.ssh/ 755 0:0\n/root/.ssh/deploy 644 0:0\n/root/.ssh/config 644 0:0\n" +
				"/root/.cache/ 775 0:0\n/root/.cache/m/ 775 0:0\n/root/.cache/m/x/ 775 0:0\n/root/.cache/m/x/added_tokens.json 644 0:0"},
			remedy: setHome, want: opened + "/root/.npmrc 600 0:0; /root/.ssh/deploy 600 0:0; HOME=/root", note: "closed to all but its owner",
		},
		"a login that the user read as one of the others": {
			image:  image{user: "app", paths: "/home/app/ 700 1500:1500\n/home/app/.git-credentials 644 0:0"},
			remedy: setHome, want: "/home/app/ 1770 1500:0; /home/app/.git-credentials 400 1500:0; HOME=/home/app",
		},
	})
}

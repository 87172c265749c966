package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The ends of a namespace's range. The first is the fsGroup too.
var uids = []int{1000680000, 1000689999}

const startLimit = 40 * time.Second

func podman(args ...string) (string, error) {
	return output(append([]string{"podman", "--runtime", "runc"}, args...)...)
}

// observation is what the kernel made of an image.
type observation struct {
	label string
	// stored holds, for each run that worked, the files that then lay in the image's volumes, as "USER PATH".
	stored []string
}

// observe runs an image as its own user and under both UIDs.
// It sets the container up by itself, so that the labels owe nothing to the code that they judge.
func (c testCase) observe(image string, lowPorts bool) (seen observation, err error) {
	inspected, err := podman("image", "inspect", "--format", "{{json .Config}}", image)
	var config imageConfig
	if err := errors.Join(err, json.Unmarshal([]byte(inspected), &config)); err != nil {
		return seen, err
	}
	scratch, err := os.MkdirTemp("", "mounts")
	if err != nil {
		return seen, err
	}
	defer os.RemoveAll(scratch)
	container := fmt.Sprintf("accuracy-%d", os.Getpid())
	run := func(user string, lowPorts bool, flags []string) (bool, error) {
		defer func() { _, _ = podman("rm", "-f", "-v", "-t", "0", container) }()
		if !c.works(container, image, lowPorts, flags) {
			return false, nil
		}
		files, err := volumeFiles(container, config)
		for _, name := range files {
			seen.stored = append(seen.stored, user+" "+name)
		}
		return true, err
	}
	seen.label = invalid
	if worked, err := run("own", true, nil); !worked || err != nil {
		return seen, err
	}
	seen.label = notReady
	for _, uid := range uids {
		flags, err := likeOpenShift(image, config, uid, scratch)
		if err != nil {
			return seen, err
		}
		if worked, err := run(strconv.Itoa(uid), lowPorts, flags); !worked || err != nil {
			return seen, err
		}
	}
	seen.label = ready
	return seen, nil
}

type imageConfig struct {
	Env     []string
	Volumes map[string]struct{}
}

// serial matches what differs between two runs in a name: a time, a pid or a random identifier.
var serial = regexp.MustCompile(`[0-9a-fA-F-]*[0-9][0-9a-fA-F-]*`)

// volumeFiles lists the files in the volumes of a container, which may have ended.
func volumeFiles(container string, config imageConfig) (files []string, err error) {
	for volume := range config.Volumes {
		listing, err := output("bash", "-o", "pipefail", "-c", `podman --runtime runc cp "$0" - | tar -t`, container+":"+volume)
		if err != nil {
			return nil, err
		}
		for name := range strings.Lines(listing) {
			if name = strings.TrimSpace(name); !strings.HasSuffix(name, "/") {
				files = append(files, path.Join(volume, serial.ReplaceAllString(name, "N")))
			}
		}
	}
	return files, nil
}

// likeOpenShift returns the podman flags that give a container what restricted-v2 and CRI-O give it.
func likeOpenShift(image string, config imageConfig, uid int, scratch string) ([]string, error) {
	home := "/"
	for _, variable := range config.Env {
		if value, ok := strings.CutPrefix(variable, "HOME="); ok && value != "" {
			home = value
		}
	}
	flags := []string{
		"--user", fmt.Sprintf("%d:0", uid), "--group-add", strconv.Itoa(uids[0]), "--cap-drop", "ALL", "--passwd=false",
		"--security-opt", "no-new-privileges", "--image-volume", "ignore", "--env", "HOME=" + home,
	}
	err := withMounted(image, func(root string) error {
		// CRI-O adds an entry only to a passwd file that has content and that neither group nor others may write.
		passwd := inside(root, "/etc/passwd")
		if info, err := os.Stat(passwd); err == nil && info.Size() > 0 && info.Mode()&0o022 == 0 {
			content, err := os.ReadFile(passwd)
			injected := filepath.Join(scratch, fmt.Sprint("passwd", uid))
			content = fmt.Appendf(content, "%d:x:%[1]d:0:%[1]d user:%s:/sbin/nologin\n", uid, home)
			if err := errors.Join(err, os.WriteFile(injected, content, 0o600), os.Chmod(injected, info.Mode())); err != nil {
				return err
			}
			flags = append(flags, "-v", injected+":/etc/passwd")
		}
		// It mounts nothing on a VOLUME, but makes a missing one for the UID.
		for volume := range config.Volumes {
			if _, err := os.Stat(inside(root, volume)); err != nil {
				made, err := os.MkdirTemp(scratch, "volume")
				if err := errors.Join(err, os.Chown(made, uid, 0), os.Chmod(made, 0o755)); err != nil {
					return err
				}
				flags = append(flags, "-v", made+":"+volume)
			}
		}
		return nil
	})
	return flags, err
}

func withMounted(image string, use func(root string) error) error {
	root, err := podman("image", "mount", image)
	if err != nil {
		return err
	}
	err = use(root)
	_, unmountErr := podman("image", "unmount", image)
	return errors.Join(err, unmountErr)
}

// inside returns where a path of the image mounted at root lies on the host, its links followed within the image.
func inside(root, name string) string {
	done, todo := "/", strings.Split(name, "/")
	for hops := 0; len(todo) > 0 && hops < 40; {
		next := filepath.Join(done, todo[0])
		todo = todo[1:]
		target, err := os.Readlink(root + next)
		if err != nil {
			done = next
			continue
		}
		if hops++; filepath.IsAbs(target) {
			done = "/"
		}
		todo = append(strings.Split(target, "/"), todo...)
	}
	return root + done
}

// works runs an image once, with no network but its own loopback. A job must exit 0; a server must pass its probe and stay up.
func (c testCase) works(container, image string, lowPorts bool, flags []string) bool {
	firstPort := "1024"
	if lowPorts {
		firstPort = "0"
	}
	args := append([]string{
		"run", "-d", "--name", container, "--network", "none", "--hostname", "localhost", "--http-proxy=false",
		"--ulimit", "nofile=16384:16384", "--ulimit", "nproc=4096:4096", "--sysctl", "net.ipv4.ip_unprivileged_port_start=" + firstPort,
	}, flags...)
	if _, err := podman(append(args, image)...); err != nil {
		return false
	}
	state := func() (running bool, exitCode int, pid string) {
		text, _ := podman("inspect", "--format", "{{.State.Running}} {{.State.ExitCode}} {{.State.Pid}}", container)
		if _, err := fmt.Sscan(text, &running, &exitCode, &pid); err != nil {
			return false, -1, ""
		}
		return running, exitCode, pid
	}
	probe := filepath.Join(c.dir, "probe")
	_, noProbe := os.Stat(probe)
	for deadline := time.Now().Add(startLimit); time.Now().Before(deadline); time.Sleep(400 * time.Millisecond) {
		running, exitCode, pid := state()
		if !running {
			// podman unmounts an ended container a moment later, even under a cp. This has it done now.
			_, _ = podman("container", "cleanup", container)
			return noProbe != nil && exitCode == 0
		}
		if noProbe != nil {
			continue
		}
		if _, err := output("timeout", "10", "nsenter", "-t", pid, "-n", "bash", probe); err == nil {
			time.Sleep(time.Second)
			running, _, _ = state()
			return running
		}
	}
	return false
}

package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/runimage"
)

// rangeSize is what OpenShift gives a namespace.
const rangeSize = 10_000

// container sets an image up for a run. The own user's has the pod's command, environment and volumes, but none of its limits.
func (t *trial) container(ctx context.Context, image *layers.Snapshot, pod report.Pod, own bool) (*platform.Container, error) {
	forRun, profile := withoutExcerpts(pod), t.scan.Profile
	if own {
		forRun, profile = platform.AsOwnUser(forRun), report.RestrictedV2
	}
	for i, mount := range forRun.Mounts {
		if mount.Volume != "" && mount.Kind == report.MountOpaque {
			forRun.Mounts[i].Kind = report.MountEmpty // a run knows what it holds
		}
	}
	c, err := platform.Setup(ctx, image, profile, forRun)
	if err == nil && own && c.Own.Name == "" && c.Own.UID != 0 && !c.HomeIsSet {
		// podman gives a UID that has no entry its working directory as a home, and images rely on that.
		forRun.Env = append(slices.Clip(forRun.Env), report.EnvVar{Name: "HOME", Value: c.WorkDir})
		c, err = platform.Setup(ctx, image, profile, forRun)
	}
	switch {
	case err != nil:
		return nil, err
	case len(c.Argv) == 0:
		return nil, errors.New("the image has no command to run: give one with --entrypoint or after --")
	case !own:
		c.Pod = pod // the findings are about the pod as a scan sees it
	}
	c.Hide(slices.Clone(t.secrets)...)
	return c, nil
}

// hasExcerpts reports whether a report holds only parts of a value, file or inline script that the scan read.
func hasExcerpts(pod report.Pod) bool {
	isScript := func(arg string) bool {
		return report.LacksWords(arg) && strings.ContainsAny(arg, " \n")
	}
	hasFile := func(m report.Mount) bool {
		return slices.ContainsFunc(m.Files, func(f report.MountedFile) bool { return f.Excerpt != "" })
	}
	return slices.ContainsFunc(slices.Concat(pod.Entrypoint, pod.Args), isScript) || slices.ContainsFunc(pod.Mounts, hasFile) ||
		slices.ContainsFunc(pod.Env, func(v report.EnvVar) bool { return v.Excerpt != "" && slices.Contains(pod.Withheld(), v.Name) })
}

// withoutExcerpts returns the pod for a run, where half a script or config file would do something else than the whole.
func withoutExcerpts(pod report.Pod) report.Pod {
	pod.Env, pod.Mounts = slices.Clone(pod.Env), slices.Clone(pod.Mounts)
	for i := range pod.Env {
		pod.Env[i].Excerpt = ""
	}
	for i, mount := range pod.Mounts {
		pod.Mounts[i].Files = slices.Clone(mount.Files)
		for j := range mount.Files {
			pod.Mounts[i].Files[j].Excerpt = ""
		}
	}
	return pod
}

// restrictedPods returns the pod under the first and the last UID of the range, or just the pod if it has its UID.
// The first is the one that the report is about.
func (t *trial) restrictedPods(ctx context.Context) ([]report.Pod, error) {
	pod := t.scan.Pod
	c, err := platform.Setup(ctx, t.image, t.scan.Profile, pod)
	if err != nil {
		return nil, err
	}
	if withheld := runimage.Withheld(c); len(withheld) > 0 {
		t.note("the runs lacked the pod's capability %s: an image that is not trusted gets only CRI-O's default ones", strings.Join(withheld, ", "))
	}
	for _, mount := range pod.Mounts {
		// Nearly every pod gets the service account's token, and with no network it is of no use.
		if hasUnknownContent(mount) && !isFilled(pod, mount.Volume) && !strings.HasSuffix(mount.Path, "/kubernetes.io/serviceaccount") {
			t.note("the runs lacked the content of %s, which is not in the input", mount.Path)
		}
	}
	pods := []report.Pod{pod}
	if pod.UID == nil && !pod.UsesImageUser {
		first, last := int64(c.Identity.UID), int64(c.Identity.UID)+rangeSize-1
		if t.options.first > 0 {
			first, last = t.options.first, t.options.last
		}
		if pod.FSGroup == nil {
			pod.FSGroup = &first
		}
		pods = nil
		for _, uid := range slices.Compact([]int64{first, last}) {
			pod.UID = &uid
			pods = append(pods, pod)
		}
	}
	return pods, t.fitToEngine(c, pods)
}

func hasUnknownContent(mount report.Mount) bool {
	return mount.Kind == report.MountOpaque || slices.ContainsFunc(mount.Files, func(f report.MountedFile) bool { return f.Unknown && !f.Withheld })
}

// fitToEngine replaces the IDs that a rootless engine does not map by ones that mean as little to the image.
func (t *trial) fitToEngine(c *platform.Container, pods []report.Pod) error {
	const lowest, nobody = 1001, 65534
	limit := t.options.engine.IDs
	var inUse map[int64]bool
	standIns, next := map[int64]int64{}, min(limit, nobody)
	fit := func(id *int64) *int64 {
		if id == nil || *id < limit {
			return id
		}
		if inUse == nil {
			inUse = ownersOfFiles(c.Tree)
		}
		for standIns[*id] == 0 && next >= lowest {
			next--
			if name := fmt.Sprint(next); !inUse[next] && c.Accounts.UserName(uint32(next)) == name && c.Accounts.GroupName(uint32(next)) == name {
				standIns[*id] = next
			}
		}
		return new(standIns[*id])
	}
	var uids []string
	for i := range pods {
		pod := &pods[i]
		pod.UID, pod.GID, pod.FSGroup, pod.Groups = fit(pod.UID), fit(pod.GID), fit(pod.FSGroup), slices.Clone(pod.Groups)
		for j, group := range pod.Groups {
			pod.Groups[j] = *fit(&group)
		}
		if pod.UID != nil {
			uids = append(uids, fmt.Sprint(*pod.UID))
		}
	}
	switch {
	case inUse == nil:
	case next < lowest:
		return errors.New("the engine is rootless and maps too few UIDs: give your user a range in /etc/subuid and /etc/subgid, then run podman system migrate")
	default:
		t.note("rootless %s maps only %d IDs, so the runs used UID %s, unknown to the image, in place of the range's",
			t.options.engine.Name, limit, strings.Join(uids, " and "))
	}
	return nil
}

func ownersOfFiles(tree *rootfs.Tree) map[int64]bool {
	owners := map[int64]bool{}
	tree.Walk("/", func(_ string, node *rootfs.Node) bool {
		owners[int64(node.UID)], owners[int64(node.GID)] = true, true
		return true
	})
	return owners
}

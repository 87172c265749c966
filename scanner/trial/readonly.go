package trial

import (
	"context"
	"slices"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
	"github.com/uidready/uidready/scanner/trial/internal/volumes"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// proofLimit bounds the runs with a read-only root. One is enough unless the process writes where a diff does not show it.
const proofLimit = 3

// proveVolumes works out the volumes from the runs with a writable root, and runs the pod that has them.
func (t *trial) proveVolumes(ctx context.Context, writable []*compare.Result) ([]*compare.Result, error) {
	first := writable[0]
	pod := first.Container.Pod
	pod.ReadOnlyRoot = true
	inferred, err := t.infer(ctx, pod)
	if err != nil {
		return nil, err
	}
	// A run shows the start and the stop; the scan adds what may be written on a request.
	written := writtenBy(first.Run)
	written = append(written, writtenAt(first.Container, slices.DeleteFunc(inferred.Records, func(need startup.Record) bool {
		severity, counts := first.Revise(need, true).Severity()
		return !counts || severity != report.Error
	}))...)
	if !first.Worked() {
		written = append(written, writtenAt(first.Container, first.Needs())...)
	}

	var chosen []report.Volume
	var proof []*compare.Result
	for round := range proofLimit {
		more := volumes.Choose(first.Container, written)
		if round > 0 && len(more) == len(chosen) {
			break
		}
		chosen = more
		if proof, err = t.runWith(ctx, pod, chosen); err != nil {
			return nil, err
		}
		if proof[0].Worked() {
			break
		}
		missed := append(proof[0].Needs(), proof[0].LastResort("")...)
		written = append(written, writtenAt(first.Container, missed)...)
	}
	manifest, err := volumes.Manifest(chosen)
	t.readOnly = &report.ReadOnly{Proven: proof[0].Worked(), Volumes: append([]report.Volume{}, chosen...), Manifest: manifest}
	return proof, err
}

func (t *trial) runWith(ctx context.Context, pod report.Pod, chosen []report.Volume) ([]*compare.Result, error) {
	pod.Mounts = slices.Clone(pod.Mounts)
	for _, volume := range chosen {
		pod.Mounts = append(pod.Mounts, report.Mount{Path: volume.Path, Kind: report.MountEmpty})
	}
	inferred, err := t.infer(ctx, pod)
	if err != nil {
		return nil, err
	}
	s, err := t.stageRestricted(ctx, pod)
	if err != nil {
		return nil, err
	}
	runs, err := t.run(ctx, s)
	if err != nil {
		return nil, err
	}
	return t.compare(ctx, inferred.Records, runs)
}

func writtenBy(run compare.Run) []volumes.Written {
	var written []volumes.Written
	for _, write := range run.Writes {
		if write.Action != watch.Touched || !write.Dir {
			written = append(written, volumes.Written{Path: write.Path, Dir: write.Dir})
		}
	}
	return written
}

// writtenAt returns the paths of the needs that change the file system.
func writtenAt(c *platform.Container, needs []startup.Record) []volumes.Written {
	var written []volumes.Written
	for _, need := range needs {
		if need.Op.Writes() {
			isDir := need.Dir || c.Tree.Lookup(need.Path).IsDir()
			written = append(written, volumes.Written{Path: need.Path, Dir: isDir && need.Op != startup.Replace})
		}
	}
	return written
}

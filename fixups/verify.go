package fixups

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
)

// maxTrials bounds the repairs that are run. A program that stops at its first denial shows one need a run.
const maxTrials = 30

// verifyNative runs the platform that this machine can run. The others are repaired with what it showed.
func verifyNative(ctx context.Context, platforms []*platform, options trial.Options) error {
	native := platforms[max(0, slices.IndexFunc(platforms, func(p *platform) bool {
		return strings.HasPrefix(p.base.Image.Platform+"/", "linux/"+runtime.GOARCH+"/")
	}))]
	v := verifier{platform: native, run: func(snapshot *layers.Snapshot, scan scanner.Options) (report.Image, error) {
		return trial.Verify(ctx, snapshot, scan, options)
	}}
	if err := v.verify(ctx); err != nil {
		return err
	}
	for _, p := range platforms {
		if p != native {
			p.observed, p.history.NoStandIns, p.history.NoGuesses = native.observed, native.history.NoStandIns, native.history.NoGuesses
			p.notes = append(p.notes, "this platform was not run; its repair follows the runs of "+native.base.Image.Platform)
		}
	}
	return nil
}

// verifier repairs a platform, runs the result and learns from it, until a run asks for nothing new.
type verifier struct {
	*platform
	run func(*layers.Snapshot, scanner.Options) (report.Image, error)
	// granted holds, for each pod, the errors that only the pod can cure. The runs get that cure,
	// or they would never come to the causes behind it.
	granted [][]report.Finding
}

// verify plans each repair afresh over the original. The last one is always the one that was run.
func (v *verifier) verify(ctx context.Context) error {
	v.granted = make([][]report.Finding, len(v.targets))
	if err := v.scanned(ctx); err != nil {
		return err
	}
	v.grantPodCures()
	for trials, again := 1, true; again; trials++ {
		result, err := v.load(ctx)
		if err != nil {
			return err
		}
		if v.reports, err = v.runAll(result); err != nil {
			return err
		}
		if trials == maxTrials {
			break
		}
		if again, err = v.learn(ctx); err != nil {
			return err
		}
	}
	v.restoreGranted()
	v.failLostWrites()
	return nil
}

func (v *verifier) runAll(snapshot *layers.Snapshot) ([]report.Image, error) {
	reports := make([]report.Image, len(v.targets))
	for i, target := range v.targets {
		options := target.Options
		for _, finding := range v.granted[i] {
			cureInPod(&options.Pod, finding)
		}
		var err error
		if reports[i], err = v.run(snapshot, options); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// cureInPod applies the settings that a finding asks of the pod and that restricted-v2 admits. It reports whether there was one.
func cureInPod(pod *report.Pod, finding report.Finding) (cured bool) {
	for _, remedy := range finding.Remedies {
		switch {
		case remedy.Kind == report.PodSysctl && remedy.Name == report.PortSysctl:
			pod.FirstUnprivilegedPort, cured = new(0), true
		case remedy.Kind == report.PodSetting && remedy.Name == "runAsGroup":
			pod.GID, cured = new(int64(0)), true
		}
	}
	return cured
}

// grantPodCures reports whether the latest reports held an error for the pod to cure.
func (v *verifier) grantPodCures() (found bool) {
	for i, image := range v.reports {
		for _, finding := range image.Findings {
			if finding.Severity == report.Error && cureInPod(&report.Pod{}, finding) {
				v.granted[i], found = append(v.granted[i], finding), true
			}
		}
	}
	return found
}

// restoreGranted puts back the errors that the runs were spared: the real pod has yet to cure them.
func (v *verifier) restoreGranted() {
	for i, granted := range v.granted {
		image := &v.reports[i]
		image.Findings = slices.Concat(granted, image.Findings)
		if len(granted) > 0 {
			image.Notes = append(image.Notes, "the runs had the settings that the pod needs")
		}
		image.UpdateVerdict()
	}
}

// failLostWrites makes an error of each write that the own user's run made and the result is still denied.
// verify only warns of one, but a repair is to do all that the own user did.
func (v *verifier) failLostWrites() {
	for i := range v.reports {
		image := &v.reports[i]
		for at, finding := range image.Findings {
			if finding.Basis == report.Observed && finding.Severity == report.Warning && !failsUnderUID(*image) {
				image.Findings[at].Severity, image.Findings[at].Advisory, image.Verdict = report.Error, false, report.NotReady
			}
		}
	}
}

// learn takes in what the latest runs showed, and builds the repair again. It reports whether another run could differ.
func (v *verifier) learn(ctx context.Context) (again bool, err error) {
	for _, image := range v.reports {
		v.observed = append(v.observed, image.Findings...)
	}
	failsAsOwnUser := func(image report.Image) bool { return image.Verdict == report.Inconclusive }
	if slices.ContainsFunc(v.reports, failsAsOwnUser) && v.changes() {
		original, err := v.runAll(v.base)
		if err != nil {
			return false, err
		}
		switch {
		case slices.ContainsFunc(original, failsAsOwnUser):
		case v.current.HasStandIns():
			v.history.NoStandIns = true
			v.notes = append(v.notes, "the image failed with paths made ahead of it, so their directories are opened instead")
		default:
			v.notes = append(v.notes, "the source works as its own user and the result does not; check the changes before you use it")
		}
	}
	tried, newCure := v.addition, v.grantPodCures()
	err = v.build(ctx)
	same := v.addition.DiffID == tried.DiffID && slices.Equal(v.addition.Env, tried.Env) && (v.addition.User == nil) == (tried.User == nil)
	if err != nil || newCure || !same || !v.changes() || v.history.NoGuesses || !slices.ContainsFunc(v.reports, failsUnderUID) {
		return newCure || !same, err
	}
	// No change is left and the result fails. If the source does not, a guess is to blame.
	original, err := v.runAll(v.base)
	if err != nil || slices.ContainsFunc(original, failsUnderUID) {
		return false, err
	}
	v.history.NoGuesses, v.observed = true, nil
	return true, v.build(ctx)
}

func failsUnderUID(image report.Image) bool { return image.Trial != nil && !image.Trial.Worked }

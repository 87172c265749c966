package fixups

import (
	"fmt"
	"slices"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

// program stands in for the runs of an image: it returns what they would show.
type program func(tree *rootfs.Tree, pod report.Pod) (report.Verdict, []report.Finding)

func denied(kind report.RemedyKind, name string) (report.Verdict, []report.Finding) {
	remedy := report.Remedy{Kind: kind, Path: name, Name: name}
	return report.NotReady, []report.Finding{{Rule: "rule", Severity: report.Error, Path: name, Remedies: []report.Remedy{remedy}}}
}

func verifyWith(t *testing.T, behave program) (changed []string, result report.Image, runs int) {
	t.Helper()
	img := ti.Image{User: "1500", Env: []string{"HOME=/tmp"}, Cmd: []string{"/bin/true"}, Layers: []ti.Layer{ti.Base(), ti.Step("RUN", ti.Dir("app", 0o755))}}
	source, err := openOne(t.Context(), layers.NewClient(layers.Options{}), img.Layout(t), "")
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	p, err := repairer{}.newPlatform(t.Context(), source, source.Images[0], []scanner.Target{{}}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer p.spool.Close()
	v := verifier{platform: p, run: func(snapshot *layers.Snapshot, options scanner.Options) (image report.Image, err error) {
		if runs++; len(snapshot.Image.Layers) > len(img.Layers)+1 {
			t.Error("a repair was laid over a repair")
		}
		image.Verdict, image.Findings = behave(snapshot.Tree, options.Pod)
		if image.Verdict == report.NotReady && image.Findings == nil {
			image.Trial = &report.Trial{} // it failed, and nothing tells why
		}
		return image, nil
	}}
	if err := v.verify(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, edit := range p.current.Edits() {
		changed = append(changed, edit.Path)
	}
	return changed, p.reports[0], runs
}

func TestVerifyLearnsOneNeedARun(t *testing.T) {
	changed, result, runs := verifyWith(t, func(tree *rootfs.Tree, pod report.Pod) (report.Verdict, []report.Finding) {
		switch {
		case tree.Lookup("/app/a") == nil:
			return denied(report.CreateDir, "/app/a")
		case pod.FirstUnprivilegedPort == nil:
			return denied(report.PodSysctl, "net.ipv4.ip_unprivileged_port_start")
		case tree.Lookup("/app/b") == nil:
			return denied(report.CreateDir, "/app/b")
		}
		return report.Ready, nil
	})
	if !slices.Equal(changed, []string{"/app/a", "/app/b"}) || runs != 4 {
		t.Errorf("changed %q in %d runs", changed, runs)
	}
	if result.Verdict != report.NotReady || len(podSettings(result.Findings)) != 1 {
		t.Errorf("the port should remain for the pod to cure: %+v", result)
	}
}

func TestVerifyIsBoundedAndSafe(t *testing.T) {
	asked := 0
	changed, result, runs := verifyWith(t, func(*rootfs.Tree, report.Pod) (report.Verdict, []report.Finding) {
		asked++
		_, hostile := denied(report.CreateFile, "/etc/ld.so.preload")
		verdict, findings := denied(report.CreateDir, fmt.Sprint("/app/", asked))
		return verdict, append(findings, hostile...)
	})
	if runs != maxTrials || len(changed) != maxTrials-1 || result.Verdict != report.NotReady {
		t.Errorf("changed %q in %d runs, verdict %s", changed, runs, result.Verdict)
	}
}

func TestVerifyTakesBackAPathThatTheProgramRefuses(t *testing.T) {
	changed, result, _ := verifyWith(t, func(tree *rootfs.Tree, _ report.Pod) (report.Verdict, []report.Finding) {
		switch {
		case tree.Lookup("/app/a") != nil:
			return report.Inconclusive, nil
		case tree.Lookup("/app").Mode != 0o775:
			return denied(report.CreateDir, "/app/a")
		}
		return report.Ready, nil
	})
	if !slices.Equal(changed, []string{"/app"}) || result.Verdict != report.Ready {
		t.Errorf("changed %q, verdict %s", changed, result.Verdict)
	}
}

func TestVerifyFailsAResultThatLosesAWrite(t *testing.T) {
	_, result, _ := verifyWith(t, func(*rootfs.Tree, report.Pod) (report.Verdict, []report.Finding) {
		_, lost := denied(report.CreateFile, "/etc/cron.d/job")
		lost[0].Severity, lost[0].Basis, lost[0].Advisory = report.Warning, report.Observed, true
		return report.Ready, lost
	})
	if result.Verdict != report.NotReady {
		t.Errorf("it is %s", result.Verdict)
	}
}

func TestVerifyTakesBackAGuessThatMakesTheRunFail(t *testing.T) {
	changed, result, _ := verifyWith(t, func(tree *rootfs.Tree, _ report.Pod) (report.Verdict, []report.Finding) {
		if tree.Lookup("/app/data") != nil {
			return report.NotReady, nil
		}
		_, guess := denied(report.CreateDir, "/app/data")
		guess[0].Severity = report.Warning
		return report.AtRisk, guess
	})
	if len(changed) > 0 || result.Verdict != report.AtRisk {
		t.Errorf("changed %q, verdict %s", changed, result.Verdict)
	}
}

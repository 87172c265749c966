package fixups

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
)

func TestAnImageBuiltOnARepairIsNoRepair(t *testing.T) {
	base := &layers.Image{Digest: "sha256:a"}
	repaired := &layers.Image{History: []string{"RUN a", stepPrefix + base.Digest}}
	built := &layers.Image{History: append(repaired.History, "RUN b")}
	if !isRepairOf(base, repaired) || isRepairOf(base, built) {
		t.Errorf("the repair: %t, the image on top of it: %t", isRepairOf(base, repaired), isRepairOf(base, built))
	}
}

func TestARepairOfOnePlatformDoesNotDropTheOthers(t *testing.T) {
	amd, arm := &layers.Image{Platform: "linux/amd64"}, &layers.Image{Platform: "linux/arm64"}
	source := &layers.Source{Images: []*layers.Image{amd}, OtherPlatforms: []string{arm.Platform}}
	earlier := &layers.Source{Images: []*layers.Image{amd, arm}}
	_, err := repairer{}.extend(t.Context(), Job{Targets: []scanner.Target{{}}}, source, earlier, "")
	if err == nil || !strings.Contains(err.Error(), "the platform linux/arm64") {
		t.Errorf("got %v", err)
	}
}

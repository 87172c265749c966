package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestOwnerRequired(t *testing.T) {
	data := []ti.Entry{ti.Dir("/data", 0o777)}
	claim := scanner.Options{Pod: report.Pod{Mounts: []report.Mount{{Path: "/data", Kind: report.MountClaim}}}}
	scantest.Run(t, scantest.Rule("owner-required"), []scantest.Case{
		{Name: "0777 does not help", Files: data, Script: "chmod 700 /data", Want: []string{"error owner-required /data"}},
		{Name: "nor does a claim", Script: "chmod 700 /data", Options: claim, Want: []string{"error owner-required /data"}},
		{Name: "it owns what it made", Files: data, Script: "mkdir /data/own; chmod 700 /data/own"},
		{Name: "it owns a VOLUME that CRI-O made", Image: ti.Image{Volumes: []string{"/data"}}, Script: "chmod 700 /data"},
	}...)
}

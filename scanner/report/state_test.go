package report_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

func TestAStateReadsBack(t *testing.T) {
	state := report.StateOf("web user", "app", "drwxr-xr-x")
	if owner, mode := (report.PathInfo{State: state}).OwnerAndMode(); owner != "web user:app" || mode != "drwxr-xr-x" {
		t.Errorf("%q splits into %q and %q", state, owner, mode)
	}
	for state, want := range map[string]string{state: "app", "missing; /srv is " + state: "app", "missing": ""} {
		if got := (report.Finding{State: state}).Group(); got != want {
			t.Errorf("%q has the group %q, want %q", state, got, want)
		}
	}
}

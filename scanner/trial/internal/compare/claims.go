package compare

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
)

// claimLimit bounds the findings that a log can cause.
const claimLimit = 6

// Claim is a need for which there is only a line of a log. The model agrees that it would be denied,
// but an image can print anything, so its remedies must not be used unless a run confirms it.
type Claim struct {
	startup.Record
	denial logs.Denial
	// Last is set when the line was among the run's last words.
	Last bool
}

// Testable reports whether a run with the claim's obstacles opened could confirm it.
func (c Claim) Testable() bool {
	return c.Op <= startup.Write && !slices.ContainsFunc(c.Obstacles, func(o startup.Obstacle) bool {
		return o.Path == "/" || o.Node == nil || o.Kind > startup.ParentUnwritable
	})
}

// ConfirmedBy reports whether the line is gone from a run that differed only in having the obstacles opened.
func (c Claim) ConfirmedBy(denials []logs.Denial) bool {
	return !slices.ContainsFunc(denials, func(other logs.Denial) bool { return sameLine(c.denial, other) })
}

// Claims returns what a failed run says it was denied, beyond the writes that the own user's run bears out.
func (r *Result) Claims() []Claim {
	var claims []Claim
	lastWords := r.Tail[max(0, len(r.Tail)-3):]
	// From the end, since that is where the reason for a failure stands.
	for _, denial := range slices.Backward(r.denials) {
		explained := slices.ContainsFunc(r.unmet, func(u unmet) bool {
			return slices.ContainsFunc(u.denials, func(other logs.Denial) bool { return other.Line == denial.Line })
		})
		for _, need := range r.readings(denial) {
			need.Level, need.Evidence = startup.Certain, r.quote(denial)
			record, denied := r.ask(need)
			if !denied || explained && need.Op == startup.Write || need.Path != "" && !record.OwnUserMay {
				continue
			}
			if !slices.ContainsFunc(claims, func(c Claim) bool { return c.Op == record.Op && c.Path == record.Path }) && len(claims) < claimLimit {
				claims = append(claims, Claim{Record: record, denial: denial, Last: !denial.Mild && slices.Contains(lastWords, denial.Line)})
			}
			break
		}
	}
	return claims
}

var (
	aboutSocket  = regexp.MustCompile(`(?i)\b(bind|listen)`)
	aboutRunning = regexp.MustCompile(`(?i)exec|spawn|^\S*sh: |: (line )?\d+: \S+: permission denied$`)
)

// readings returns the needs that a line may stand for, the least demanding first.
func (r *Result) readings(denial logs.Denial) []startup.Need {
	var needs []startup.Need
	onPaths := func(op startup.Op, why string) {
		for _, given := range denial.Paths {
			at := r.Container.Tree.Resolve(r.absolute(given))
			// A word with a dot in it is rarely a path, so one that is relative must exist or have no rival.
			plausible := at.Node != nil || path.IsAbs(given) || len(denial.Paths) == 1 && strings.ContainsAny(given, "./")
			if plausible && (op != startup.Execute || at.Node != nil && at.Node.Mode&0o111 != 0) {
				needs = append(needs, startup.Need{Op: op, Path: given, Why: why})
			}
		}
	}
	switch denial.Kind {
	case logs.Access:
		if aboutRunning.MatchString(denial.Line) {
			onPaths(startup.Execute, "")
		}
		onPaths(startup.Read, "")
		if !aboutSocket.MatchString(denial.Line) || strings.Contains(denial.Line, ".sock") {
			onPaths(startup.Write, "")
		}
	case logs.Ownership:
		onPaths(startup.Own, "changes its mode or checks its owner")
	case logs.Privilege, logs.Escalation:
		if strings.Contains(denial.Line, "exec") {
			onPaths(startup.Execute, "") // refused for a file capability
		}
		if !denial.Mild {
			needs = append(needs, startup.Need{Op: startup.Root, Why: "says that it was refused an operation"})
		}
	case logs.Identity:
		needs = append(needs, startup.Need{Op: startup.Passwd, Why: "says that it cannot look up its user"})
	}
	return needs
}

// Escalates reports whether the run needs a setuid program. That fails as the own user too,
// but only because every trial has no-new-privileges, as the pod will.
func (r Run) Escalates() bool {
	return slices.ContainsFunc(r.Denials, func(d logs.Denial) bool { return d.Kind == logs.Escalation })
}

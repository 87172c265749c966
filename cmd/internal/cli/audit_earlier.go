package cli

import (
	"iter"
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

var (
	patchDocument = regexp.MustCompile(`\A# \w+ \S*/.*:\n(# - .*\n)+`)
	sccDocument   = regexp.MustCompile(`(?m)^metadata:\n(  .*\n)*  name: uidready-`)
	sccKind       = regexp.MustCompile(`(?m)^kind: (SecurityContextConstraints|Role|RoleBinding)$`)
)

// isPatch reports whether text holds only what --emit-patch writes.
func isPatch(text []byte) bool { return allDocuments(text, patchDocument) }

// isSCCs reports whether text holds only what --emit-scc writes.
func isSCCs(text []byte) bool { return allDocuments(text, sccDocument) && allDocuments(text, sccKind) }

// stillUsed returns the part of an earlier patch or SCC file that is about workloads which are admitted now.
// It may be why they are, so it has to outlast the cures for others.
func stillUsed(earlier []byte, workloads []report.Workload) (kept []byte) {
	admitted := map[string]bool{}
	for _, w := range workloads {
		for _, subject := range []string{w.Kind + " " + w.Namespace + "/" + w.Name, "For service account " + w.Namespace + "/" + w.ServiceAccount} {
			others, known := admitted[subject]
			admitted[subject] = w.Admitted && (others || !known)
		}
	}
	keep := false
	for document := range documents(earlier) {
		// A Role and a RoleBinding have no heading, and go with the SCC before them.
		if heading, ok := strings.CutPrefix(document, "# "); ok {
			subject, _, _ := strings.Cut(heading, ":")
			keep = admitted[subject]
		}
		if keep {
			kept = append(kept, "---\n"+strings.TrimRight(document, "\n")+"\n"...)
		}
	}
	return kept
}

func documents(text []byte) iter.Seq[string] {
	return strings.SplitSeq(strings.TrimPrefix(string(text), "---\n"), "\n---\n")
}

func allDocuments(text []byte, form *regexp.Regexp) bool {
	for document := range documents(text) {
		if !form.MatchString(document) {
			return false
		}
	}
	return true
}

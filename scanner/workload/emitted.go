package workload

import (
	"iter"
	"regexp"
	"strings"
)

var (
	patchDocument = regexp.MustCompile(`\A# \w+ \S*/.*:\n(# - .*\n)+`)
	sccDocument   = regexp.MustCompile(`(?m)^metadata:\n(  .*\n)*  name: uidready-`)
	sccKind       = regexp.MustCompile(`(?m)^kind: (SecurityContextConstraints|Role|RoleBinding)$`)
)

// IsPatch reports whether text holds only what Result.Patch writes.
func IsPatch(text []byte) bool { return allDocuments(text, patchDocument) }

// IsSCCs reports whether text holds only what Result.SCCs writes.
func IsSCCs(text []byte) bool { return allDocuments(text, sccDocument) && allDocuments(text, sccKind) }

// StillUsed returns the part of an earlier Patch or SCCs that is about workloads which are admitted now.
// It may be why they are, so it has to outlast the cures for others.
func (r *Result) StillUsed(earlier []byte) (kept []byte) {
	admitted := map[string]bool{}
	for _, c := range r.cases {
		for _, subject := range []string{c.String(), "For service account " + c.Namespace + "/" + c.ServiceAccount()} {
			others, known := admitted[subject]
			admitted[subject] = c.Decision.Admitted() && (others || !known)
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

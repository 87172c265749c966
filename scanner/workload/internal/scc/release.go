package scc

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// Release is a minor release of OpenShift.
type Release struct{ Major, Minor int }

// ParseRelease reads a version such as 4.21 or 4.21.3.
func ParseRelease(text string) (Release, error) {
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() < 4 || parsed.Major() > 5 {
		return Release{}, fmt.Errorf("%q is not a release of OpenShift 4 or 5: give one such as 4.21", text)
	}
	return Release{int(parsed.Major()), int(parsed.Minor())}, nil
}

func (r Release) String() string { return fmt.Sprintf("%d.%d", r.Major, r.Minor) }

// AtLeast reports whether r is major.minor or later.
func (r Release) AtLeast(major, minor int) bool {
	return r.Major > major || r.Major == major && r.Minor >= minor
}

// Kubernetes is the minor version of the Kubernetes inside the release.
func (r Release) Kubernetes() int {
	if r.Major == 4 {
		return r.Minor + 13
	}
	return r.Minor + 36
}

// Default names the SCC that admits an ordinary pod.
func (r Release) Default() string {
	if r.AtLeast(4, 11) {
		return "restricted-v2"
	}
	return "restricted"
}

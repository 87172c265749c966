package scanner

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/uidready/uidready/scanner/report"
)

// MatchImage reports whether the glob pattern, in which ** crosses slashes, names the image.
// A pattern without a tag matches every tag, and Docker Hub's names match in their short form too.
// An image in an engine or an archive also matches by the name that it has there.
func MatchImage(pattern, reference string) bool {
	pattern = shortName(pattern)
	inner := storedName(reference)
	for _, name := range []string{shortName(reference), longName(reference), shortName(inner), longName(inner)} {
		if matchGlob(pattern, name) || matchGlob(pattern, report.Repository(name)) {
			return true
		}
	}
	return pattern == "*"
}

// storedName returns the name that an image has in an engine or a file, as in docker-daemon:NAME.
// For any other image, and for one with a mere tag in a layout, it returns the reference.
func storedName(reference string) string {
	switch transport, rest, _ := strings.Cut(reference, ":"); transport {
	case "docker-daemon", "containers-storage":
		if !strings.HasPrefix(rest, "sha256:") {
			return rest
		}
	case "oci", "oci-archive", "docker-archive":
		name := strings.TrimPrefix(reference, report.Repository(reference)+":")
		if strings.ContainsAny(name, ":/") && !strings.HasPrefix(name, "@") && !strings.HasPrefix(name, "sha256:") {
			return name
		}
	}
	return reference
}

// shortName drops the parts of a name that go without saying, unless a glob follows them.
func shortName(reference string) string {
	reference = strings.TrimPrefix(reference, "docker://")
	if strings.ContainsAny(report.Repository(reference), "*?[{") {
		return reference
	}
	for _, implied := range []string{"index.docker.io/", "docker.io/", "library/"} {
		reference = strings.TrimPrefix(reference, implied)
	}
	return reference
}

// longName spells out the registry of a name on Docker Hub.
func longName(reference string) string {
	name := shortName(reference)
	host, _, nested := strings.Cut(report.Repository(name), "/")
	switch {
	case strings.ContainsAny(host, ".:") || host == "localhost" || host == "":
		return name
	case nested:
		return "docker.io/" + name
	}
	return "docker.io/library/" + name
}

func matchGlob(pattern, name string) bool {
	return pattern == name || doublestar.MatchUnvalidated(pattern, name)
}

// namesOf returns every name under which the user may know the image.
func namesOf(image report.Image) []string {
	names := []string{image.Reference, image.Requested}
	if image.Fix != nil {
		names = append(names, image.Fix.Source)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

package report

import (
	"strconv"
	"strings"
)

// Subject returns the path or the port that the finding is about, or "".
func (f Finding) Subject() string {
	if f.Port != 0 {
		return "port " + strconv.Itoa(f.Port)
	}
	return f.Path
}

// Key tells a finding from the others of its image or workload. It holds no line, layer or
// digest, so that it survives a rebuild, and holds the message only where nothing else tells.
func (f Finding) Key() string {
	switch {
	case f.Subject() != "":
		return f.Rule + "\x00" + f.Subject()
	case len(f.Evidence) > 0:
		return f.Rule + "\x00" + f.Evidence[0].Source + "\x00" + f.Evidence[0].Text
	}
	return f.Rule + "\x00" + f.Message
}

// Key returns KIND/NAMESPACE/NAME.
func (w Workload) Key() string {
	return w.Kind + "/" + w.Namespace + "/" + w.Name
}

// Repository returns an image reference without its tag and digest.
func Repository(reference string) string {
	transport, rest, _ := strings.Cut(reference, ":")
	switch transport {
	case "oci", "oci-archive", "docker-archive":
		// The file ends at the first colon that is not that of a Windows drive.
		drive := ""
		if len(rest) > 2 && (rest[1:3] == `:\` || rest[1:3] == ":/") {
			drive, rest = rest[:2], rest[2:]
		}
		file, _, _ := strings.Cut(rest, ":")
		return transport + ":" + drive + file
	case "docker-daemon", "containers-storage":
		return transport + ":" + withoutTag(rest)
	}
	return withoutTag(strings.TrimPrefix(reference, "docker://"))
}

func withoutTag(name string) string {
	name, _, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon]
	}
	return name
}

package report

import (
	"cmp"
	"strconv"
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

// GivenName is what a list or a manifest calls the image, wherever it was read from.
func (i *Image) GivenName() string { return cmp.Or(i.Requested, i.Reference) }

// Key returns KIND/NAMESPACE/NAME.
func (w Workload) Key() string {
	return w.Kind + "/" + w.Namespace + "/" + w.Name
}

// Workload returns the Key of the container's workload.
func (c ContainerRef) Workload() string {
	return Workload{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name}.Key()
}

// Same reports whether two references name one container, wherever it is written.
func (c ContainerRef) Same(other ContainerRef) bool {
	c.Location, other.Location = nil, nil
	return c == other
}

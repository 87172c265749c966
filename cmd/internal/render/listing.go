package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// Listing writes the paths of an image as "text" or "json".
func Listing(w io.Writer, format string, paths []report.PathInfo) error {
	o := newOutput(w)
	if format == "json" {
		if err := o.json(append([]report.PathInfo{}, paths...)); err != nil {
			return err
		}
		return o.Flush()
	}
	width := len("OWNER")
	for _, info := range paths {
		owner, _ := splitState(info.State)
		width = max(width, len(owner))
	}
	const columns = "%-6s  %-10s  %-*s  %5v  %s"
	o.line(o.faint.Render(fmt.Sprintf(columns, "ACCESS", "MODE", width, "OWNER", "LAYER", "PATH")))
	for _, info := range paths {
		name := info.Path
		if info.Target != "" {
			name += " -> " + info.Target
		}
		owner, mode := splitState(info.State)
		line := fmt.Sprintf(columns, info.Access, mode, width, owner, info.Layer, Printable(name))
		switch {
		case info.Type == "symlink":
		case !strings.Contains(info.Access, "r"):
			line = o.tones[bad].Render(line)
		case strings.Contains(info.Access, "w"):
			line = o.tones[good].Render(line)
		}
		o.line(line)
	}
	return o.Flush()
}

// splitState splits "root:root drwxr-xr-x" at its last space, since a name may hold one.
func splitState(state string) (owner, mode string) {
	space := strings.LastIndexByte(state, ' ')
	return Printable(state[:max(space, 0)]), state[space+1:]
}

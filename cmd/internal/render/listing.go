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
		owner, _ := info.OwnerAndMode()
		width = max(width, len(Printable(owner)))
	}
	const columns = "%-6s  %-10s  %-*s  %5v  %s"
	o.line(o.faint.Render(fmt.Sprintf(columns, "ACCESS", "MODE", width, "OWNER", "LAYER", "PATH")))
	for _, info := range paths {
		name := info.Path
		if info.Target != "" {
			name += " -> " + info.Target
		}
		owner, mode := info.OwnerAndMode()
		line := fmt.Sprintf(columns, info.Access, mode, width, Printable(owner), info.Layer, Printable(name))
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

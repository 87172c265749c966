package needs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/signs"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
	"github.com/uidready/uidready/scanner/report"
)

// fromConfig adds what WORKDIR, VOLUME, HOME and EXPOSE suggest. It comes last, because these are hints
// that weigh less where the start is understood. opaque says that a program ran of which nothing is known.
func fromConfig(run *trace.Run, start trace.Command, opaque bool) {
	c := run.Container
	// The runtime enters the directory before it drops its privileges, so only later accesses can fail.
	run.Need(start, trace.Need{
		Op: trace.Search, Path: c.WorkDir, Dir: true, Level: trace.Possible,
		Evidence: report.Evidence{Source: "WORKDIR", Text: c.WorkDir},
	})
	for _, volume := range c.Image.Config.Volumes {
		run.Need(start, trace.Need{
			Op: trace.Write, Path: volume, Dir: true, Level: volumeLevel(run, volume, opaque),
			Evidence: report.Evidence{Source: "VOLUME", Text: volume},
		})
	}
	home := report.Evidence{Source: "ENV", Text: "HOME=" + c.Env["HOME"]}
	if !c.HomeIsSet {
		home = report.Evidence{Source: "HOME", Text: "is not set, so HOME=" + c.Env["HOME"]}
	}
	run.Need(start, trace.Need{Op: trace.Write, Path: c.Env["HOME"], Dir: true, Level: trace.Possible, Evidence: home})
	fromExpose(run, start)
}

// volumeLevel takes a VOLUME for state when an unknown program runs, unless it looks like a place for input.
func volumeLevel(run *trace.Run, volume string, opaque bool) trace.Level {
	dir, presence := run.Stat(volume)
	if !opaque || presence != trace.Present || signs.HoldsSite(run, volume) {
		return trace.Possible
	}
	for _, word := range []string{"etc", "conf", "cert", "ssl", "tls", "secret", "www", "html", "static", "input", "plugin", "init", "/log"} {
		if strings.Contains(volume, word) {
			return trace.Possible
		}
	}
	holdsFiles := false
	run.Walk(volume, func(_ string, e *rootfs.Entry) bool {
		holdsFiles = holdsFiles || e.Type == rootfs.File && e.Size > 0
		return !holdsFiles
	})
	if dir.UID == 0 && holdsFiles {
		return trace.Possible
	}
	return trace.Likely
}

// fromExpose adds the exposed ports. One is only left over from a base image when the program is known to listen elsewhere.
func fromExpose(run *trace.Run, start trace.Command) {
	level := trace.Possible
	if slices.ContainsFunc(run.Records(), func(r trace.Record) bool { return r.Op == trace.Listen && r.Level >= trace.Likely }) {
		level = trace.Tolerated
	}
	for _, exposed := range run.Container.Image.Config.ExposedPorts {
		number, _, _ := strings.Cut(exposed, "/")
		number, _, _ = strings.Cut(number, "-")
		if port, err := strconv.Atoi(number); err == nil {
			run.Need(start, trace.Need{Op: trace.Listen, Port: port, Level: level, Evidence: report.Evidence{Source: "EXPOSE", Text: exposed}})
		}
	}
}

package needs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/heuristics"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// fromConfig adds what WORKDIR, VOLUME, HOME and EXPOSE suggest. It comes last, because these are hints
// that weigh less where the start is understood. opaque says that a program ran of which nothing is known.
func fromConfig(run *startup.Run, start startup.Command, opaque bool) {
	c := run.Container
	// The runtime enters the directory before it drops its privileges, so only later accesses can fail.
	run.Need(start, startup.Need{
		Op: startup.Search, Path: c.WorkDir, Dir: true, Level: startup.Possible,
		Evidence: report.Evidence{Source: "WORKDIR", Text: c.WorkDir},
	})
	for _, volume := range c.Image.Config.Volumes {
		run.Need(start, startup.Need{
			Op: startup.Write, Path: volume, Dir: true, Level: volumeLevel(run, volume, opaque),
			Evidence: report.Evidence{Source: "VOLUME", Text: volume},
		})
	}
	home := report.Evidence{Source: "ENV", Text: "HOME=" + c.Env["HOME"]}
	if !c.HomeIsSet {
		home = report.Evidence{Source: "HOME", Text: "is not set, so HOME=" + c.Env["HOME"]}
	}
	run.Need(start, startup.Need{Op: startup.Write, Path: c.Env["HOME"], Dir: true, Level: startup.Possible, Evidence: home})
	fromExpose(run, start)
}

// volumeLevel takes a VOLUME for state when an unknown program runs, unless it looks like a place for input.
func volumeLevel(run *startup.Run, volume string, opaque bool) startup.Level {
	dir, presence := run.Stat(volume)
	if !opaque || presence != startup.Present || heuristics.HoldsSite(run, volume) {
		return startup.Possible
	}
	for _, word := range []string{"etc", "conf", "cert", "ssl", "tls", "secret", "www", "html", "static", "input", "plugin", "init", "/log"} {
		if strings.Contains(volume, word) {
			return startup.Possible
		}
	}
	holdsFiles := false
	run.Walk(volume, func(_ string, e *rootfs.Entry) bool {
		holdsFiles = holdsFiles || e.Type == rootfs.File && e.Size > 0
		return !holdsFiles
	})
	if dir.UID == 0 && holdsFiles {
		return startup.Possible
	}
	return startup.Likely
}

// fromExpose adds the exposed ports. One is only left over from a base image when the program is known to listen elsewhere.
func fromExpose(run *startup.Run, start startup.Command) {
	level := startup.Possible
	if slices.ContainsFunc(run.Records(), func(r startup.Record) bool { return r.Op == startup.Listen && r.Level >= startup.Likely }) {
		level = startup.Tolerated
	}
	for _, exposed := range run.Container.Image.Config.ExposedPorts {
		number, _, _ := strings.Cut(exposed, "/")
		number, _, _ = strings.Cut(number, "-")
		if port, err := strconv.Atoi(number); err == nil {
			run.Need(start, startup.Need{Op: startup.Listen, Port: port, Level: level, Evidence: report.Evidence{Source: "EXPOSE", Text: exposed}})
		}
	}
}

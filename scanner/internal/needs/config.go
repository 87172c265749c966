package needs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

// fromConfig adds what WORKDIR, VOLUME, HOME and EXPOSE suggest. It comes last, since what the start has made is no loss.
func fromConfig(run *startup.Run, start startup.Command) {
	c := run.Container
	suggest := func(basis startup.Basis, op startup.Op, dir string, tree bool, evidence report.Evidence) {
		run.Need(start, startup.Need{Op: op, Path: dir, Dir: true, Tree: tree, Basis: basis, Level: startup.Certain, Evidence: evidence})
	}
	for _, volume := range c.Image.Config.Volumes {
		basis := startup.Volume
		// An empty one for settings is where a program saves them.
		kind := pathkind.OfDir(volume)
		if kind > pathkind.Config || kind == pathkind.Config && len(run.ReadDir(volume)) > 0 || pathkind.OfPlace(volume) == pathkind.Config || pathkind.OfWrite(volume).Transient() {
			basis = startup.Loss // its name says that it is for something else than data
		}
		suggest(basis, startup.Write, volume, false, report.Evidence{Source: "VOLUME", Text: volume})
	}
	home := report.Evidence{Source: "ENV", Text: "HOME=" + c.Env["HOME"]}
	if !c.HomeIsSet {
		home = report.Evidence{Source: "HOME", Text: "is not set, so HOME=" + c.Env["HOME"]}
	}
	suggest(startup.Loss, startup.Write, c.Env["HOME"], false, home)
	// The runtime enters the directory before it drops its privileges, so only later accesses can fail.
	workDir := report.Evidence{Source: "WORKDIR", Text: c.WorkDir}
	suggest(startup.Loss, startup.Search, c.WorkDir, false, workDir)
	if c.Own.UID == 0 && !run.Understood() {
		// What another user loses there shows in the trees that it owns.
		suggest(startup.Loss, startup.Write, c.WorkDir, false, workDir)
		suggest(startup.Loss, startup.Read, c.WorkDir, !pathkind.IsShared(c.WorkDir), workDir)
	}
	fromExpose(run, start)
}

// fromExpose adds the exposed ports. One is only left over from a base image when the program is known to listen elsewhere.
func fromExpose(run *startup.Run, start startup.Command) {
	level := startup.Certain
	if slices.ContainsFunc(run.Records(), func(r startup.Record) bool { return r.Op == startup.Listen && r.Level >= startup.Likely }) {
		level = startup.Tolerated
	}
	for _, exposed := range run.Container.Image.Config.ExposedPorts {
		number, _, _ := strings.Cut(exposed, "/")
		number, _, _ = strings.Cut(number, "-")
		if port, err := strconv.Atoi(number); err == nil {
			evidence := report.Evidence{Source: "EXPOSE", Text: exposed}
			run.Need(start, startup.Need{Op: startup.Listen, Port: port, Basis: startup.Loss, Level: level, Evidence: evidence})
		}
	}
}

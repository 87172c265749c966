package rules

import (
	"fmt"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

var unreadablePath = rule{
	name: "unreadable-path", severity: report.Error,
	summary: "A path that the process reads, or a directory on the way to one, is closed to it.",
	check: func(p *pass) []report.Finding {
		return p.obstructed(p.unreadable, startup.Unsearchable, startup.Unreadable, startup.UnreadableInside, startup.LeftInHome)
	},
}

func (p *pass) unreadable(f *report.Finding, need startup.Record, obstacle startup.Obstacle) {
	switch obstacle.Kind {
	case startup.Unsearchable:
		f.Message = f.Path + " cannot be entered"
		if need.Path != f.Path {
			f.Message += ", so " + need.Path + " is out of reach"
		}
		p.grant(f, "rx", false)
	case startup.UnreadableInside:
		state := f.State
		p.retarget(f, need.Path)
		f.Message = fmt.Sprintf("%s holds paths that are not readable, such as %s (%s)", need.Path, obstacle.Path, state)
		p.grant(f, "rx", true)
	case startup.LeftInHome:
		f.Message = f.Path + " is not found, because HOME is / for a UID that the image does not know"
		f.Remedies = []report.Remedy{p.homeRemedy()}
	default:
		f.Message = f.Path + " is not readable"
		if obstacle.Node.Type == rootfs.Dir {
			p.grant(f, "rx", need.Tree)
		} else {
			p.grant(f, "r", false)
		}
	}
}

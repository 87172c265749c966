package rules

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

var numericUser = rule{
	name: "numeric-user", severity: report.Error,
	summary: "USER is a name, root or absent.",
	check:   checkUser,
}

var number = regexp.MustCompile(`^\d+$`)

func checkUser(p *pass) []report.Finding {
	spec := p.Image.Config.User
	who, _, _ := strings.Cut(spec, ":")
	f := report.Finding{
		Severity: report.Warning, Advisory: true, Advice: "USER 1001   # or any UID but 0; fix sets it with --user",
		Evidence: []report.Evidence{{Source: "USER", Text: spec}},
	}
	switch {
	case who == "":
		f.Message, f.Evidence[0].Text = "USER is not set, which means root", "is absent"
	case p.Own.Unresolved && !number.MatchString(who):
		f.Message = fmt.Sprintf("USER %s is a name that the image's account files do not resolve", spec)
	case p.Own.UID == 0:
		f.Message = "USER is root"
	case number.MatchString(who):
		return nil
	default:
		numeric, _ := p.Accounts.Numeric(spec) // the plan says why there is none
		f.Message, f.Advice = fmt.Sprintf("USER %s is a name, not a number", spec), ""
		f.Remedies = []report.Remedy{{Kind: report.SetUser, Value: numeric}}
	}
	if p.Pod.UsesImageUser && p.Pod.RunAsNonRoot {
		f.Severity = report.Error
		if p.Own.UID == 0 && (who == "" || number.MatchString(who)) {
			f.Message += ": container has runAsNonRoot and image will run as root"
		} else {
			f.Message += fmt.Sprintf(": container has runAsNonRoot and image has non-numeric user (%s), cannot verify user is non-root", who)
		}
		if len(f.Remedies) == 0 {
			f.Remedies = []report.Remedy{{Kind: report.PodSetting, Name: "runAsUser", Value: "1001"}}
		}
	}
	return []report.Finding{f}
}

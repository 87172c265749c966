package heuristics

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

var (
	listenKey   = regexp.MustCompile(`(?:^| )(?:listen\w*|bind\w*|ports?|addr|address|interface|socket|hosts|https?)(?: |$)`)
	surelyOurs  = regexp.MustCompile(`(?:^| )(?:listen\w*|bind)(?: |$)|^(?:(?:http|https|server|web|app|dns|local|tcp) )*(?:ports?|addr|address|socket)$`)
	mainSection = regexp.MustCompile(`^(?:global|general|main|options|defaults?|service|network|settings)?$`)
	portValue   = regexp.MustCompile(`^(?:[a-z]+[46]?://)?(?:(?:[\w.*-]*|\[[\w:]*\])[:@])?(\d{1,5})(?:/(?:tcp|udp)?|,.*)?$`)
	// anyAddress is one that can only be listened on, not connected to.
	anyAddress = regexp.MustCompile(`^(?:[a-z]+[46]?://)?(?:|\*|0\.0\.0\.0|\[::\])[:@]\d`)
)

func (p *program) readPort(s setting) {
	for i, value := range s.values {
		match := portValue.FindStringSubmatch(value)
		if match == nil || i > 0 && value == match[1] && s.values[i-1] != "port" {
			continue
		}
		port, _ := strconv.Atoi(match[1])
		theirs := theirsKey.MatchString(s.key) || theirsKey.MatchString(s.section)
		named := listenKey.MatchString(s.key) || len(s.key) == 1 && (value != match[1] || s.key == "p")
		ours := surelyOurs.MatchString(s.key) && p.isMainSection(s.section) || anyAddress.MatchString(value)
		if ours && !theirs && (named || s.key == "") || named && p.exposes(port) && (!theirs || strings.Contains(s.key, "listen")) {
			p.needs(s, startup.Need{Op: startup.Listen, Port: port})
		}
	}
}

func (p *program) exposes(port int) bool {
	return slices.ContainsFunc(p.run.Container.Image.Config.ExposedPorts, func(exposed string) bool {
		number, _, _ := strings.Cut(exposed, "/")
		return number == strconv.Itoa(port)
	})
}

// isMainSection reports whether a section is about the program's own service.
func (p *program) isMainSection(section string) bool {
	return mainSection.MatchString(section) || surelyOurs.MatchString(section+" port") || slices.Contains(p.names, section)
}

package recipes

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// address is a port or the path of a socket; neither when it is unknown or takes no privilege.
type address struct {
	port   int
	socket string
}

var (
	socketAddress = regexp.MustCompile(`^(?:unix(?:://|[:@/])([^@?][^?]*)|(/.*))`)
	// portAddress takes 80, host:80, [::]:80, scheme://host:80/path, :80-89 and :53/udp.
	portAddress  = regexp.MustCompile(`^(?:[^/]*(?:://|^tcp/)[^/]*:|[^/]*:)?(\d+)(?:-\d+)?(?:[/?].*)?$`)
	schemePorts  = map[string]string{"http": "80", "https": "443"}
	otherAddress = regexp.MustCompile(`^(?:unix|abns|fd|sockpair)[:@]`)
)

// parseAddress reads the ways in which programs spell where they listen.
func parseAddress(text, defaultPort string) address {
	text = strings.TrimSpace(text)
	if groups := socketAddress.FindStringSubmatch(text); groups != nil {
		return address{socket: groups[1] + groups[2]}
	}
	number := defaultPort
	scheme, _, hasScheme := strings.Cut(text, "://")
	switch groups := portAddress.FindStringSubmatch(text); {
	case otherAddress.MatchString(text):
		return address{}
	case groups != nil:
		number = groups[1]
	case !startup.Known(text) || strings.Contains(text, "$"):
		return address{}
	case hasScheme:
		number = schemePorts[scheme]
	}
	port, err := strconv.ParseUint(number, 10, 16)
	if err != nil {
		return address{}
	}
	return address{port: int(port)}
}

package registry

import (
	"net/http"
	"regexp"
	"strings"
)

// challenge is how a registry wants a login. The zero value wants none.
type challenge struct {
	// scheme is "basic" or "bearer".
	scheme                string
	realm, service, scope string
}

// challengePart matches a scheme's name, or a parameter with a quoted or plain value.
var challengePart = regexp.MustCompile(`([\w-]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)

func challengeOf(resp *http.Response) challenge {
	return parseChallenge(strings.Join(resp.Header.Values("WWW-Authenticate"), ","))
}

// parseChallenge picks Bearer, or else Basic, from what WWW-Authenticate offers.
func parseChallenge(header string) challenge {
	var best challenge
	scheme := ""
	for _, part := range challengePart.FindAllStringSubmatch(header, -1) {
		name, value := strings.ToLower(part[1]), strings.ReplaceAll(part[3], `\`, "")+part[4]
		switch {
		case part[2] == "":
			if scheme = name; scheme == "bearer" || scheme == "basic" && best.scheme == "" {
				best = challenge{scheme: scheme}
			}
		case scheme == "bearer" && name == "realm":
			best.realm = value
		case scheme == "bearer" && name == "service":
			best.service = value
		case scheme == "bearer" && name == "scope":
			best.scope = value
		}
	}
	return best
}

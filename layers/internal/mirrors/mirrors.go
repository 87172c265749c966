// Package mirrors applies podman's registries.conf: mirrors, other locations, and insecure or blocked registries.
package mirrors

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
)

// Config is what all the files say together.
type Config struct {
	// CredentialHelpers are asked for the login to any registry.
	CredentialHelpers []string
	// tables holds each [[registry]] by its prefix.
	tables map[string]table
}

type table struct {
	Prefix, Location   string
	Insecure, Blocked  bool
	MirrorByDigestOnly bool `toml:"mirror-by-digest-only"`
	Mirror             []struct {
		Location       string
		Insecure       bool
		PullFromMirror string `toml:"pull-from-mirror"`
	}

	file string
}

const (
	digestOnly = "digest-only"
	tagOnly    = "tag-only"
)

// Endpoint is a place to ask for an image.
type Endpoint struct {
	Name imageref.Name
	// Insecure allows plain HTTP and any certificate.
	Insecure bool
}

// Sources lists where to pull name from, in order: its mirrors, then its registry unless that is blocked.
func (c Config) Sources(name imageref.Name) ([]Endpoint, error) {
	t, rest, found := c.match(name)
	if !found {
		return []Endpoint{{Name: name}}, nil
	}
	var sources []Endpoint
	add := func(location string, insecure bool) error {
		moved, err := imageref.ParseName(location + rest)
		if err != nil {
			return fmt.Errorf("%s: location %q: %w", t.file, location, err)
		}
		// A blocked registry is how OpenShift spells "use only the mirrors".
		if other, _, _ := c.match(moved); !other.Blocked {
			sources = append(sources, Endpoint{moved, insecure})
		}
		return nil
	}
	unwanted := digestOnly
	if name.Digest != "" {
		unwanted = tagOnly
	}
	for _, m := range t.Mirror {
		if m.PullFromMirror == unwanted || t.MirrorByDigestOnly && name.Digest == "" {
			continue
		}
		if err := add(m.Location, m.Insecure); err != nil {
			return nil, err
		}
	}
	if err := add(cmp.Or(t.Location, strings.TrimSuffix(name.String(), rest)), t.Insecure); err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, t.blocked()
	}
	return sources, nil
}

// Direct is the registry that name itself gives, as for a push, which no mirror or location redirects.
func (c Config) Direct(name imageref.Name) (Endpoint, error) {
	t, _, _ := c.match(name)
	if t.Blocked {
		return Endpoint{}, t.blocked()
	}
	return Endpoint{name, t.Insecure}, nil
}

func (t table) blocked() error { return fmt.Errorf("%s is blocked in %s", t.Prefix, t.file) }

// match finds the table with the longest prefix of name, and what follows that prefix.
func (c Config) match(name imageref.Name) (best table, rest string, found bool) {
	full := name.String()
	for prefix, t := range c.tables {
		length, ok := matchedLength(prefix, name.Host, full)
		if ok && cmp.Or(cmp.Compare(len(prefix), len(best.Prefix)), cmp.Compare(prefix, best.Prefix)) > 0 {
			best, rest, found = t, full[length:], true
		}
	}
	return best, rest, found
}

func matchedLength(prefix, host, full string) (int, bool) {
	if domain, ok := strings.CutPrefix(prefix, "*"); ok {
		hostname, _, _ := strings.Cut(host, ":")
		return len(host), strings.HasSuffix(hostname, domain)
	}
	rest, ok := strings.CutPrefix(full, prefix)
	// A host with a port is another registry than the host alone.
	return len(prefix), ok && len(prefix) >= len(host) && (rest == "" || strings.ContainsAny(rest[:1], "/:@"))
}

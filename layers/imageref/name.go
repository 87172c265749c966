package imageref

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// DockerHub is the host of a name that gives none.
const DockerHub = "docker.io"

// Name is an image's name in a registry. Tag and Digest may each be empty, and so may the Host that Split gives.
type Name struct{ Host, Path, Tag, Digest string }

// The library checks characters only. These are the distribution specification's grammars, which also rule out "..".
var (
	pathGrammar = regexp.MustCompile(`^[a-z0-9]+((\.|_|__|-+|/)[a-z0-9]+)*$`)
	tagGrammar  = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
)

// ParseName reads [HOST/]PATH[:TAG][@DIGEST]. It does not supply a missing tag.
func ParseName(s string) (Name, error) {
	n := splitName(s)
	tagged, _, pinned := strings.Cut(s, "@")
	if pinned {
		if strings.Contains(n.Digest, "/") {
			return Name{}, errors.New("a name cannot hold a login; use podman login, docker login or an auth file")
		}
		if _, err := name.NewDigest("image@" + n.Digest); err != nil {
			return Name{}, errors.New("the digest after @ must be sha256: and 64 hexadecimal digits")
		}
	}
	if tagged != n.Repository() && !IsTag(n.Tag) {
		return Name{}, fmt.Errorf("%q is not a valid tag", n.Tag)
	}
	repository, err := name.NewRepository(n.Repository())
	if err != nil || !IsPath(repository.RepositoryStr()) {
		return Name{}, errors.New("not a valid image name: it reads [HOST/]PATH[:TAG][@DIGEST], with PATH in lower case")
	}
	n.Host, n.Path = CanonicalHost(repository.RegistryStr()), repository.RepositoryStr()
	return n, nil
}

// ParsePrefix reads HOST[/PATH].
func ParsePrefix(s string) (Name, error) {
	host, path, _ := strings.Cut(strings.TrimRight(WithoutScheme(s), "/"), "/")
	_, err := name.NewRegistry(host, name.StrictValidation)
	if err != nil || path != "" && !IsPath(path) || !isHost(host) || host[0] == '.' || Split(s).Transport != Registry {
		return Name{}, errors.New("not a registry: write HOST[:PORT][/PATH]")
	}
	return Name{Host: CanonicalHost(host), Path: path}, nil
}

// IsPath tells whether s is a valid path of a repository.
func IsPath(s string) bool { return len(s) <= 255 && pathGrammar.MatchString(s) }

// IsTag tells whether s is a valid tag.
func IsTag(s string) bool { return tagGrammar.MatchString(s) }

// CanonicalHost gives one spelling for Docker Hub's several hosts, and lower case.
func CanonicalHost(host string) string {
	host = strings.ToLower(host)
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		return DockerHub
	}
	return host
}

// Repository is [HOST/]PATH.
func (n Name) Repository() string {
	if n.Host == "" {
		return n.Path
	}
	return n.Host + "/" + n.Path
}

// OrLatest supplies the tag "latest" where there is neither tag nor digest.
func (n Name) OrLatest() Name {
	if n.Tag == "" && n.Digest == "" {
		n.Tag = "latest"
	}
	return n
}

func (n Name) String() string {
	s := n.Repository()
	if n.Tag != "" {
		s += ":" + n.Tag
	}
	if n.Digest != "" {
		s += "@" + n.Digest
	}
	return s
}

// Tagged adds ":latest" to a name that has no tag, and leaves the rest as it is spelled.
func Tagged(s string) (string, error) {
	n, err := ParseName(s)
	switch {
	case err != nil:
		return "", err
	case n.Digest != "":
		return "", errors.New("this destination takes a tag, not a digest")
	case n.Tag == "":
		return s + ":latest", nil
	}
	return s, nil
}

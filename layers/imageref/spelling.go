package imageref

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// WithoutScheme drops the docker:// that may lead a name in a registry.
func WithoutScheme(s string) string { return strings.TrimPrefix(s, string(Registry)+"://") }

// Split cuts s into its parts as they are spelled. Unlike Parse it checks nothing, supplies no default and looks at no file,
// so it suits a pattern, and a name in a report from another machine. A path without a prefix comes out as a name.
func Split(s string) Reference {
	prefix, rest, found := strings.Cut(s, ":")
	switch transport := Transport(prefix); {
	case !found:
	case transport == Layout, transport == OCIArchive, transport == DockerArchive:
		path, image := cutPath(rest)
		return Reference{Transport: transport, Path: path, Image: image}
	case transport == Daemon, transport == Storage:
		return Reference{Transport: transport, Image: rest}
	}
	name := WithoutScheme(s)
	return Reference{Transport: Registry, Name: splitName(name), Bare: name == s}
}

func splitName(s string) (n Name) {
	n.Path, n.Digest, _ = strings.Cut(s, "@")
	if i := strings.LastIndex(n.Path, ":"); i > strings.LastIndex(n.Path, "/") {
		n.Path, n.Tag = n.Path[:i], n.Path[i+1:]
	}
	if host, path, nested := strings.Cut(n.Path, "/"); nested && isHost(host) {
		n.Host, n.Path = host, path
	}
	return n
}

func isHost(s string) bool { return s == "localhost" || strings.ContainsAny(s, ".:") }

// cutPath cuts at the first colon that is not that of a Windows drive.
func cutPath(s string) (path, image string) {
	volume := filepath.VolumeName(s)
	if len(s) > 2 && (s[1:3] == `:\` || s[1:3] == ":/") {
		volume = s[:2]
	}
	path, image, _ = strings.Cut(s[len(volume):], ":")
	return volume + path, image
}

// Repository spells r without what picks one image: the tag, the digest, or the name within a file.
func (r Reference) Repository() string {
	r.Name.Tag, r.Name.Digest = "", ""
	if r.Path != "" {
		r.Image = ""
	}
	r.Image = splitName(r.Image).Repository()
	return r.String()
}

// IsRepository reports whether r has nothing that picks one image.
func (r Reference) IsRepository() bool { return r.String() == r.Repository() }

// IsArchive reports whether r lies in a single file.
func (r Reference) IsArchive() bool { return r.Path != "" && r.Transport != Layout }

// Tag returns the tag, or the name within a file, without any digest.
func (r Reference) Tag() string {
	if r.Path != "" {
		name, _, _ := strings.Cut(r.Image, "@")
		return name
	}
	return r.Stored().Name.Tag
}

// Stored returns the name that the image has in an engine or a file, as in docker-daemon:NAME.
// For any other image, and for one with a mere tag or an ID there, it returns r.
func (r Reference) Stored() Reference {
	isID := strings.HasPrefix(r.Image, "sha256:") || strings.HasPrefix(r.Image, "@")
	if r.Image == "" || isID || r.Path != "" && !strings.ContainsAny(r.Image, ":/") {
		return r
	}
	return Reference{Transport: Registry, Name: splitName(r.Image)}
}

func (n Name) onDockerHub() bool {
	return n.Path != "" && n.Path[0] != '/' && (n.Host == "" || CanonicalHost(n.Host) == DockerHub)
}

// Familiar drops the parts of a name on Docker Hub that go without saying.
func (r Reference) Familiar() Reference {
	if r.Name.onDockerHub() {
		r.Name.Host, r.Name.Path = "", strings.TrimPrefix(r.Name.Path, "library/")
	}
	return r
}

// Qualified spells out a name on Docker Hub, as in docker.io/library/nginx:1.
func (r Reference) Qualified() Reference {
	if r.Name.onDockerHub() {
		if r.Name.Host = DockerHub; !strings.Contains(r.Name.Path, "/") {
			r.Name.Path = "library/" + r.Name.Path
		}
	}
	return r
}

// Match reports whether the glob pattern, in which ** crosses slashes, names the image.
// A pattern without a tag matches every tag, and Docker Hub's names match in their short form too.
// An image in an engine or an archive also matches by the name that it has there.
func Match(pattern, image string) bool {
	pattern = WithoutScheme(pattern)
	if literal := Split(pattern); !strings.ContainsAny(literal.Repository(), "*?[{") {
		pattern = literal.Familiar().String()
	}
	ref := Split(image)
	for _, form := range []Reference{ref.Familiar(), ref.Qualified(), ref.Stored().Familiar(), ref.Stored().Qualified()} {
		for _, name := range []string{form.String(), form.Repository()} {
			if pattern == name || doublestar.MatchUnvalidated(pattern, name) {
				return true
			}
		}
	}
	return pattern == "*"
}

var archiveSuffix = regexp.MustCompile(`(?i)\.(tar(\.gz|\.zst)?|tgz)$`)

// TrimArchiveSuffix drops .tar and its compressed forms from the end of a path.
func TrimArchiveSuffix(path string) string { return archiveSuffix.ReplaceAllString(path, "") }

// login matches the password in "user:password@host/path", which no registry takes but people try.
var login = regexp.MustCompile(`^((?:\w+://)?[^:/@]+):[^/]+@([^@/]+/)`)

// HidePassword puts mask in the place of a password within a name.
func HidePassword(s, mask string) string { return login.ReplaceAllString(s, "$1:"+mask+"@$2") }

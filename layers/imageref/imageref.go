// Package imageref reads the ways in which podman and skopeo spell an image. No other package takes an image's name apart.
package imageref

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/internal/compression"
)

// Transport is where an image is kept.
type Transport string

// The transports, by their prefixes.
const (
	Registry      Transport = "docker"
	Layout        Transport = "oci"
	OCIArchive    Transport = "oci-archive"
	DockerArchive Transport = "docker-archive"
	Daemon        Transport = "docker-daemon"
	Storage       Transport = "containers-storage"
	// Archive is a bare path to an archive of either kind.
	Archive Transport = "archive"
)

// Reference is a parsed IMAGE argument.
type Reference struct {
	Transport Transport
	// Name is set for a registry.
	Name Name
	// Bare is set where a name meant a registry only because it had no prefix.
	Bare bool
	// Path is set for a layout or archive.
	Path string
	// Image picks one in a layout or archive, where it may be empty, or in an engine.
	Image string
}

// Parse reads s. It looks at the host's files to tell a bare path from a name.
func Parse(s string) (Reference, error) {
	ref := Split(s)
	prefix, rest, _ := strings.Cut(s, ":")
	switch {
	case s == "":
		return Reference{}, errors.New("the image name is empty")
	case ref.Transport == Daemon, ref.Transport == Storage:
		if rest == "" || rest[0] == '-' {
			return Reference{}, fmt.Errorf("an image name must follow, as in %s:NAME", ref.Transport)
		}
		return ref, nil
	case ref.Transport != Registry:
		path, image := splitPath(rest)
		if path == "" {
			return Reference{}, fmt.Errorf("a path must follow, as in %s:PATH", ref.Transport)
		}
		return Reference{Transport: ref.Transport, Path: expandHome(path), Image: image}, nil
	case !ref.Bare:
	case strings.HasPrefix(rest, "//"), isOtherTransport(prefix, rest):
		return Reference{}, fmt.Errorf("unknown transport %q: write HOST/PATH:TAG, or put oci:, oci-archive:, docker-archive:, docker-daemon: or containers-storage: first", prefix)
	default:
		if ref, ok := barePath(s); ok {
			return ref, nil
		}
	}
	name, err := ParseName(WithoutScheme(s))
	ref.Name = name.OrLatest()
	return ref, err
}

func (r Reference) String() string {
	if r.Transport == Registry {
		return r.Name.String()
	}
	parts := slices.DeleteFunc([]string{string(r.Transport), r.Path, r.Image}, func(s string) bool { return s == "" })
	return strings.Join(parts, ":")
}

// isOtherTransport catches skopeo's remaining prefixes and slips in ours, which would be looked up as hosts.
func isOtherTransport(prefix, rest string) bool {
	known := []string{"dir", "sif", "ostree", "tarball", "oci-dir", "oci-layout", "docker-dir", "container-storage", "podman"}
	return slices.Contains(known, prefix) && strings.Contains(rest, "/") && strings.IndexAny(rest, "0123456789") != 0
}

// splitPath is cutPath, unless the whole is a file's name.
func splitPath(s string) (path, image string) {
	if _, err := os.Stat(s); err == nil {
		return s, ""
	}
	return cutPath(s)
}

// expandHome does what a shell does not do after a colon.
func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// barePath decides whether s, which has no prefix, is a path. A directory or program that happens
// to share an image's name is not.
func barePath(s string) (Reference, bool) {
	path, image := splitPath(s)
	explicit := filepath.IsAbs(path) || strings.HasPrefix(path, ".") || strings.HasPrefix(path, "~/")
	if image != "" && !explicit && !archiveSuffix.MatchString(path) {
		return Reference{}, false
	}
	ref := Reference{Transport: Layout, Path: expandHome(path), Image: image}
	info, err := os.Stat(ref.Path)
	switch {
	case err == nil && info.IsDir():
		_, err := os.Stat(filepath.Join(ref.Path, "oci-layout"))
		return ref, explicit || err == nil
	case err == nil:
		ref.Transport = Archive
		return ref, explicit || archiveSuffix.MatchString(path) || info.Mode().IsRegular() && looksLikeArchive(ref.Path)
	case archiveSuffix.MatchString(path) && (explicit || image == ""):
		ref.Transport = Archive
		return ref, true
	}
	return ref, explicit
}

func looksLikeArchive(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 262)
	n, _ := file.Read(head)
	return compression.Of(head[:n]) != compression.None || string(head[257:]) == "ustar"
}

// SplitStore separates the "[DRIVER@ROOT+RUNROOT]" that may lead a name in podman's storage.
func SplitStore(image string) (store, name string) {
	if end := strings.Index(image, "]"); strings.HasPrefix(image, "[") && end > 0 {
		return image[:end+1], image[end+1:]
	}
	return "", image
}

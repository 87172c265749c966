package jvm

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// The limits on one archive. docs/limits.md lists them. An archive inside it is named, but not opened.
const (
	// maxArchive bounds what is held in memory: a zip file has its index at the end.
	maxArchive = 256 << 20
	maxMembers = 500_000
	// maxUnpacked bounds the settings that are taken from it, together.
	maxUnpacked = 2 << 20
)

const (
	zipMagic = "PK\x03\x04"
	// separator stands around each name in a digest. Its NUL keeps other readers from taking the digest for text.
	separator = "\n\x00\n"
	// problem is the member that says why an archive was not read.
	problem = "!"
)

var (
	settingsMember = regexp.MustCompile(`^META-INF/MANIFEST\.MF$|^(?:(?:BOOT|WEB)-INF/classes/)?(?:config/)?(?:application|logback|log4j)[\w.-]*\.(?:properties|ya?ml|xml)$`)
	libraryMember  = regexp.MustCompile(`^(?:BOOT|WEB)-INF/lib/[^/]+\.jar$`)
)

// IsArchive reports whether a file is a jar or a WAR.
func IsArchive(name string, head []byte) bool {
	return hasArchiveName(name) && bytes.HasPrefix(head, []byte(zipMagic))
}

func hasArchiveName(name string) bool { return path.Ext(name) == ".jar" || path.Ext(name) == ".war" }

// Digest reduces an archive to its settings and the names of its libraries.
func Digest(size int64, content io.Reader) []byte {
	members, err := readMembers(size, content)
	if err != nil {
		members = []string{problem, err.Error()}
	}
	return []byte(strings.Join(append([]string{zipMagic}, members...), separator))
}

// readMembers gives each name followed by its text.
func readMembers(size int64, content io.Reader) (members []string, err error) {
	if size > maxArchive {
		return nil, fmt.Errorf("is larger than %d MiB", maxArchive>>20)
	}
	whole := make([]byte, size)
	if _, err := io.ReadFull(content, whole); err != nil {
		return nil, fmt.Errorf("is cut short: %w", err)
	}
	if bytes.Count(whole, []byte("PK\x01\x02")) > maxMembers {
		return nil, fmt.Errorf("has more than %d members", maxMembers)
	}
	archive, err := zip.NewReader(bytes.NewReader(whole), size)
	if err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	room := int64(maxUnpacked)
	for _, file := range archive.File {
		var text []byte
		if settingsMember.MatchString(file.Name) {
			if text, err = readMember(file, room+1); err != nil {
				return nil, fmt.Errorf("is damaged: %w", err)
			}
		} else if !libraryMember.MatchString(file.Name) {
			continue
		}
		if room -= int64(len(file.Name) + len(text)); room < 0 {
			return nil, fmt.Errorf("has more than %d MiB of settings", maxUnpacked>>20)
		}
		if bytes.IndexByte(text, 0) >= 0 {
			text = []byte(startup.Unknown)
		}
		members = append(members, strings.ReplaceAll(file.Name, "\x00", ""), string(text))
	}
	return members, nil
}

func readMember(file *zip.File, limit int64) ([]byte, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, limit))
}

// membersOf undoes Digest.
func membersOf(digest []byte) map[string]string {
	parts := strings.Split(string(digest), separator)
	if parts[0] != zipMagic || len(parts)%2 == 0 {
		return map[string]string{problem: "is no plain archive"}
	}
	members := map[string]string{}
	for pair := range slices.Chunk(parts[1:], 2) {
		members[pair[0]] = pair[1]
	}
	return members
}

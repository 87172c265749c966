package logins

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/textfile"
)

// file is Docker's config.json, podman's auth.json or a pull secret, which share one format.
type file struct {
	Auths       map[string]entry
	CredHelpers map[string]string
	CredsStore  string

	path string
	err  error
}

type entry struct{ Auth, Username, Password, IdentityToken, RegistryToken string }

// Check fails unless path is a readable file of logins.
func Check(path string) error {
	if _, err := readFile(path); err != nil {
		return fmt.Errorf("auth file %s is unusable: %w", path, err)
	}
	return nil
}

func readFiles(paths []string) []file {
	var files []file
	for i, path := range paths {
		f, err := readFile(path)
		if !errors.Is(err, fs.ErrNotExist) && !slices.Contains(paths[:i], path) {
			f.path, f.err = path, err
			files = append(files, f)
		}
	}
	return files
}

func readFile(path string) (file, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return file{}, textfile.Cause(err)
	}
	return parseFile(text)
}

// parseFile never quotes the text in its errors, since any of it may be secret.
func parseFile(text []byte) (f file, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return f, nil
	}
	err = json.Unmarshal(text, &f)
	if f.Auths == nil && bytes.Contains(text, []byte("kubernetes.io/docker")) {
		return f, errors.New("it is a Kubernetes object; take the logins out of it with: oc extract secret/NAME")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return f, fmt.Errorf("line %d is not valid JSON", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
	}
	if err != nil {
		return f, errors.New(`not of the form {"auths": {"HOST": {"auth": "…"}}}`)
	}
	// The old .dockercfg, which OpenShift still gives to service accounts, has the hosts at the top.
	var legacy map[string]entry
	if f.Auths == nil && json.Unmarshal(text, &legacy) == nil {
		f.Auths = legacy
	}
	return f, nil
}

// scope turns a key into HOST[/PATH]. Docker writes keys as URLs, whose paths mean nothing.
func scope(key string) string {
	_, rest, isURL := strings.Cut(key, "://")
	if !isURL {
		rest = key
	}
	host, path, _ := strings.Cut(strings.Trim(rest, " /"), "/")
	if host = imageref.CanonicalHost(host); isURL || path == "" || path == "v1" || path == "v2" {
		return host
	}
	return host + "/" + path
}

func (f file) helperFor(host string) string {
	for _, key := range slices.Sorted(maps.Keys(f.CredHelpers)) {
		if scope(key) == host {
			return f.CredHelpers[key]
		}
	}
	return f.CredsStore
}

// covers tells whether a key's scope holds a repository. As for the kubelet, each label of its host is a glob.
func covers(scope, repository string) bool {
	labels := func(name string) (host, port, rest string) {
		host, rest, _ = strings.Cut(name+"/", "/")
		address := url.URL{Host: host}
		return strings.ReplaceAll(address.Hostname(), ".", "/"), address.Port(), rest
	}
	pattern, wantPort, prefix := labels(scope)
	host, port, rest := labels(repository)
	matches, _ := path.Match(pattern, host)
	return matches && port == wantPort && strings.HasPrefix(rest, prefix)
}

// secretFor picks the entry for the longest part of the repository's name. One with a wildcard comes after the others.
func (f file) secretFor(repository string) (authn.AuthConfig, error) {
	best := ""
	for _, key := range slices.Sorted(maps.Keys(f.Auths)) {
		s, b := scope(key), scope(best)
		better := best == "" || cmp.Or(strings.Count(b, "*")-strings.Count(s, "*"), len(s)-len(b)) > 0
		if better && covers(s, repository) && f.Auths[key] != (entry{}) {
			best = key
		}
	}
	if best == "" {
		return authn.AuthConfig{}, nil
	}
	e := f.Auths[best]
	secret := authn.AuthConfig{Username: e.Username, Password: e.Password, IdentityToken: e.IdentityToken, RegistryToken: e.RegistryToken}
	if e.Auth == "" {
		return secret, nil
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(e.Auth), "="))
	user, password, ok := strings.Cut(string(decoded), ":")
	if err != nil || !ok {
		return authn.AuthConfig{}, fmt.Errorf(`"auth" for %s is not USER:PASSWORD in base64`, best)
	}
	// "echo user:password | base64" encodes a newline too.
	secret.Username, secret.Password = cmp.Or(user, e.Username), strings.TrimRight(password, "\r\n\x00")
	return secret, nil
}

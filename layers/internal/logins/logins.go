// Package logins finds the user's logins to a registry, in the files of podman and Docker and with their helpers.
package logins

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
)

// Login is a credential and where it came from.
type Login struct {
	Secret authn.AuthConfig
	Source string
}

// String says which login this is, and never its secret.
func (l Login) String() string {
	// Some registries take a token as the user's name.
	const longestName = 36
	if name := l.Secret.Username; name != "" && name != tokenUser && len(name) <= longestName && l.Secret.Password != "x-oauth-basic" {
		return fmt.Sprintf("user %q from %s", name, l.Source)
	}
	return "a token from " + l.Source
}

// Found is what a search turned up.
type Found struct {
	// Logins are to be tried in order.
	Logins []Login
	// Searched are the files that exist.
	Searched []string
	// Problems are the files and helpers that could not be read. They matter only if no login works.
	Problems []string
}

// String says which logins there are to try, and what could not be read.
func (f Found) String() string {
	var tried []string
	for _, login := range f.Logins {
		tried = append(tried, login.String())
	}
	var text string
	switch {
	case len(tried) > 0:
		text = "tried " + strings.Join(tried, ", then ")
	case len(f.Searched) > 0:
		text = "tried anonymously, as there is no login for it in " + strings.Join(f.Searched, " or ")
	default:
		text = "tried anonymously, as no file of logins was found"
	}
	return strings.Join(append([]string{text}, f.Problems...), "; could not use ")
}

// Keychain is safe for concurrent use.
type Keychain struct {
	files func() []file

	mu      sync.Mutex
	answers map[[2]string]answer
}

// New returns the keychain of the one given file, or of all the usual ones if only is empty.
func New(only string) *Keychain {
	return &Keychain{
		answers: map[[2]string]answer{},
		files: sync.OnceValue(func() []file {
			if only != "" {
				return readFiles([]string{only})
			}
			return append(fromVariable(), readFiles(usualPaths())...)
		}),
	}
}

// fromVariable reads the logins that the docker command and GitLab's runner take from the environment.
func fromVariable() []file {
	text := os.Getenv("DOCKER_AUTH_CONFIG")
	if text == "" {
		return nil
	}
	f, err := parseFile([]byte(strings.TrimPrefix(text, "\ufeff")))
	f.path, f.err = "$DOCKER_AUTH_CONFIG", err
	return []file{f}
}

func usualPaths() []string {
	paths := []string{os.Getenv("REGISTRY_AUTH_FILE")}
	below := func(dir string, names ...string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(append([]string{dir}, names...)...)
	}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		paths = append(paths, below(dir, "containers", "auth.json"))
	} else if runtime.GOOS == "linux" {
		paths = append(paths, below("/run/containers", strconv.Itoa(os.Getuid()), "auth.json"))
	}
	home, _ := os.UserHomeDir() // a pod may have none
	paths = append(paths,
		below(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), below(home, ".config")), "containers", "auth.json"),
		below(cmp.Or(os.Getenv("DOCKER_CONFIG"), below(home, ".docker")), "config.json"),
		below(home, ".dockercfg"),
	)
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// Find returns the logins for a repository. The path is empty for the registry as a whole.
// The helpers, those of registries.conf, come after the files.
func (k *Keychain) Find(ctx context.Context, host, path string, helpers ...string) Found {
	var found Found
	add := func(secret authn.AuthConfig, source string, err error) {
		switch {
		case err != nil:
			found.Problems = append(found.Problems, fmt.Sprintf("%s: %v", source, err))
		case secret == authn.AuthConfig{}:
		case !slices.ContainsFunc(found.Logins, func(l Login) bool { return l.Secret == secret }):
			found.Logins = append(found.Logins, Login{secret, source})
		}
	}
	for _, f := range k.files() {
		found.Searched = append(found.Searched, f.path)
		if f.err != nil {
			add(authn.AuthConfig{}, f.path, f.err)
			continue
		}
		if helper := f.helperFor(host); helper != "" {
			secret, err := k.ask(ctx, helper, host)
			add(secret, fmt.Sprintf("%s%s (named in %s)", helperPrefix, helper, f.path), err)
		}
		secret, err := f.secretFor(strings.TrimSuffix(host+"/"+path, "/"))
		add(secret, f.path, err)
	}
	for _, helper := range helpers {
		secret, err := k.ask(ctx, helper, host)
		add(secret, helperPrefix+helper+" (named in registries.conf)", err)
	}
	return found
}

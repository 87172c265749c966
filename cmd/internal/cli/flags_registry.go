package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/imagelist"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/textfile"
)

const cacheDirVariable = "UIDREADY_CACHE_DIR"

// registryFlags say how images are fetched.
type registryFlags struct {
	authFile, certDir string
	tlsVerify         bool
	cacheDir          string
	noCache           bool
	jobs              int
	timeout           time.Duration
	mapRules          []string

	mapping imagelist.Mapping
}

func (f *registryFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.authFile, "authfile", "", "read logins from `FILE`, also set by REGISTRY_AUTH_FILE (default: podman's and Docker's)")
	flags.StringVar(&f.certDir, "cert-dir", "", "use the certificates (*.crt, *.cert, *.key) in `DIR` for the registry")
	flags.BoolVar(&f.tlsVerify, "tls-verify", true, "require HTTPS and a valid certificate, except on loopback")
	flags.StringArrayVar(&f.mapRules, "map-image", nil, "rewrite a name or prefix to a mirror or a local archive: `FROM=TO` (repeatable)")
	flags.IntVar(&f.jobs, "jobs", 0, "work on `N` images and layers at once (default: by the number of CPUs)")
	flags.DurationVar(&f.timeout, "timeout", 30*time.Minute, "give up on an image after this `DURATION`; 0 never does")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache of layer indexes")
	f.defineCacheDir(flags)
	markFile(flags, "authfile")
	markDir(flags, "cert-dir")
	annotate(flags, "authfile", variableNote, "REGISTRY_AUTH_FILE")
}

func (f *registryFlags) defineCacheDir(flags *pflag.FlagSet) {
	flags.StringVar(&f.cacheDir, "cache-dir", "", "keep the cache in `DIR`, also set by "+cacheDirVariable)
	markDir(flags, "cache-dir")
	annotate(flags, "cache-dir", variableNote, cacheDirVariable)
}

func (f *registryFlags) prepare() (err error) {
	switch {
	case f.jobs < 0:
		return errors.New("--jobs cannot be negative; give 1 or more")
	case f.timeout < 0:
		return errors.New("--timeout cannot be negative; give 0 for no limit")
	}
	if err := cmp.Or(checkExists("authfile", f.authFile), checkCertDir("cert-dir", f.certDir)); err != nil {
		return err
	}
	if f.mapping, err = imagelist.ParseMapping(f.mapRules); err != nil {
		return fmt.Errorf("--map-image: %w", err)
	}
	return nil
}

func (f *registryFlags) chosenCacheDir() (string, error) {
	if dir := cmp.Or(f.cacheDir, os.Getenv(cacheDirVariable)); dir != "" {
		return dir, nil
	}
	return layers.DefaultCacheDir()
}

func (f *registryFlags) options() layers.Options {
	options := layers.Options{AuthFile: f.authFile, CertDir: f.certDir, SkipTLSVerify: !f.tlsVerify, Jobs: f.jobs, Advise: adviseFlag}
	// With no home directory there is no cache, which costs only time.
	if dir, err := f.chosenCacheDir(); err == nil && !f.noCache {
		options.CacheDir = dir
	}
	return options
}

// adviseFlag names the destination's flags for a push. Those for the source may be overridden there,
// and would loosen the checks on a registry that is not at fault.
func adviseFlag(obstacle layers.Obstacle, pushing bool) string {
	prefix := "--"
	if pushing {
		prefix = "--dest-"
	}
	switch obstacle {
	case layers.NeedsLogin:
		return "or pass " + prefix + "authfile"
	case layers.UntrustedCertificate:
		return "save its CA as DIR/ca.crt and pass " + prefix + "cert-dir DIR, or pass " + prefix + "tls-verify=false"
	}
	return "to allow it, pass " + prefix + "tls-verify=false"
}

// checkExists fails if a flag names a file or directory that is not there.
func checkExists(flag, name string) error {
	if _, err := os.Stat(name); name != "" && err != nil {
		return fileError(flag, name, textfile.Cause(err))
	}
	return nil
}

func checkCertDir(flag, name string) error {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return fmt.Errorf("--%s: %q is a file; give a directory that holds the CA as NAME.crt", flag, name)
	}
	return checkExists(flag, name)
}

// fileError says that the file given to a flag cannot be read.
func fileError(flag, name string, err error) error {
	return fmt.Errorf("--%s: cannot read %q: %w; check the path", flag, name, err)
}

package mirrors

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/uidready/uidready/layers/textfile"
)

const systemDir = "/etc/containers"

// Load reads registries.conf and registries.conf.d from where podman does.
func Load() (Config, error) {
	main := filepath.Join(systemDir, "registries.conf")
	dropIns := []string{main + ".d"}
	if home, err := os.UserHomeDir(); err == nil {
		own := filepath.Join(home, ".config", "containers", "registries.conf")
		if _, err := os.Stat(own); err == nil {
			main, dropIns = own, nil
		}
		dropIns = append(dropIns, own+".d")
	}
	chosen := cmp.Or(os.Getenv("CONTAINERS_REGISTRIES_CONF"), os.Getenv("REGISTRIES_CONFIG_PATH"))
	paths := []string{cmp.Or(chosen, main)}
	for _, dir := range dropIns {
		entries, _ := os.ReadDir(dir) // most machines have none
		for _, entry := range entries {
			if !entry.IsDir() && strings.HasSuffix(entry.Name(), ".conf") {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	config := Config{}
	for _, path := range paths {
		text, err := textfile.Read(path)
		if errors.Is(err, fs.ErrNotExist) && path != chosen {
			continue
		}
		if err != nil {
			return Config{}, fmt.Errorf("registries.conf: %w", err)
		}
		if err := config.add(path, string(text)); err != nil {
			return Config{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	return config, nil
}

// add reads one file, whose tables replace earlier ones of the same prefix.
func (c *Config) add(path, text string) error {
	var file struct {
		Registry          []table
		CredentialHelpers []string `toml:"credential-helpers"`
		// Registries is the format's first version.
		Registries struct{ Insecure, Block struct{ Registries []string } }
	}
	if _, err := toml.Decode(text, &file); err != nil {
		return err
	}
	if file.CredentialHelpers != nil {
		// That name stands for the auth files, which are read in any case.
		c.CredentialHelpers = slices.DeleteFunc(file.CredentialHelpers, func(name string) bool { return name == "containers-auth.json" })
	}
	if c.tables == nil {
		c.tables = map[string]table{}
	}
	old := file.Registries
	for _, host := range slices.Concat(old.Insecure.Registries, old.Block.Registries) {
		file.Registry = append(file.Registry, table{
			Location: host,
			Insecure: slices.Contains(old.Insecure.Registries, host),
			Blocked:  slices.Contains(old.Block.Registries, host),
		})
	}
	// Within a file, podman takes the first.
	for _, t := range slices.Backward(file.Registry) {
		if err := t.tidy(); err != nil {
			return err
		}
		t.file = path
		c.tables[t.Prefix] = t
	}
	return nil
}

func (t *table) tidy() error {
	t.Location = strings.TrimRight(t.Location, "/")
	t.Prefix = cmp.Or(strings.TrimRight(t.Prefix, "/"), t.Location)
	if t.Prefix == "" {
		return errors.New("a [[registry]] needs a prefix or a location")
	}
	locations := []string{t.Prefix, t.Location}
	for i, m := range t.Mirror {
		if t.Mirror[i].Location = strings.TrimRight(m.Location, "/"); t.Mirror[i].Location == "" {
			return fmt.Errorf("a mirror of %s has no location", t.Prefix)
		}
		if !slices.Contains([]string{"", "all", digestOnly, tagOnly}, m.PullFromMirror) {
			return fmt.Errorf("pull-from-mirror is %q, and must be all, digest-only or tag-only", m.PullFromMirror)
		}
		locations = append(locations, m.Location)
	}
	for _, location := range locations {
		if scheme, _, ok := strings.Cut(location, "://"); ok {
			return fmt.Errorf("a location begins with %s://; write HOST[/PATH], and insecure = true for plain HTTP", scheme)
		}
	}
	host, path, hasPath := strings.Cut(t.Prefix, "/")
	if t.Prefix = strings.ToLower(host); hasPath {
		t.Prefix += "/" + path
	}
	return nil
}

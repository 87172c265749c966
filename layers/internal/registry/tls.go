package registry

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/uidready/uidready/layers/textfile"
)

// tlsConfig reads the certificates in certDir or, if that is empty, in the host's certs.d directories.
func tlsConfig(host, certDir string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	for _, dir := range certDirs(host, certDir) {
		entries, err := os.ReadDir(dir)
		if err != nil && dir == certDir {
			return nil, fmt.Errorf("certificate directory: %w", err)
		}
		for _, entry := range entries {
			if err := addCertificate(config, filepath.Join(dir, entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	return config, nil
}

func certDirs(host, certDir string) []string {
	if certDir != "" {
		return []string{certDir}
	}
	dirs := []string{"/etc/containers/certs.d/" + host, "/etc/docker/certs.d/" + host}
	if home, err := os.UserHomeDir(); err == nil {
		return append([]string{filepath.Join(home, ".config", "containers", "certs.d", host)}, dirs...)
	}
	return dirs
}

func addCertificate(config *tls.Config, path string) error {
	switch extension := filepath.Ext(path); strings.ToLower(extension) {
	case ".crt":
		text, err := textfile.Read(path)
		if err != nil {
			return fmt.Errorf("CA certificate: %w", err)
		}
		if config.RootCAs == nil {
			if config.RootCAs, err = x509.SystemCertPool(); err != nil {
				config.RootCAs = x509.NewCertPool()
			}
		}
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("%s holds no certificate in PEM form", path)
		}
	case ".cert":
		pair, err := tls.LoadX509KeyPair(path, strings.TrimSuffix(path, extension)+".key")
		if err != nil {
			return fmt.Errorf("client certificate %s (a CA's name must end in .crt): %w", path, err)
		}
		config.Certificates = append(config.Certificates, pair)
	}
	return nil
}

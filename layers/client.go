package layers

import (
	"time"

	"github.com/uidready/uidready/layers/internal/registry"
)

// Options configure a Client. The zero value uses the user's logins and no cache.
type Options struct {
	// AuthFile is the only file to take logins from. If it is empty, podman's and Docker's are all tried,
	// $REGISTRY_AUTH_FILE first.
	AuthFile string
	// CertDir holds CA certificates (*.crt) and client certificates (*.cert, *.key), in place of certs.d.
	CertDir string
	// SkipTLSVerify accepts any certificate, and plain HTTP from any registry.
	SkipTLSVerify bool
	// CacheDir keeps layer indexes between runs. If it is empty, none are kept.
	CacheDir string
	// Jobs is the number of layers to read at once. Zero chooses it.
	Jobs int
	// Progress, unless nil, is told how far the reading of layers has come.
	Progress func(Progress)
	// Waiting, unless nil, is told that a registry is slow to begin a blob, as a pull-through proxy is,
	// and how long it will be waited for. Calls may overlap.
	Waiting func(host string, limit time.Duration)
	// Advise, unless nil, gives the next step to add to an error, such as the flag that sets one of these options.
	Advise func(obstacle Obstacle, pushing bool) string
}

// Obstacle is a failure to use a registry that one of the Options can lift.
type Obstacle = registry.Obstacle

// The obstacles.
const (
	NeedsLogin           = registry.NeedsLogin
	UntrustedCertificate = registry.UntrustedCertificate
	PlainHTTP            = registry.PlainHTTP
)

// Client opens and writes images. It is safe for concurrent use.
type Client struct {
	indexer  *indexer
	registry *registry.Client
}

// NewClient returns a client. It reads no file and asks no server until it is used.
func NewClient(options Options) *Client {
	return &Client{
		indexer: newIndexer(options.CacheDir, options.Jobs, options.Progress),
		registry: registry.NewClient(registry.Options{
			AuthFile: options.AuthFile, CertDir: options.CertDir, SkipTLSVerify: options.SkipTLSVerify,
			Advise: options.Advise, Waiting: options.Waiting,
		}),
	}
}

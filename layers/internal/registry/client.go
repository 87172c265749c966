// Package registry pulls and pushes with go-containerregistry, and gives it a transport for what it lacks.
//
// From the top, a request passes: resume.go or session.go, which try again; login.go, which tries each of the user's
// logins; and guard.go, which decides where a registry may send us, and ends stalls.
package registry

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/uidready/uidready/layers/internal/logins"
	"github.com/uidready/uidready/layers/internal/mirrors"
)

// Options configure a Client.
type Options struct {
	AuthFile, CertDir string
	SkipTLSVerify     bool
	// Advise and Waiting are those of layers.Options. Each may be nil.
	Advise  func(obstacle Obstacle, pushing bool) string
	Waiting func(host string, limit time.Duration)
	// Patience is defaultPatience if it is zero.
	Patience Patience
	// Dial, unless it is nil, replaces the network and its proxies.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client is safe for concurrent use. It shares connections and tokens between images.
type Client struct {
	options  Options
	keychain *logins.Keychain
	config   func() (mirrors.Config, error)

	mu       sync.Mutex
	hosts    map[hostKey]*host
	sessions map[sessionKey]*session
}

// NewClient reads no file and asks no server yet.
func NewClient(options Options) *Client {
	if options.Patience == (Patience{}) {
		options.Patience = defaultPatience
	}
	return &Client{
		options:  options,
		keychain: logins.New(options.AuthFile),
		config: sync.OnceValues(func() (mirrors.Config, error) {
			if options.AuthFile != "" {
				if err := logins.Check(options.AuthFile); err != nil {
					return mirrors.Config{}, err
				}
			}
			return mirrors.Load()
		}),
		hosts:    map[hostKey]*host{},
		sessions: map[sessionKey]*session{},
	}
}

// Check fails if the auth file that was named, or registries.conf, cannot be read.
func (c *Client) Check() error {
	_, err := c.config()
	return err
}

package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/uidready/uidready/layers/internal/local"
	"github.com/uidready/uidready/layers/internal/reference"
)

// SaveDocker copies an image out of the Docker daemon into a temporary archive.
func SaveDocker(ctx context.Context, name string) (files local.Files, err error) {
	// For a name without a tag Docker would save every tag.
	if tagged, err := reference.Tagged(name); err == nil && !isImageID(name) {
		name = tagged
	}
	err = pipe(ctx, func(ctx context.Context, w io.Writer) error {
		if !hasDockerCLI() {
			return callDaemon(ctx, http.MethodGet, "/images/get?names="+url.QueryEscape(name), nil, func(r io.Reader) error {
				_, err := io.Copy(w, r)
				return err
			})
		}
		return run(ctx, nil, w, "docker", "save", "--", name)
	}, func(ctx context.Context, r io.Reader) (err error) {
		files, err = local.SpoolArchive(ctx, r)
		return err
	})
	if err != nil && files != nil {
		files.Close()
	}
	return files, err
}

func isImageID(name string) bool {
	const shortID = 12
	name = strings.TrimPrefix(name, "sha256:")
	return len(name) >= shortID && strings.Trim(name, "0123456789abcdef") == ""
}

// LoadDocker gives the daemon the archive that write produces.
func LoadDocker(ctx context.Context, write func(context.Context, io.Writer) error) error {
	return pipe(ctx, write, func(ctx context.Context, r io.Reader) error {
		if !hasDockerCLI() {
			return callDaemon(ctx, http.MethodPost, "/images/load?quiet=1", r, loadResult)
		}
		return run(ctx, r, nil, "docker", "load", "--quiet")
	})
}

// hasDockerCLI chooses the program, which knows contexts, ssh and TLS. A CI job often has only the socket.
func hasDockerCLI() bool {
	_, err := exec.LookPath("docker")
	return err == nil
}

func callDaemon(ctx context.Context, method, path string, body io.Reader, read func(io.Reader) error) error {
	host := cmp.Or(os.Getenv("DOCKER_HOST"), "unix:///var/run/docker.sock")
	socket, ok := strings.CutPrefix(host, "unix://")
	if !ok {
		return errors.New("docker is not on PATH, and without it DOCKER_HOST must be a unix:// socket")
	}
	// The body is wrapped so that net/http does not close the pipe, and so hide the daemon's answer.
	if body != nil {
		body = io.NopCloser(body)
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://docker"+path, body)
	if err != nil {
		return err
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("cannot reach the Docker daemon, and docker is not on PATH: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		var failure struct{ Message string }
		_ = json.NewDecoder(resp.Body).Decode(&failure) // the status stands in for a missing message
		return fmt.Errorf("docker: %s", cmp.Or(failure.Message, resp.Status))
	}
	return read(resp.Body)
}

// loadResult reads the daemon's stream of messages, in which a failure comes after the status 200.
func loadResult(r io.Reader) error {
	for decoder := json.NewDecoder(r); ; {
		var message struct{ ErrorDetail struct{ Message string } }
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("docker: %w", err)
		case message.ErrorDetail.Message != "":
			return fmt.Errorf("docker: %s", message.ErrorDetail.Message)
		}
	}
}

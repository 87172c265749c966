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
)

// needsSocket is for a CI job, which often has Docker's socket and not its client.
func (c Client) needsSocket() bool {
	_, err := exec.LookPath(cmp.Or(c.Program, c.Name))
	return c.Name == Docker && err != nil
}

func saveBySocket(ctx context.Context, image string, read func(context.Context, io.Reader) error) error {
	return callDaemon(ctx, http.MethodGet, "/images/get?names="+url.QueryEscape(image), nil, func(r io.Reader) error { return read(ctx, r) })
}

func loadBySocket(ctx context.Context, archive io.Reader) error {
	return callDaemon(ctx, http.MethodPost, "/images/load?quiet=1", archive, loadResult)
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

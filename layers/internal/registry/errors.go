package registry

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// Obstacle is a failure that the user can lift with an option.
type Obstacle int

// The obstacles.
const (
	NeedsLogin Obstacle = iota
	UntrustedCertificate
	PlainHTTP
)

type obstacleError struct {
	error
	obstacle Obstacle
}

// explainedError is ready for the user. The source of a push may fail so, and then needs no advice on the destination.
type explainedError struct{ error }

func (e explainedError) Unwrap() error { return e.error }

// explain readies a failure for the user.
func (c *Client) explain(err error, pushing bool) error {
	if done, ok := errors.AsType[explainedError](err); ok {
		return done
	}
	if err = withoutURL(err); err == nil {
		return nil
	}
	if met, ok := errors.AsType[obstacleError](err); ok && c.options.Advise != nil {
		err = fmt.Errorf("%w; %s", err, c.options.Advise(met.obstacle, pushing))
	}
	return explainedError{err}
}

// withoutURL leaves out what net/http adds, as a URL may be a signed one.
func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// statusError is an answer other than the one hoped for. The library's own would show a proxy's whole page.
type statusError struct {
	host       string
	status     int
	message    string
	retryAfter time.Duration
}

// refusal reads and closes an answer.
func refusal(resp *http.Response) *statusError {
	defer resp.Body.Close()
	e := &statusError{host: resp.Request.URL.Host, status: resp.StatusCode, retryAfter: retryAfter(resp.Header.Get("Retry-After"))}
	if said, ok := errors.AsType[*transport.Error](transport.CheckError(resp)); ok && len(said.Errors) > 0 {
		e.message = fmt.Sprintf(" (%.200s)", said.Errors[0].Message)
	}
	return e
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.host, e.status, http.StatusText(e.status))) + e.message
}

func hasStatus(err error, statuses ...int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, status.status)
}

// notFound says what a 404 means here.
func notFound(err error, meaning string) error {
	if hasStatus(err, http.StatusNotFound) {
		return fmt.Errorf("%s: %w", meaning, withoutURL(err))
	}
	return withoutURL(err)
}

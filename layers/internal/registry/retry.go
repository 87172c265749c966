package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Patience says how long to bear with a registry.
type Patience struct {
	// Attempts bounds the tries of one request. A stall counts as two.
	Attempts int
	// FirstWait doubles with each failure.
	FirstWait time.Duration
	// LongestWait bounds what Retry-After may ask for, in total for one request.
	LongestWait time.Duration
	// Stall is how long a server may stay silent.
	Stall time.Duration
	// FirstByte is how long it may, once, before a blob begins. A large blob adds to that.
	FirstByte time.Duration
}

// defaultPatience gives up on a failing server after about 8 seconds, and on a silent one after about 45.
var defaultPatience = Patience{Attempts: 6, FirstWait: 250 * time.Millisecond, LongestWait: 90 * time.Second, Stall: 15 * time.Second, FirstByte: 3 * time.Minute}

// permanent marks a failure that another try cannot cure.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

func (p Patience) retry(ctx context.Context, try func() error) error {
	b := backoff{Patience: p}
	for {
		err := try()
		if err == nil {
			return nil
		}
		if err := b.wait(ctx, err); err != nil {
			return err
		}
	}
}

// backoff counts the failures of one request.
type backoff struct {
	Patience
	tries, spent int
	waited       time.Duration
}

// wait sleeps until the next try is due. It returns the error to give up with, if there is to be none.
func (b *backoff) wait(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !mayPass(failure) {
		return failure
	}
	pause := b.FirstWait << b.tries
	pause += rand.N(pause/4 + 1) // parallel requests that failed together come back apart
	b.tries++
	b.spent++
	if _, stalled := errors.AsType[stallError](failure); stalled {
		b.spent++
	}
	if b.spent >= b.Attempts {
		return permanent{fmt.Errorf("%w (tried %d times)", failure, b.tries)}
	}
	if status, ok := errors.AsType[*statusError](failure); ok && status.retryAfter > 0 {
		deadline, limited := ctx.Deadline()
		if b.waited += status.retryAfter; b.waited > b.LongestWait || limited && status.retryAfter > time.Until(deadline) {
			return permanent{fmt.Errorf("%w, and asks to wait %s; try again later", failure, status.retryAfter.Round(time.Second))}
		}
		pause = max(pause, status.retryAfter)
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w, after: %w", ctx.Err(), failure)
	}
}

func mayPass(err error) bool {
	if _, ok := errors.AsType[permanent](err); ok {
		return false
	}
	if status, ok := errors.AsType[*statusError](err); ok {
		return isPassing(status.status)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" { // a TLS alert
		return false
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}

// isUnreachable tells that nothing is there. On first contact that is a wrong name or a closed network, not a hiccup.
func isUnreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

func isPassing(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented && status != http.StatusInsufficientStorage
}

// isRefused tells a lasting no from a failure to get an answer.
func isRefused(err error) bool {
	status, answered := errors.AsType[*statusError](err)
	met, blocked := errors.AsType[obstacleError](err)
	return answered && !isPassing(status.status) || blocked && met.obstacle == NeedsLogin
}

// retryAfter reads a number of seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), 365*24*time.Hour)
	}
	return 0
}

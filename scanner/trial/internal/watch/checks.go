package watch

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/agent"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
)

const (
	// checkLimit bounds one command or request.
	checkLimit = 20 * time.Second
	// retryLimit is how long a failing check is repeated once the container is idle.
	retryLimit   = 5 * time.Second
	replyLimit   = 64 << 10
	knockLimit   = 8
	redirectHops = 3
)

// Command is a check that runs in the container.
type Command struct {
	Kind CheckKind
	Name string
	Args []string
}

// check makes every check, and repeats those that are not yet as good as they should get.
func (w *watcher) check(ctx context.Context) error {
	var pending []func() Check
	for _, command := range w.Commands {
		pending = append(pending, func() Check { return w.execute(ctx, command, checkLimit) })
	}
	for _, request := range w.Requests {
		pending = append(pending, func() Check { return w.get(ctx, Probe, request) })
	}
	for _, socket := range w.activity.sockets {
		probed := slices.ContainsFunc(w.Requests, func(r report.Probe) bool { return r.Port == socket.Port })
		switch {
		case socket.Network != "tcp" || probed:
		case len(pending) >= len(w.Commands)+len(w.Requests)+knockLimit:
			w.record.miss("too many ports were open to try them all")
		default:
			pending = append(pending, func() Check { return w.get(ctx, Knock, report.Probe{Port: socket.Port, Scheme: "http", Path: "/"}) })
		}
	}
	for first := time.Now(); ; {
		pending = slices.DeleteFunc(pending, func(check func() Check) bool { return w.ended() || w.note(check()) })
		allowed := w.Patience - w.record.Took
		if w.record.Waited = time.Since(first); w.baseline != nil {
			allowed = 2 * w.baseline.Waited
		}
		if len(pending) == 0 || w.record.Waited >= max(allowed, 0)+retryLimit+w.record.Pause || w.overLimit() {
			return context.Cause(ctx)
		}
		round := time.Now()
		err := w.waitUntil(ctx, func() bool {
			return time.Since(round) >= busyWindow && w.activity.quiet() >= busyWindow || time.Since(round) >= retryLimit
		})
		if err != nil {
			return err
		}
	}
}

// note records a result and reports whether it is final.
func (w *watcher) note(check Check) bool {
	w.record.Checks = append(slices.DeleteFunc(w.record.Checks, func(c Check) bool { return c.Name == check.Name }), check)
	if w.baseline != nil {
		wanted, _ := w.baseline.Check(check.Name)
		return check.Grade >= wanted.Grade
	}
	return check.Grade == Passed || check.Grade == Unusable || check.Kind == Knock && !check.ServerError
}

func (w *watcher) execute(ctx context.Context, command Command, limit time.Duration) Check {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var output cappedBuffer
	if w.Traced {
		command.Args = agent.Traced(command.Args, nil)
	}
	code, err := w.container.Exec(ctx, command.Args, &output)
	check := Check{Kind: command.Kind, Name: command.Name, Grade: Failed, Result: fmt.Sprintf("exited %d", code)}
	switch {
	case err != nil || ctx.Err() != nil:
		check.Result = "did not finish"
	case code == 0:
		check.Grade, check.Result = Passed, "passed"
	case code == 126 || code == 127:
		check.Grade, check.Result = Unusable, "could not be executed"
	}
	w.log.Search(string(output))
	return check
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer []byte

func (b *cappedBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), replyLimit-len(*b))]...)
	return len(p), nil
}

// get makes a request and follows redirects within the server. A knock is content with a reply in any protocol.
func (w *watcher) get(ctx context.Context, kind CheckKind, request report.Probe) Check {
	check := Check{Kind: kind, Name: fmt.Sprintf("GET :%d%s", request.Port, request.Path), Grade: Failed, Result: "got no reply"}
	if request.Name != "" {
		check.Name, _, _ = strings.Cut(fmt.Sprintf("the %s on :%d%s", request.Name, request.Port, request.Path), "?")
	}
	if request.Scheme == "" {
		check.Kind = Connect
		if conn := w.dial(ctx, request.Port, nil); conn != nil {
			conn.Close()
			check.Grade, check.Result = Passed, "connected"
		}
		return check
	}
	target := request.Path
	for hop := 0; hop <= redirectHops && target != ""; hop++ {
		reply := w.exchange(ctx, request, target)
		w.log.Search(string(reply))
		response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(reply)), nil)
		if err != nil {
			if len(reply) > 0 && kind == Knock && hop == 0 {
				check.Grade, check.Result = Refused, "got a reply"
			}
			break
		}
		body, _ := io.ReadAll(response.Body) // the limit may cut it short
		_ = response.Body.Close()
		if check.Page = ""; gradeOf(response.StatusCode) == Passed {
			check.Page = fmt.Sprintf("%x", sha256.Sum256([]byte(logs.Shape(string(body)))))
		}
		check.HTTPPort, check.Grade, check.ServerError = request.Port, gradeOf(response.StatusCode), response.StatusCode >= 500
		check.Result, target = fmt.Sprintf("gave %d", response.StatusCode), redirect(response, request.Port, target)
	}
	return check
}

func gradeOf(status int) Grade {
	switch {
	case status >= 500:
		return Failed
	case status >= 400:
		return Refused
	}
	return Passed
}

// redirect returns the path to which a response points, if that is on the same server.
func redirect(response *http.Response, port int, from string) string {
	location := response.Header.Get("Location")
	base, err := url.Parse(fmt.Sprintf("http://localhost:%d%s", port, from))
	if err != nil || location == "" || response.StatusCode/100 != 3 {
		return ""
	}
	if next, err := base.Parse(location); err == nil && next.Scheme == base.Scheme && next.Host == base.Host {
		return next.RequestURI()
	}
	return ""
}

// dial connects to a port that the container listens on, or returns nil.
func (w *watcher) dial(ctx context.Context, port int, patient func() bool) *agent.Conn {
	if w.sample(ctx) != nil {
		return nil
	}
	for _, listener := range w.activity.sample.Listeners {
		if listener.Network == "tcp" && int(listener.Address.Port()) == port {
			conn, _ := w.session.Dial(listener.Address, patient) // a refusal is a result
			return conn
		}
	}
	return nil
}

// exchange sends one request and returns the start of whatever comes back.
func (w *watcher) exchange(ctx context.Context, request report.Probe, target string) []byte {
	var reply []byte
	sent := time.Now()
	plain := w.dial(ctx, request.Port, func() bool {
		// A server of another protocol may wait for more; one that compiles a page is at work.
		patience := 1500 * time.Millisecond
		if len(reply) > 0 && !bytes.HasPrefix(reply, []byte("HTTP/")) {
			patience = 0
		} else if slices.ContainsFunc(w.Requests, func(r report.Probe) bool { return r.Port == request.Port }) {
			patience = retryLimit
		}
		return w.sample(ctx) == nil && time.Since(sent) < checkLimit && min(time.Since(sent), w.activity.quiet()) < patience
	})
	if plain == nil {
		return nil
	}
	defer plain.Close()
	var conn io.ReadWriter = plain
	if request.Scheme == "https" {
		conn = plain.TLS()
	}
	header := http.Header{"Host": {fmt.Sprint("localhost:", request.Port)}, "User-Agent": {"uidready"}, "Accept": {"*/*"}, "Connection": {"close"}}
	for _, field := range request.Headers {
		header.Set(field[0], field[1])
	}
	var message bytes.Buffer
	_ = header.Write(&message) // a buffer takes all
	_, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\n%s\r\n", target, &message)
	for part := make([]byte, 4096); err == nil && len(reply) < replyLimit && time.Since(sent) < checkLimit; {
		var n int
		n, err = conn.Read(part)
		reply = append(reply, part[:n]...)
	}
	return reply
}

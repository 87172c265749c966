package agent

import (
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// replyLimit frees us from an agent that the container has stopped.
const replyLimit = 15 * time.Second

var (
	// ErrLost means that the agent no longer answers, as when its container has ended.
	ErrLost   = errors.New("lost contact with the container")
	errFailed = errors.New("the request failed in the container")
	errSilent = errors.New("the peer is silent")
)

// Session talks to one running agent. It is not safe for concurrent use.
type Session struct {
	pipe io.ReadWriteCloser
	lost bool
	self int
}

// Attach starts a session on the standard input and output of an agent. Closing the pipe must unblock its users.
func Attach(pipe io.ReadWriteCloser) (*Session, error) {
	s := &Session{pipe: pipe}
	pid, err := s.ask(wire.ProcessID, nil)
	if err != nil {
		s.Close()
		return nil, err
	}
	s.self, _ = strconv.Atoi(string(pid))
	return s, nil
}

// Close ends the agent.
func (s *Session) Close() { _ = s.pipe.Close() }

func (s *Session) ask(request byte, data []byte) ([]byte, error) {
	defer time.AfterFunc(replyLimit, s.Close).Stop()
	if s.lost = s.lost || wire.WriteFrame(s.pipe, request, data) != nil; s.lost {
		return nil, ErrLost
	}
	answer, reply, err := wire.ReadFrame(s.pipe)
	switch s.lost = err != nil; {
	case s.lost:
		return nil, ErrLost
	case answer == wire.Silent:
		return nil, errSilent
	case answer != wire.Done:
		return nil, errFailed
	}
	return reply, nil
}

// read returns a file's text or a directory's names, and "" if that fails: processes come and go while we look.
func (s *Session) read(request byte, path string) string {
	text, _ := s.ask(request, []byte(path))
	return string(text)
}

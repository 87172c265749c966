package agent

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// replyLimit frees us from an agent that the container has stopped.
	replyLimit = 15 * time.Second
	// fileLimit bounds what is read of a file or directory.
	fileLimit = 256 << 10
)

// ErrLost means that the agent no longer answers, as when its container has ended.
var ErrLost = errors.New("lost contact with the container")

// errno is the error number of a failed call. It is Linux's, whatever the host.
type errno int64

const (
	errInterrupted errno = 4
	errAgain       errno = 11
)

func (e errno) Error() string { return fmt.Sprintf("error %d in the container", int64(e)) }

// Session talks to one running agent. It is not safe for concurrent use.
type Session struct {
	pipe    io.ReadWriteCloser
	machine machine
	frame   [frameSize]byte
	lost    bool
	self    int
}

// Attach starts a session on the standard input and output of Program(arch). Closing the pipe must unblock its users.
func Attach(pipe io.ReadWriteCloser, arch string) (*Session, error) {
	s := &Session{pipe: pipe, machine: machines[arch]}
	pid, err := s.call(s.machine.getpid, nil)
	if err != nil {
		s.Close()
		return nil, err
	}
	s.self = int(pid)
	return s, nil
}

// Close ends the agent.
func (s *Session) Close() { _ = s.pipe.Close() }

// call makes one system call, with data placed at dataAddress.
func (s *Session) call(number uint64, data []byte, args ...uint64) (uint64, error) {
	clear(s.frame[:])
	for i, word := range append([]uint64{number}, args...) {
		binary.LittleEndian.PutUint64(s.frame[8*i:], word)
	}
	copy(s.frame[dataOffset:], data)
	if s.lost = s.lost || !s.exchange(); s.lost {
		return 0, ErrLost
	}
	result := binary.LittleEndian.Uint64(s.frame[:])
	if int64(result) < 0 {
		return 0, errno(-int64(result))
	}
	return result, nil
}

func (s *Session) exchange() bool {
	defer time.AfterFunc(replyLimit, s.Close).Stop()
	if _, err := s.pipe.Write(s.frame[:]); err != nil {
		return false
	}
	_, err := io.ReadFull(s.pipe, s.frame[:])
	return err == nil
}

// fetch makes a call that fills a buffer from a descriptor. The result is valid until the next call.
func (s *Session) fetch(number, fd uint64) ([]byte, error) {
	n, err := s.call(number, nil, fd, dataAddress, dataSize)
	return s.frame[dataOffset : dataOffset+min(n, dataSize)], err
}

func (s *Session) release(fd uint64) { _, _ = s.call(s.machine.close, nil, fd) }

// drain opens an absolute path and repeats a call on it until that yields nothing more.
func (s *Session) drain(number uint64, path string) ([]byte, error) {
	fd, err := s.call(s.machine.openat, []byte(path), 0, dataAddress)
	if err != nil {
		return nil, err
	}
	defer s.release(fd)
	var all []byte
	for len(all) < fileLimit {
		part, err := s.fetch(number, fd)
		if err != nil || len(part) == 0 {
			return all, err
		}
		all = append(all, part...)
	}
	return all, nil
}

// readFile returns a file's text, and "" for one that cannot be read: processes come and go while we look.
func (s *Session) readFile(path string) string {
	text, _ := s.drain(s.machine.read, path)
	return string(text)
}

func (s *Session) readDir(path string) []string {
	records, _ := s.drain(s.machine.getdents, path)
	return parseDirents(records)
}

func parseDirents(records []byte) []string {
	const lengthOffset, nameOffset = 16, 19
	var names []string
	for len(records) > nameOffset {
		length := int(binary.LittleEndian.Uint16(records[lengthOffset:]))
		if length <= nameOffset || length > len(records) {
			break
		}
		name, _, _ := bytes.Cut(records[nameOffset:length], []byte{0})
		names = append(names, string(name))
		records = records[length:]
	}
	return names
}

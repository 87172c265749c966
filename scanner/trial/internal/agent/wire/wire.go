// Package wire is what the agent in a container and uidready outside it say to each other.
// It imports little, so that the agent stays small.
package wire

import (
	"encoding/binary"
	"io"
	"strconv"
	"strings"
)

// Path is where the agent lies in a container.
const Path = "/.uidready-agent"

// The requests to an agent that serves, each with its data and that of the reply.
const (
	ProcessID byte = iota // nothing; its own PID
	ReadFile              // a path; the content
	ReadDir               // a path; the names, one a line
	Connect               // a port of two bytes, then an address of four or sixteen; nothing
	Send                  // bytes; nothing
	Receive               // nothing; bytes, of which none mean the end
	Close                 // nothing; nothing
)

// The answers.
const (
	Done byte = iota
	Refused
	// Silent answers Receive when the peer has said nothing for a moment.
	Silent
)

// MaxData bounds a frame.
const MaxData = 256 << 10

// WriteFrame sends a request or an answer.
func WriteFrame(w io.Writer, kind byte, data []byte) error {
	_, err := w.Write(append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(data))), data...))
	return err
}

// ReadFrame receives one.
func ReadFrame(r io.Reader) (kind byte, data []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > MaxData {
		return 0, nil, io.ErrShortBuffer
	}
	data = make([]byte, size)
	_, err = io.ReadFull(r, data)
	return head[0], data, err
}

// Action is what a system call asked for, or another event of a trace.
type Action string

// The actions.
const (
	Search  Action = "search"
	Read    Action = "read"
	Execute Action = "execute"
	Write   Action = "write"
	// WriteNew makes something that must not be there yet.
	WriteNew Action = "write-new"
	MakeDir  Action = "make-dir"
	// MakePrivateDir makes one that only its owner may enter.
	MakePrivateDir Action = "make-private-dir"
	Replace        Action = "replace"
	// Own changes a mode, a time or a group; GiveAway changes the owner.
	Own      Action = "own"
	GiveAway Action = "give-away"
	Listen   Action = "listen"
	// Switch changes the process's user or groups, and Administer is any other privilege.
	Switch     Action = "switch"
	Administer Action = "administer"

	// Started is the first event of a trace. Succeeded and Failed are the end of a process that was denied something.
	Started   Action = "started"
	Succeeded Action = "succeeded"
	Failed    Action = "failed"
	// Impossible and Overflowed say that a trace has none of the calls, or not all.
	Impossible Action = "impossible"
	Overflowed Action = "overflowed"
)

// Event is one line of a trace. All but a few are system calls that failed.
type Event struct {
	Action Action
	PID    int
	// Subject is an absolute path, a port, or nothing.
	Program, Call, Errno, Subject string
}

// marker starts an event. Events share the container's output, the one channel that every engine has.
const marker = "\x1euidready\t"

// Line spells an event.
func (e Event) Line() string {
	line := marker + strconv.Itoa(e.PID)
	for _, field := range []string{string(e.Action), e.Program, e.Call, e.Errno, e.Subject} {
		line += "\t" + strconv.Quote(field)
	}
	return line + "\n"
}

// Cut splits a line of a container's output into what a program wrote and an event, if there is one.
// The image can write one too, so it is no more than a claim.
func Cut(line string) (text string, event Event, found bool) {
	text, rest, _ := strings.Cut(line, marker)
	fields := strings.Split(strings.TrimRight(rest, "\r\n"), "\t")
	if len(fields) != 6 {
		return text, Event{}, false
	}
	pid, err := strconv.Atoi(fields[0])
	for i := 1; i < len(fields) && err == nil; i++ {
		fields[i], err = strconv.Unquote(fields[i])
	}
	return text, Event{Action(fields[1]), pid, fields[2], fields[3], fields[4], fields[5]}, err == nil
}

package agent

import (
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"os"
	"time"
)

// Linux's constants, the same on amd64 and arm64.
const (
	inet, inet6                 = 2, 10
	stream                      = 1
	socketLevel                 = 1
	receiveTimeout, sendTimeout = 20, 21
	noSignal                    = 0x4000
)

// Conn is a TCP connection inside the container's network.
type Conn struct {
	session *Session
	fd      uint64
	patient func() bool
}

// Dial connects to a listener; one on every address is reached through the loopback.
// While the peer is silent, Read asks patient a few times a second whether to go on. It may use the session.
func (s *Session) Dial(address netip.AddrPort, patient func() bool) (*Conn, error) {
	if !address.Addr().IsUnspecified() {
		return s.dial(address, patient)
	}
	// IPv4 first, which most IPv6 listeners take too: Docker gives the loopback no IPv6 address.
	conn, err := s.dial(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port()), patient)
	if err != nil && address.Addr().Is6() {
		return s.dial(netip.AddrPortFrom(netip.IPv6Loopback(), address.Port()), patient)
	}
	return conn, err
}

func (s *Session) dial(address netip.AddrPort, patient func() bool) (*Conn, error) {
	family, sockaddr := socketAddress(address)
	fd, err := s.call(s.machine.socket, nil, family, stream)
	if err != nil {
		return nil, err
	}
	err = errors.Join(s.setTimeout(fd, receiveTimeout, 250*time.Millisecond), s.setTimeout(fd, sendTimeout, 2*time.Second))
	if err == nil {
		_, err = s.call(s.machine.connect, sockaddr, fd, dataAddress, uint64(len(sockaddr)))
	}
	if err != nil {
		s.release(fd)
		return nil, err
	}
	return &Conn{session: s, fd: fd, patient: patient}, nil
}

func socketAddress(address netip.AddrPort) (family uint64, sockaddr []byte) {
	host := address.Addr()
	if host.Is4() {
		family, sockaddr = inet, make([]byte, 16)
		copy(sockaddr[4:], host.AsSlice())
	} else {
		family, sockaddr = inet6, make([]byte, 28)
		copy(sockaddr[8:], host.AsSlice())
	}
	binary.LittleEndian.PutUint16(sockaddr, uint16(family))
	binary.BigEndian.PutUint16(sockaddr[2:], address.Port())
	return family, sockaddr
}

func (s *Session) setTimeout(fd, option uint64, limit time.Duration) error {
	timeval := binary.LittleEndian.AppendUint64(nil, uint64(limit/time.Second))
	timeval = binary.LittleEndian.AppendUint64(timeval, uint64(limit%time.Second/time.Microsecond))
	_, err := s.call(s.machine.setsockopt, timeval, fd, socketLevel, option, dataAddress, uint64(len(timeval)))
	return err
}

// Read fails with os.ErrDeadlineExceeded once patience has run out.
func (c *Conn) Read(p []byte) (int, error) {
	for {
		size := uint64(min(len(p), dataSize))
		n, err := c.session.call(c.session.machine.read, nil, c.fd, dataAddress, size)
		switch {
		case errors.Is(err, errAgain), errors.Is(err, errInterrupted):
			if !c.patient() {
				return 0, os.ErrDeadlineExceeded
			}
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return copy(p, c.session.frame[dataOffset:dataOffset+min(n, size)]), nil
		}
	}
}

func (c *Conn) Write(p []byte) (int, error) {
	for sent := 0; sent < len(p); {
		part := p[sent:min(len(p), sent+dataSize)]
		n, err := c.session.call(c.session.machine.sendto, part, c.fd, dataAddress, uint64(len(part)), noSignal)
		if err != nil {
			return sent, err
		}
		if n != uint64(len(part)) {
			return sent, io.ErrShortWrite
		}
		sent += len(part)
	}
	return len(p), nil
}

// Close closes the connection.
func (c *Conn) Close() { c.session.release(c.fd) }

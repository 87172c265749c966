package agent

import (
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// Conn is a TCP connection inside the container's network. A session has one at a time.
type Conn struct {
	session *Session
	patient func() bool
	unread  []byte
}

// Dial connects to a listener; one on every address is reached through the loopback.
// While the peer is silent, Read asks patient a few times a second whether to go on. It may use the session.
func (s *Session) Dial(address netip.AddrPort, patient func() bool) (conn *Conn, err error) {
	hosts := []netip.Addr{address.Addr()}
	if address.Addr().IsUnspecified() {
		// IPv4 first, which most IPv6 listeners take too: Docker gives the loopback no IPv6 address.
		hosts = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	for _, host := range hosts {
		if _, err = s.ask(wire.Connect, append(binary.BigEndian.AppendUint16(nil, address.Port()), host.AsSlice()...)); err == nil {
			return &Conn{session: s, patient: patient}, nil
		}
	}
	return nil, err
}

// Read fails with os.ErrDeadlineExceeded once patience has run out.
func (c *Conn) Read(p []byte) (n int, err error) {
	for len(c.unread) == 0 {
		switch c.unread, err = c.session.ask(wire.Receive, nil); {
		case errors.Is(err, errSilent):
			if !c.patient() {
				return 0, os.ErrDeadlineExceeded
			}
		case err != nil:
			return 0, err
		case len(c.unread) == 0:
			return 0, io.EOF
		}
	}
	n = copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *Conn) Write(p []byte) (int, error) {
	if _, err := c.session.ask(wire.Send, p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close closes the connection.
func (c *Conn) Close() { _, _ = c.session.ask(wire.Close, nil) }

// TLS speaks TLS over the connection. Like the kubelet, it checks no certificate.
func (c *Conn) TLS() io.ReadWriter {
	return tls.Client(stream{ReadWriter: c}, &tls.Config{InsecureSkipVerify: true})
}

// stream is a net.Conn of which only Read and Write are used.
type stream struct {
	io.ReadWriter
	net.Conn
}

func (s stream) Read(p []byte) (int, error)  { return s.ReadWriter.Read(p) }
func (s stream) Write(p []byte) (int, error) { return s.ReadWriter.Write(p) }

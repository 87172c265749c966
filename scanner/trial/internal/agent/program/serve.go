//go:build linux && (amd64 || arm64)

package main

import (
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// serve answers requests until its input ends. It holds one connection at a time.
func serve() {
	socket := -1
	for {
		request, data, err := wire.ReadFrame(os.Stdin)
		if err != nil {
			return
		}
		var reply []byte
		switch request {
		case wire.ProcessID:
			reply = []byte(strconv.Itoa(os.Getpid()))
		case wire.ReadFile, wire.ReadDir:
			reply, err = read(string(data), request == wire.ReadDir)
		case wire.Connect:
			socket, err = connect(int(data[0])<<8|int(data[1]), data[2:])
		case wire.Send:
			err = unix.Send(socket, data, unix.MSG_NOSIGNAL)
		case wire.Receive:
			var n int
			reply = make([]byte, 16<<10)
			n, err = unix.Read(socket, reply)
			reply = reply[:max(n, 0)]
		case wire.Close:
			err = unix.Close(socket)
		}
		answer := wire.Done
		if err == unix.EAGAIN || err == unix.EINTR { //nolint:errorlint // system calls return bare numbers
			answer = wire.Silent
		} else if err != nil {
			answer = wire.Refused
		}
		if wire.WriteFrame(os.Stdout, answer, reply[:min(len(reply), wire.MaxData)]) != nil {
			return
		}
	}
}

func read(name string, isDir bool) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if isDir {
		names, err := file.Readdirnames(0)
		return []byte(strings.Join(names, "\n")), err
	}
	return io.ReadAll(io.LimitReader(file, wire.MaxData))
}

func connect(port int, host []byte) (socket int, err error) {
	family, address := unix.AF_INET, unix.Sockaddr(&unix.SockaddrInet4{Port: port, Addr: [4]byte(host)})
	if len(host) > 4 {
		family, address = unix.AF_INET6, &unix.SockaddrInet6{Port: port, Addr: [16]byte(host)}
	}
	if socket, err = unix.Socket(family, unix.SOCK_STREAM, 0); err != nil {
		return -1, err
	}
	_ = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Usec: 250_000})
	_ = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &unix.Timeval{Sec: 2})
	if err = unix.Connect(socket, address); err != nil {
		_ = unix.Close(socket)
		return -1, err
	}
	return socket, nil
}

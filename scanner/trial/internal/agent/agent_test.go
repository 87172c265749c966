package agent

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

type processPipe struct {
	io.Reader
	io.WriteCloser
}

// attachHere runs the agent on this machine, through an emulator if one is given.
func attachHere(t *testing.T, arch string, emulator ...string) *Session {
	program, err := Program(arch)
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("the agent does not run here")
	}
	file := filepath.Join(t.TempDir(), "agent")
	if err := os.WriteFile(file, program, 0o755); err != nil {
		t.Fatal(err)
	}
	args := append(emulator, file)
	cmd := exec.Command(args[0], args[1:]...)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	session, err := Attach(processPipe{output, input})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		session.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the agent ended with %v", err)
		}
		if _, err := session.Sample(); !errors.Is(err, ErrLost) {
			t.Errorf("a sample after the end gave %v", err)
		}
	})
	return session
}

func TestAgent(t *testing.T) { exercise(t, attachHere(t, runtime.GOARCH)) }

func exercise(t *testing.T, session *Session) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := netip.MustParseAddrPort(listener.Addr().String())
	message := slices.Repeat([]byte("0123456789"), 1000) // several frames
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	}()

	sample, err := session.Sample()
	if err != nil || !slices.Contains(sample.Listeners, Listener{Network: "tcp", Address: address}) {
		t.Fatalf("%v is not among %v: %v", address, sample.Listeners, err)
	}
	if !slices.ContainsFunc(sample.Processes, func(p Process) bool { return p.PID == os.Getpid() && p.Args[0] == os.Args[0] && p.Caught != 0 }) {
		t.Error("this process is not in the sample")
	}

	patient := true
	conn, err := session.Dial(address, func() bool { return patient })
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	echo := make([]byte, len(message))
	_, writeErr := conn.Write(message)
	if _, err := io.ReadFull(conn, echo); writeErr != nil || err != nil || !slices.Equal(echo, message) {
		t.Fatalf("the echo differs: %v, %v", writeErr, err)
	}
	patient = false
	if _, err := conn.Read(echo); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a silent peer gave %v", err)
	}
}

const (
	statLine = "7 (a) (b c) S 1 7 7 0 -1 4194560 100 0 0 0 1 2 3 4 20 0 1 0 5 6 7 8 9 10 11 0 0 0 0 0 16384 0\n"
	tcp6Line = " 0: 00000000000000000000000001000000:1F90 00000000000000000000000000000000:0000 0A 0:0\n"
	unixLine = "0000: 00000002 00000000 00010000 0001 01 5 /run/my app.sock\n"
)

func TestParsers(t *testing.T) {
	if got, _ := parseStat(statLine); got.PID != 7 || got.Name != "a) (b c" || got.State != 'S' || got.Ticks != 10 || got.Caught != 16384 {
		t.Errorf("stat gave %+v", got)
	}
	if got := parseInet("tcp", tcp6Line); len(got) != 1 || got[0].Address.String() != "[::1]:8080" {
		t.Errorf("tcp6 gave %v", got)
	}
	if got := parseUnix(unixLine); len(got) != 1 || got[0].Path != "/run/my app.sock" {
		t.Errorf("unix gave %v", got)
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{statLine, tcp6Line, unixLine} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseStat(text)
		parseUnix(text)
		for _, listener := range parseInet("tcp", text) {
			if !listener.Address.IsValid() {
				t.Errorf("got %v", listener)
			}
		}
	})
}

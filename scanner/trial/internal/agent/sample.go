package agent

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// Sample is the state of a container at one moment.
type Sample struct {
	Listeners []Listener
	Processes []Process
}

// Listener is a socket that waits for clients.
type Listener struct {
	// Network is tcp, udp or unix.
	Network string
	// Address is set for tcp and udp, and Path for unix.
	Address netip.AddrPort
	Path    string
}

// Process is one process of the container.
type Process struct {
	PID  int
	Name string
	Args []string
	// State is the kernel's letter: R running, S sleeping, D waiting for the disk, Z dead.
	State byte
	// Ticks is the processor time, in hundredths of a second, that it and its reaped children have used.
	Ticks uint64
	// Caught has bit N-1 set if the process handles signal N.
	Caught uint64
}

// Sample reads the container's /proc. The agent itself is left out, also where it traces.
func (s *Session) Sample() (Sample, error) {
	var sample Sample
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		sample.Listeners = append(sample.Listeners, parseInet(table[:3], s.read(wire.ReadFile, "/proc/net/"+table))...)
	}
	sample.Listeners = append(sample.Listeners, parseUnix(s.read(wire.ReadFile, "/proc/net/unix"))...)
	slices.SortFunc(sample.Listeners, func(a, b Listener) int {
		return cmp.Or(cmp.Compare(a.Network, b.Network), a.Address.Compare(b.Address), cmp.Compare(a.Path, b.Path))
	})
	sample.Listeners = slices.Compact(sample.Listeners)

	for name := range strings.FieldsSeq(s.read(wire.ReadDir, "/proc")) {
		if pid, err := strconv.Atoi(name); err != nil || pid == s.self {
			continue
		}
		if process, ok := parseStat(s.read(wire.ReadFile, "/proc/"+name+"/stat")); ok {
			process.Args = strings.FieldsFunc(s.read(wire.ReadFile, "/proc/"+name+"/cmdline"), func(r rune) bool { return r == 0 })
			if len(process.Args) == 0 || process.Args[0] != wire.Path {
				sample.Processes = append(sample.Processes, process)
			}
		}
	}
	if s.lost {
		return Sample{}, ErrLost
	}
	return sample, nil
}

func parseInet(network, table string) []Listener {
	waiting := map[string]string{"tcp": "0A", "udp": "07"}[network]
	var listeners []Listener
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[3] != waiting {
			continue
		}
		if address, ok := parseAddress(fields[1]); ok {
			listeners = append(listeners, Listener{Network: network, Address: address})
		}
	}
	return listeners
}

// parseAddress reads "0100007F:1F90", in which the address is made of little-endian words.
func parseAddress(text string) (netip.AddrPort, bool) {
	hostText, portText, _ := strings.Cut(text, ":")
	host, hostErr := hex.DecodeString(hostText)
	port, portErr := strconv.ParseUint(portText, 16, 16)
	for i := 0; i+4 <= len(host); i += 4 {
		binary.BigEndian.PutUint32(host[i:], binary.LittleEndian.Uint32(host[i:]))
	}
	address, ok := netip.AddrFromSlice(host)
	return netip.AddrPortFrom(address.Unmap(), uint16(port)), ok && hostErr == nil && portErr == nil
}

func parseUnix(table string) []Listener {
	const accepting = "00010000"
	var listeners []Listener
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) >= 8 && fields[3] == accepting && fields[7][0] == '/' {
			listeners = append(listeners, Listener{Network: "unix", Path: strings.Join(fields[7:], " ")})
		}
	}
	return listeners
}

// parseStat reads /proc/PID/stat, whose second field may itself hold spaces and parentheses.
func parseStat(text string) (Process, bool) {
	open, end := strings.Index(text, " ("), strings.LastIndex(text, ") ")
	if open < 0 || end < open+2 {
		return Process{}, false
	}
	// Positions are those of proc_pid_stat(5), less the three that count from 1 up to the state.
	const userTime, childSystemTime, caught = 14 - 3, 17 - 3, 34 - 3
	pid, err := strconv.Atoi(text[:open])
	fields := strings.Fields(text[end+2:])
	if err != nil || len(fields) <= caught {
		return Process{}, false
	}
	process := Process{PID: pid, Name: text[open+2 : end], State: fields[0][0]}
	for _, field := range fields[userTime : childSystemTime+1] {
		ticks, _ := strconv.ParseUint(field, 10, 64)
		process.Ticks += ticks
	}
	process.Caught, _ = strconv.ParseUint(fields[caught], 10, 64)
	return process, true
}

// Command fleet measures a scan of many images from a real docker-registry on loopback,
// and checks the summary against what it built. It needs Linux:
//
//	make build && go run ./testimages/fleet
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const shards = 4

func main() {
	tool := flag.String("uidready", "bin/uidready", "the binary to measure")
	images := flag.Int("images", 1000, "the size of the fleet")
	flag.Parse()
	if err := run(*tool, *images); err != nil {
		log.Fatal(err)
	}
}

func run(tool string, images int) error {
	dir, err := os.MkdirTemp("", "uidready-fleet-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	host, stop, err := startRegistry(dir)
	if err != nil {
		return err
	}
	defer stop()
	want, err := pushFleet(host, images)
	if err != nil {
		return err
	}

	scan := func(cache string, more ...string) []string {
		return append([]string{"scan", "--catalog", host + "/fleet", "--cache-dir", filepath.Join(dir, cache)}, more...)
	}
	fmt.Printf("%-16s %9s %9s %12s\n", "", "time", "CPU time", "peak memory")
	for _, label := range []string{"cold", "warm"} {
		if err := measure(label, tool, scan("cache"), want); err != nil {
			return err
		}
	}
	merge := []string{"report"}
	for i := range shards {
		shard, file := fmt.Sprintf("%d/%d", i, shards), filepath.Join(dir, fmt.Sprintf("shard-%d.json", i))
		if err := measure("cold, shard "+shard, tool, scan(fmt.Sprint("cache-", i), "--shard", shard, "-o", file), nil); err != nil {
			return err
		}
		merge = append(merge, file)
	}
	return measure("merge", tool, merge, want)
}

func startRegistry(dir string) (host string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	host = listener.Addr().String()
	config := filepath.Join(dir, "registry.yml")
	settings := fmt.Sprintf("version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n",
		filepath.Join(dir, "registry"), host)
	registry := exec.Command("docker-registry", "serve", config)
	if err := errors.Join(listener.Close(), os.WriteFile(config, []byte(settings), 0o600)); err != nil {
		return "", nil, err
	}
	if err := registry.Start(); err != nil {
		return "", nil, fmt.Errorf("%w; install Debian's docker-registry", err)
	}
	stop = func() { _, _ = registry.Process.Kill(), registry.Wait() }
	for range 300 {
		if conn, err := net.Dial("tcp", host); err == nil {
			return host, stop, conn.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	return "", nil, errors.New("docker-registry did not start")
}

// measure runs the tool, prints its cost, and compares the counts of its summary with want, if there is one.
func measure(label, tool string, args []string, want map[string]int) error {
	var out bytes.Buffer
	cmd := exec.Command(tool, append(args, "--format", "json", "--fail-on", "never", "--config", "")...)
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	peak, err := peakMemory(cmd)
	if err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Printf("%-16s %7.1f s %7.1f s %9d MB\n", label, time.Since(start).Seconds(), cpu.Seconds(), peak/1e6)

	var result struct{ Summary map[string]json.RawMessage }
	if err := json.Unmarshal(out.Bytes(), &result); err != nil {
		return err
	}
	got := map[string]int{}
	for field := range want {
		var count int
		if err := json.Unmarshal(result.Summary[field], &count); err != nil {
			return err
		}
		got[field] = count
	}
	if !maps.Equal(got, want) {
		return fmt.Errorf("%s: the summary has %v, but the fleet has %v", label, got, want)
	}
	return nil
}

// peakMemory waits for cmd and returns its high-water mark in bytes. It is read from /proc
// while cmd runs, since the figure that wait reports starts from the parent's.
func peakMemory(cmd *exec.Cmd) (peak int64, err error) {
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // It is gone once cmd ends.
		_, field, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes int64
		if _, err := fmt.Sscan(field, &kibibytes); err == nil {
			peak = kibibytes * 1024
		}
		select {
		case err := <-done:
			return peak, err
		case <-time.After(5 * time.Millisecond):
		}
	}
}

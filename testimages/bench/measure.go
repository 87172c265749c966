package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is what a run took. peakMB counts millions of bytes.
type cost struct{ seconds, cpuSeconds, peakMB float64 }

// contestant is one thing to time. Each run gets an empty directory.
type contestant struct {
	name string
	run  func(dir string) (cost, error)
}

// race runs the contestants in turns, so that a slow spell of the machine hits them alike, and records their medians.
func (b *bench) race(contestants ...contestant) ([]cost, error) {
	runs := make([][]cost, len(contestants))
	for range b.runs {
		for i, c := range contestants {
			dir, err := os.MkdirTemp(b.scratch, "run")
			if err != nil {
				return nil, err
			}
			took, err := c.run(dir)
			if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], took)
		}
	}
	medians := make([]cost, len(contestants))
	for i, c := range contestants {
		medians[i] = cost{
			seconds:    median(runs[i], func(c cost) float64 { return c.seconds }),
			cpuSeconds: median(runs[i], func(c cost) float64 { return c.cpuSeconds }),
			peakMB:     median(runs[i], func(c cost) float64 { return c.peakMB }),
		}
		b.results.measured(c.name, medians[i])
	}
	return medians, nil
}

func median(runs []cost, of func(cost) float64) float64 {
	sorted := slices.SortedFunc(slices.Values(runs), func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
	return of(sorted[len(sorted)/2])
}

// measure runs a program with dir as its home, and so with no logins or settings. It fails unless the program exits 0.
// GNU time reports the memory, because a child of this process would start from this process's own peak.
func (b *bench) measure(dir string, command ...string) (cost, error) {
	peakFile, err := os.CreateTemp(dir, "peak")
	if err != nil {
		return cost{}, err
	}
	defer peakFile.Close()
	var stderr strings.Builder
	cmd := exec.CommandContext(b.ctx, "time", append([]string{"-f", "%M", "-o", peakFile.Name()}, command...)...)
	cmd.Stderr = &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir,
		// No daemon is asked, and a request for any host but loopback ends at our registry, which refuses it.
		"DOCKER_HOST=unix://" + filepath.Join(dir, "no-daemon"),
		"HTTP_PROXY=http://" + b.registry.host, "HTTPS_PROXY=http://" + b.registry.host,
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%.200s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	took := cost{seconds: time.Since(start).Seconds(), cpuSeconds: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}
	peak, err := os.ReadFile(peakFile.Name())
	if err != nil {
		return cost{}, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	took.peakMB = kibibytes * 1024 / 1e6
	return took, err
}

// uidready runs the tool. Findings are no failure here, but an unreadable image is.
func (b *bench) uidready(dir, cacheDir string, args ...string) (cost, error) {
	return b.measure(dir, slices.Concat([]string{b.tool}, args, []string{"--cache-dir", cacheDir, "--fail-on", "never"})...)
}

func (b *bench) coldScan(name string, args ...string) contestant {
	return contestant{name, func(dir string) (cost, error) {
		return b.uidready(dir, filepath.Join(dir, "cache"), append([]string{"scan"}, args...)...)
	}}
}

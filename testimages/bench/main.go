// Command bench measures bin/uidready beside igzip, Trivy and dockle, against docker-registry on loopback,
// and says which speed targets are met. It uses no network. docs/speed.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
)

// bench holds what the parts share.
type bench struct {
	ctx      context.Context
	tool     string
	image    string
	runs     int
	scratch  string
	registry *registry
	results  results
}

var parts = []struct {
	name string
	run  func(*bench) error
}{
	{"scan", (*bench).bigImage},
	{"fleet", (*bench).fleet},
	{"entries", (*bench).manyEntries},
	{"fix", (*bench).warmFix},
	{"verify", (*bench).verify},
}

func main() {
	var b bench
	flag.StringVar(&b.tool, "tool", "bin/uidready", "the program to measure")
	flag.StringVar(&b.image, "image", "", "the big image, as oci:DIR:TAG; with oci:DIR, all the layout's layers over 10 MB are stacked")
	flag.IntVar(&b.runs, "runs", 3, "runs of each measurement, of which the median counts")
	only := flag.String("only", "scan,fleet,entries,fix,verify", "the parts to run")
	flag.Parse()
	if err := b.run(strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if !b.results.print(os.Stdout) {
		os.Exit(1)
	}
}

func (b *bench) run(only []string) (err error) {
	if b.runs < 1 || flag.NArg() > 0 {
		return errors.New("bad usage; see -help")
	}
	if err := need(b.tool, "docker-registry", "time"); err != nil {
		return err
	}
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.scratch, err = os.MkdirTemp("", "uidready-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.registry, err = startRegistry(b.ctx, b.scratch); err != nil {
		return err
	}
	defer b.registry.stop()
	for _, part := range parts {
		if slices.Contains(only, part.name) {
			fmt.Fprintln(os.Stderr, "measuring:", part.name)
			if err := part.run(b); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	if len(b.results.targets) == 0 {
		return fmt.Errorf("-only %s names no part", strings.Join(only, ","))
	}
	return nil
}

func need(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w; docs/speed.md lists what the benchmark needs", err)
		}
	}
	return nil
}

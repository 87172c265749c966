package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/layers"
)

const redrawEvery = 100 * time.Millisecond

// progress keeps one line on a terminal up to date. Anywhere else it tells only of long waits.
type progress struct {
	mu          sync.Mutex
	terminal    *os.File
	log         io.Writer
	done, total int
	activity    string
	drawn       time.Time
}

func newProgress(stderr io.Writer) *progress {
	if !isTerminal(stderr) {
		return &progress{log: stderr}
	}
	return &progress{terminal: stderr.(*os.File)}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// say shows what the command is doing now.
func (p *progress) say(activity string) {
	p.update(func() { p.activity, p.drawn = activity, time.Time{} })
}

func (p *progress) images(done, total int) {
	p.update(func() { p.done, p.total = done, total })
}

func (p *progress) layers(read layers.Progress) {
	p.update(func() {
		p.activity = fmt.Sprintf("Reading %s of %s  %s", render.Size(read.Done), render.Size(read.Total), read.Reference)
	})
}

func (p *progress) waiting(host string, limit time.Duration) {
	line := fmt.Sprintf("Waiting up to %s for %s, which may still be fetching a layer", limit, render.Printable(host))
	p.say(line)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.log != nil {
		fmt.Fprintln(p.log, line)
	}
}

func (p *progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal == nil {
		return
	}
	change()
	if time.Since(p.drawn) < redrawEvery {
		return
	}
	p.drawn = time.Now()
	line := render.Printable(p.activity)
	if line == "" {
		line = "Working…"
	}
	if p.total > 1 {
		line = fmt.Sprintf("%d/%d images  %s", p.done, p.total, line)
	}
	width, _, err := term.GetSize(int(p.terminal.Fd()))
	if err != nil || width < 2 {
		width = 80
	}
	fmt.Fprint(p.terminal, "\r", ansi.Truncate(line, width-1, "…"), ansi.EraseLineRight)
}

// stop clears the line for good.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil {
		clearProgressLine(p.terminal)
		p.terminal = nil
	}
}

func clearProgressLine(stderr io.Writer) {
	if isTerminal(stderr) {
		fmt.Fprint(stderr, "\r", ansi.EraseLineRight)
	}
}

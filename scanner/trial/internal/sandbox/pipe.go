package sandbox

import (
	"context"
	"io"
	"os/exec"
	"sync"
	"time"
)

// pipe is the standard input and output of a client.
type pipe struct {
	io.Reader
	io.Writer
	close func() error
}

func newPipe(cmd *exec.Cmd, input io.WriteCloser, output io.Reader, kill context.CancelFunc) *pipe {
	return &pipe{Reader: output, Writer: input, close: sync.OnceValue(func() error {
		defer kill()
		defer time.AfterFunc(2*time.Second, kill).Stop()
		_ = input.Close()
		return cmd.Wait()
	})}
}

// Close ends the input and waits for the client, which is killed if it lingers.
func (p *pipe) Close() error { return p.close() }

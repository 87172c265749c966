package cli

import (
	"context"
	"io"
	"sync"
)

// lazyPipe leaves standard input alone until a command reads it.
type lazyPipe struct {
	pipe  *io.PipeReader
	start func()
}

// interruptible returns stdin as a reader that Ctrl-C frees, even while it waits for a terminal.
func interruptible(ctx context.Context, stdin io.Reader) io.Reader {
	reader, writer := io.Pipe()
	return lazyPipe{pipe: reader, start: sync.OnceFunc(func() {
		context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
		go func() {
			_, err := io.Copy(writer, stdin)
			writer.CloseWithError(err)
		}()
	})}
}

func (p lazyPipe) Read(buffer []byte) (int, error) {
	p.start()
	return p.pipe.Read(buffer)
}

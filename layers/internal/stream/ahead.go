package stream

import (
	"io"
	"sync"
)

const (
	chunkSize   = 256 << 10
	chunksAhead = 4
)

var chunks = sync.Pool{New: func() any { return new(chunk) }}

type chunk struct {
	data       [chunkSize]byte
	start, end int
}

// aheadReader reads its source in a goroutine, so that the network and the hash work beside the decompressor.
type aheadReader struct {
	filled  chan *chunk
	current *chunk
	// err is what ended the source. It is set before filled is closed.
	err   error
	done  chan struct{}
	abort func()
}

func readAhead(source io.Reader, abort func()) *aheadReader {
	r := &aheadReader{filled: make(chan *chunk, chunksAhead), done: make(chan struct{}), abort: abort}
	go func() {
		defer close(r.filled)
		for r.err == nil {
			c := chunks.Get().(*chunk)
			// Unlike io.ReadFull, this keeps a clean end apart from a source's own ErrUnexpectedEOF.
			for c.start, c.end = 0, 0; c.end < chunkSize && r.err == nil; {
				var n int
				n, r.err = source.Read(c.data[c.end:])
				c.end += n
			}
			r.filled <- c
			select {
			case <-r.done:
				return
			default:
			}
		}
	}()
	return r
}

func (r *aheadReader) Read(p []byte) (int, error) {
	for r.current == nil || r.current.start == r.current.end {
		if r.current != nil {
			chunks.Put(r.current)
		}
		if r.current = <-r.filled; r.current == nil {
			return 0, r.err
		}
	}
	n := copy(p, r.current.data[r.current.start:r.current.end])
	r.current.start += n
	return n, nil
}

// stop returns once the source is no longer in use.
func (r *aheadReader) stop() {
	close(r.done)
	if r.abort != nil {
		r.abort()
	}
	for c := range r.filled {
		chunks.Put(c)
	}
}

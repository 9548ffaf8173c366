package cl

import (
	"bytes"
	"crypto/rand"
	"io"
)

// An output collects what the driver writes to its standard output, which is where a kernel's
// printf goes.
type output struct {
	pipe   io.Writer
	flush  func() // empties the C library's buffers into the pipe
	mark   []byte // written to the pipe to learn when all before it has arrived
	chunks chan printed
}

type printed struct {
	text string
	cut  bool
}

func newOutput(r io.Reader, w io.Writer, flush func()) *output {
	o := &output{pipe: w, flush: flush, mark: []byte(rand.Text()), chunks: make(chan printed)}
	go o.collect(r)
	return o
}

// take returns what was printed since the last call, and whether there was more than MaxOutput.
func (o *output) take() (text string, cut bool) {
	o.flush()
	if _, err := o.pipe.Write(o.mark); err != nil {
		return "", true
	}
	p := <-o.chunks
	return p.text, p.cut
}

func (o *output) collect(r io.Reader) {
	defer close(o.chunks)
	var kept bytes.Buffer
	cut := false
	keep := func(b []byte) {
		n := min(len(b), MaxOutput-kept.Len())
		kept.Write(b[:n])
		cut = cut || n < len(b)
	}
	window := make([]byte, 64<<10)
	held := 0 // bytes at the window's start that may begin a mark
	for {
		n, err := r.Read(window[held:])
		if err != nil {
			return
		}
		rest := window[:held+n]
		if before, after, found := bytes.Cut(rest, o.mark); found {
			keep(before)
			o.chunks <- printed{kept.String(), cut}
			kept, cut, rest = bytes.Buffer{}, false, after
		}
		safe := max(0, len(rest)-len(o.mark))
		keep(rest[:safe])
		held = copy(window, rest[safe:])
	}
}

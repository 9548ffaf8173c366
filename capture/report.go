package capture

import (
	"io"
	"unsafe"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/history"
)

// reportHead is the layer's struct report, and the sizes that follow it.
type reportHead struct {
	size, slot, before, asks word
	id                       word // the same before and after one call
	threadID, number         word // number is that of a launch
	result, status, event    word
	copyStatus               word
	grant                    word // that a launch uses, from 1; or 0
	args                     [maxArgs]word
	stack                    [stackDepth]word
	sizes                    [maxArgs]word
}

// A report tells of one of the program's calls, before or after it is made.
type report struct {
	reportHead
	call
	pointees [maxArgs][]byte
	site     history.Site
	thread   *thread // nil unless it asks
}

// next makes r the next report, and reports whether there was one. Only the pointees of the last may still be in use.
func (r *report) next(from *ring) bool {
	if _, err := io.ReadFull(from, unsafe.Slice((*byte)(unsafe.Pointer(&r.reportHead)), unsafe.Sizeof(r.reportHead))); err != nil {
		return false
	}
	data := make([]byte, r.size)
	if _, err := io.ReadFull(from, data); err != nil {
		return false
	}
	for i, size := range r.sizes {
		r.pointees[i], data = data[:size:size], data[size:]
	}
	r.call, r.thread = calls[r.slot], nil
	if r.asks != 0 {
		r.thread = from.asker()
	}
	return true
}

func (r *report) code() cl.Code { return cl.Code(r.status) }

// triple returns the words behind an argument, and zeros for those that it lacks.
func (r *report) triple(arg int) (words [3]word) {
	copy(bytesOf(words[:]...), r.pointees[arg])
	return words
}

// waits returns the call's list of events.
func (r *report) waits() []word {
	if i := r.index("L"); i >= 0 {
		return wordsOf(r.pointees[i])
	}
	return nil
}

// blocks reports whether the call returns only when its command is complete.
func (r *report) blocks() bool {
	i := r.index("xb")
	return i >= 0 && r.args[i] != 0
}

// command starts the history's entry for the call.
func (r *report) command(kind history.Kind) *history.Command {
	return &history.Command{Kind: kind, Call: r.name, Site: r.site, Failed: r.status != 0}
}

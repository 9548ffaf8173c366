package capture

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
	"unsafe"
)

const ringSize = 1 << 20

// sharedRing is the layer's struct ring. The counts are of all the bytes so far.
type sharedRing struct {
	written atomic.Uint64
	_       [7]word
	read    atomic.Uint64
	data    [ringSize]byte
}

// A ring brings a process's reports. Writing one costs the program no system call, and it outlasts a crash.
// Only a thread that asks wakes cldbg, with a byte on the socket.
type ring struct {
	*sharedRing
	segment []byte
	thread  *thread
	read    word
	end     word // of what is known to be written
	woken   bool // the byte of the next report that asks has come
	gone    bool
}

var errNoRing = errors.New("cannot share memory with the program; it must run in the same IPC namespace")

func newRing(t *thread) (*ring, error) {
	id, data, err := newSegment(int(unsafe.Sizeof(sharedRing{})))
	if err != nil {
		return nil, errors.Join(errNoRing, err)
	}
	t.write(bytesOf(word(id)))
	address := receive[word](t)
	if address == 0 && t.err == nil {
		detach(data)
		return nil, errNoRing
	}
	return &ring{sharedRing: (*sharedRing)(unsafe.Pointer(&data[0])), segment: data, thread: t}, nil
}

func (r *ring) close() { detach(r.segment) }

// Read implements io.Reader. It ends once the process has gone.
func (r *ring) Read(p []byte) (int, error) {
	for wait := time.Millisecond; r.read == r.end; wait = min(2*wait, 8*time.Millisecond) {
		if r.gone {
			return 0, io.EOF
		}
		r.sharedRing.read.Store(r.read)
		if r.written.Load() == r.read {
			r.listen(time.Now().Add(wait))
		}
		r.end = r.written.Load()
	}
	at := r.read % ringSize
	n := copy(p, r.data[at:min(at+r.end-r.read, ringSize)])
	r.read += word(n)
	return n, nil
}

func (r *ring) listen(deadline time.Time) {
	t := r.thread
	_ = t.conn.SetReadDeadline(deadline) // reading fails too if this does
	_, err := t.in.ReadByte()
	_ = t.conn.SetReadDeadline(time.Time{})
	r.woken = err == nil
	if !r.woken && !errors.Is(err, os.ErrDeadlineExceeded) {
		r.gone, t.err = true, err
	}
}

// asker returns the thread whose report asks, once it listens.
func (r *ring) asker() *thread {
	if !r.woken {
		r.listen(time.Time{})
	}
	r.woken = false
	return r.thread
}

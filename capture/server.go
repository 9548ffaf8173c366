package capture

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cldbg/cldbg/history"
)

// A server follows the program's processes.
type server struct {
	Config
	ctx           context.Context
	cancel        context.CancelCauseFunc
	folder, layer string
	pipeline      *pipeline
	ids           counters
	threaded      atomic.Bool   // some process gives commands from several threads
	launches      atomic.Uint64 // that have been reported

	callbacks sync.Mutex // held around Compile and Want
	failure   error      // the first of Take
}

// counters number things over all processes.
type counters struct{ processes, allocations, queues, lanes counter }

type counter struct{ last atomic.Int64 }

func (c *counter) next() int { return int(c.last.Add(1)) }

// serve answers until stop is called. A child that outlives the program goes on without cldbg.
func (s *server) serve(listener net.Listener) (stop func()) {
	const grace = 200 * time.Millisecond
	stopped, abandon := context.WithCancel(context.Background())
	var processes, handing sync.WaitGroup
	handing.Go(s.pipeline.run)
	processes.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			processes.Go(func() {
				defer func() { _ = conn.Close() }()
				// What has been sent can still be read after this.
				hangUp := func() { _ = conn.(*net.UnixConn).CloseRead() }
				defer context.AfterFunc(stopped, func() { time.AfterFunc(grace, hangUp) })()
				s.follow(conn)
			})
		}
	})
	return func() {
		_ = listener.Close()
		abandon()
		processes.Wait()
		s.pipeline.close()
		handing.Wait()
	}
}

func (s *server) wants(l *history.Launch) bool {
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	return s.Want(l)
}

func (s *server) deliver(entries []Entry) {
	for _, e := range entries {
		if e.Err != nil {
			e.Launch.Missing = e.Err.Error()
		}
	}
	if s.Preview != nil && s.failure == nil {
		s.Preview(entries)
	}
	for i := 0; i < len(entries) && s.failure == nil; i++ {
		s.failure = s.Take(entries[i])
	}
	if s.failure != nil {
		s.cancel(nil)
	}
}

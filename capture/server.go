package capture

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/cldbg/cldbg/launch"
)

// A server answers the program's threads.
type server struct {
	Config
	ctx    context.Context
	cancel func()
	folder string

	callbacks sync.Mutex // held around Compile, Want and Take
	failure   error      // the first of Take

	mu        sync.Mutex
	builds    map[objectID]*build
	devices   map[objectID]launch.Device
	postponed map[word][]*snapshot // by process, oldest first; a process with any has a thread in resume
}

// serve answers until stop is called. A child may outlive the program, so stop lets the calls
// in progress finish, unless the run is cancelled.
func (s *server) serve(listener net.Listener) (stop func()) {
	abandoned, abandon := context.WithCancel(context.Background())
	var threads sync.WaitGroup
	threads.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			threads.Go(func() {
				hangUp := func() { _ = conn.Close() }
				defer hangUp()
				defer context.AfterFunc(abandoned, hangUp)()
				s.answer(meet(conn))
			})
		}
	})
	return func() {
		_ = listener.Close()
		defer context.AfterFunc(s.ctx, abandon)()
		threads.Wait()
		abandon()
		for _, shots := range s.postponed {
			for _, shot := range shots {
				s.refuse(shot.Launch, errNeverStarted)
			}
		}
	}
}

func (s *server) answer(t *thread) {
	switch {
	case t.err != nil:
	case t.slot == buildProgram || t.slot == compileProgram:
		t.leave(s.onBuild(t))
	case t.slot == linkProgram:
		t.leave(s.onLink(t))
	case t.slot == enqueueKernel:
		t.leave(s.onLaunch(t))
	case t.slot == resumed:
		s.resume(t)
		t.leave(0)
	}
}

// postpone leaves the snapshot to another thread: this one may be the one to complete an event that the copies wait for.
func (s *server) postpone(t *thread, shot *snapshot) {
	t.call(flush, shot.queue)
	s.mu.Lock()
	attended := len(s.postponed[t.pid]) > 0
	if !attended {
		failed, _ := t.invoke(t.spawn, nil)
		attended = failed == 0
	}
	if attended {
		s.postponed[t.pid] = append(s.postponed[t.pid], shot)
	}
	s.mu.Unlock()
	if !attended {
		s.refuse(shot.Launch, errors.New("the program cannot start another thread"))
		shot.end(t)
	}
}

// resume finishes a process's postponed snapshots until none is left. They may become ready
// in any order, and OpenCL cannot wait for the first of several events, so it polls.
func (s *server) resume(t *thread) {
	for more := true; more; {
		s.mu.Lock()
		shots := s.postponed[t.pid] // only this thread removes any
		s.mu.Unlock()
		i := slices.IndexFunc(shots, func(shot *snapshot) bool { return shot.ready(t) })
		if i < 0 {
			time.Sleep(time.Millisecond)
			continue
		}
		s.finish(t, shots[i])
		s.mu.Lock()
		s.postponed[t.pid] = slices.Delete(s.postponed[t.pid], i, i+1)
		more = len(s.postponed[t.pid]) > 0
		s.mu.Unlock()
	}
}

func (s *server) wants(kernel string) bool {
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	return s.ctx.Err() == nil && (s.Want == nil || s.Want(kernel))
}

func (s *server) deliver(l Launch) {
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	if err := s.Take(l); err != nil && s.ctx.Err() == nil {
		s.failure = err
		s.cancel()
	}
}

func (s *server) refuse(l Launch, why error) {
	l.Recording, l.Err = nil, why
	s.deliver(l)
}

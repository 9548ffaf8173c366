package capture

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cldbg/cldbg/history"
)

const (
	// The program waits while it is this far ahead.
	maxBacklogBytes = 64 << 20
	maxBacklogSteps = 1 << 16

	// largeCopy is worth taking out of the arena while its launch is replayed.
	largeCopy = 256 << 10

	// stall is how long the program waits for a device that gets nowhere, which may be waiting for the program.
	stall = time.Second
	// exitPatience is the same for a program that exits before its launches have run.
	exitPatience = 10 * time.Second
)

// ErrNeverStarted is why a launch has no inputs.
var ErrNeverStarted = errors.New("the program ended before the launch could start")

// A step is an entry that waits for its turn.
type step struct {
	Entry
	snapshot *snapshot // or nil
}

// A pipeline hands the entries over in order, behind the program, each launch once its memory has arrived.
type pipeline struct {
	ctx     context.Context
	take    func(Entry)
	waiting func(*history.Command)
	over    chan struct{} // closed when the program has gone

	mu      sync.Mutex
	more    *sync.Cond
	steps   []*step // the first is being handed over
	count   int
	bytes   word
	stalled time.Time // since when the device has been awaited, or zero

	last       *history.Command // launch
	unfinished *history.Command // the first launch that did not end
}

func newPipeline(ctx context.Context, take func(Entry), waiting func(*history.Command)) *pipeline {
	p := &pipeline{ctx: ctx, take: take, waiting: waiting, over: make(chan struct{})}
	p.more = sync.NewCond(&p.mu)
	return p
}

func (p *pipeline) note(c *history.Command) { p.push(&step{Entry: Entry{Command: c}}) }

func (p *pipeline) push(s *step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.Index, p.count, p.steps = p.count, p.count+1, append(p.steps, s)
	if s.snapshot != nil {
		p.bytes += s.snapshot.size
	}
	p.more.Signal()
}

// close says that no more will be pushed.
func (p *pipeline) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.over)
	p.more.Signal()
}

func (p *pipeline) isOver() bool {
	select {
	case <-p.over:
		return true
	default:
		return false
	}
}

// poll waits until a condition holds. The device tells nobody when it has set a flag.
func poll(done func() bool) {
	for pause := 20 * time.Microsecond; !done(); pause = min(2*pause, 2*time.Millisecond) {
		time.Sleep(pause)
	}
}

// makeRoom holds the program back while the backlog is long and shrinking.
func (p *pipeline) makeRoom() {
	poll(func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		isStuck := !p.stalled.IsZero() && time.Since(p.stalled) > stall
		return p.bytes < maxBacklogBytes && len(p.steps) < maxBacklogSteps || isStuck || p.ctx.Err() != nil
	})
}

// awaitLaunches lets the launches that a program leaves behind at its exit run.
func (p *pipeline) awaitLaunches() {
	isRunning := func(s *step) bool { return s.snapshot != nil && !s.Order.Gated && !isSet(s.snapshot.ended) }
	var running *step
	var since time.Time
	poll(func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		i := slices.IndexFunc(p.steps, isRunning)
		if i >= 0 && p.steps[i] != running {
			running, since = p.steps[i], time.Now()
		}
		return i < 0 || time.Since(since) > exitPatience || p.ctx.Err() != nil
	})
}

// await reports whether a flag of a launch gets set before the program or ctx ends.
func (p *pipeline) await(ctx context.Context, s *step, flag *block) bool {
	if isSet(flag) {
		return true
	}
	setStalled := func(since time.Time) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stalled = since
	}
	setStalled(time.Now())
	defer setStalled(time.Time{})
	p.waiting(s.Command)
	defer p.waiting(nil)
	poll(func() bool { return isSet(flag) || p.isOver() || ctx.Err() != nil })
	return isSet(flag)
}

// run hands over every entry, until the pipeline is closed and empty.
func (p *pipeline) run() {
	for {
		p.mu.Lock()
		for len(p.steps) == 0 && !p.isOver() {
			p.more.Wait()
		}
		if len(p.steps) == 0 {
			p.mu.Unlock()
			return
		}
		s := p.steps[0]
		p.mu.Unlock()
		ended := p.handOver(s)
		p.mu.Lock()
		p.steps[0], p.steps = nil, p.steps[1:]
		if s.snapshot != nil {
			p.bytes -= s.snapshot.size
		}
		p.mu.Unlock()
		if ended {
			s.snapshot.release()
		}
	}
}

// handOver reports whether the step has a snapshot to which the driver has no more to write.
func (p *pipeline) handOver(s *step) (ended bool) {
	if s.Launch != nil && !s.Failed {
		p.last = s.Command
	}
	shot := s.snapshot
	if shot == nil {
		p.take(s.Entry)
		return false
	}
	untilOver := context.Background() // even if the run is cancelled, what has been copied is handed over
	args := s.Recording.Args
	started := p.await(untilOver, s, shot.started) && shot.loadInputs(args)
	if started {
		outputs := sync.OnceValue(func() map[int][]byte { return shot.loadOutputs(args) })
		if shot.size >= largeCopy && isSet(shot.ended) {
			go outputs()
			defer outputs() // before the blocks are released
		}
		s.Outputs = func(ctx context.Context) map[int][]byte {
			if !p.await(ctx, s, shot.ended) {
				return nil
			}
			return outputs()
		}
	} else {
		s.Recording, s.Err = nil, ErrNeverStarted
	}
	p.take(s.Entry)
	ended = p.await(untilOver, s, shot.ended)
	if !ended && p.unfinished == nil {
		p.unfinished = s.Command
	}
	return ended
}

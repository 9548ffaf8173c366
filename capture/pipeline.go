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
	// The program waits while it is this far ahead. A short backlog keeps reusing the same memory, which is faster.
	// A long one lets the program go on while a batch takes long, as it does when a kernel is built.
	shortBacklog    = 8 << 20
	longBacklog     = 64 << 20
	longBatch       = 200 * time.Millisecond
	maxBacklogSteps = 1 << 14

	// Entries are handed over together, up to these limits. The first waits a moment for company.
	maxBatchBytes = shortBacklog * 3 / 4
	maxBatchSteps = 1024
	linger        = 2 * time.Millisecond
	// endPatience is how long a launch may run before it is handed over alone, to be replayed meanwhile.
	endPatience = 20 * time.Millisecond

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

// A retiree is the arena of a process that has gone, which some steps may still need.
type retiree struct {
	arena *arena
	steps int // that had been pushed by then
}

// A pipeline hands the entries over in order, behind the program, each launch once its memory has arrived.
type pipeline struct {
	ctx     context.Context
	take    func([]Entry)
	waiting func(*history.Command)
	shrunk  chan struct{} // holds a token once a batch has gone
	over    chan struct{} // closed when the program has gone

	mu        sync.Mutex
	more      *sync.Cond
	steps     []*step // the first ones are being handed over
	count     int
	retirees  []retiree // oldest first
	snapshots int
	bytes     word      // of those
	handing   time.Time // since when a batch is being handed over, or zero
	stalled   time.Time // since when the device has been awaited, or zero

	lent       loans
	last       *history.Command // launch
	unfinished *history.Command // the first launch that did not end
}

func newPipeline(ctx context.Context, take func([]Entry), waiting func(*history.Command)) *pipeline {
	p := &pipeline{ctx: ctx, take: take, waiting: waiting, over: make(chan struct{}), shrunk: make(chan struct{}, 1)}
	p.more = sync.NewCond(&p.mu)
	return p
}

func (p *pipeline) note(c *history.Command) { p.push(&step{Entry: Entry{Command: c}}) }

func (p *pipeline) push(s *step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.Index, p.count, p.steps = p.count, p.count+1, append(p.steps, s)
	if s.snapshot != nil {
		p.snapshots, p.bytes = p.snapshots+1, p.bytes+s.snapshot.size
	}
	p.more.Signal()
}

// retire takes the arena of a process whose steps have all been pushed. A script may start any number of processes.
func (p *pipeline) retire(a *arena) {
	a.abandoned.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retirees = append(p.retirees, retiree{a, p.count})
	if len(p.steps) == 0 {
		p.closeArenas()
	}
}

// closeArenas closes those that no step needs any more. The caller holds mu, and no step is being handed over.
func (p *pipeline) closeArenas() {
	for len(p.retirees) > 0 && p.retirees[0].steps <= p.count-len(p.steps) {
		a := p.retirees[0].arena
		p.lent = slices.DeleteFunc(p.lent, func(c *chunk) bool { return c.block.arena == a })
		a.close()
		p.retirees[0], p.retirees = retiree{}, p.retirees[1:]
	}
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
	for length := 50 * time.Microsecond; !done(); length = min(length*3/2, 2*time.Millisecond) {
		pause(length)
	}
}

// makeRoom holds the program back while the backlog is long and shrinking.
func (p *pipeline) makeRoom() {
	for !p.hasRoom() {
		select {
		case <-p.shrunk:
		case <-time.After(longBatch / 4):
		}
	}
}

func (p *pipeline) hasRoom() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	lasts := func(since time.Time, limit time.Duration) bool { return !since.IsZero() && time.Since(since) > limit }
	const overlap = 5 // of large launches: two are checked, two run, and one is queued
	isShort := p.bytes < shortBacklog || p.bytes < longBacklog && (p.snapshots < overlap || lasts(p.handing, longBatch))
	return isShort && len(p.steps) < maxBacklogSteps || lasts(p.stalled, stall) || p.ctx.Err() != nil
}

// awaitLaunches lets the launches that a program leaves behind at its exit run.
func (p *pipeline) awaitLaunches() {
	isRunning := func(s *step) bool {
		return s.snapshot != nil && !s.Order.Gated && !s.snapshot.arena.abandoned.Load() && !isSet(s.snapshot.ended)
	}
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

// await reports whether a flag of a launch gets set before its process or ctx ends.
func (p *pipeline) await(ctx context.Context, s *step, flag *chunk) bool {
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
	poll(func() bool { return isSet(flag) || s.snapshot.arena.abandoned.Load() || ctx.Err() != nil })
	return isSet(flag)
}

// run hands over every entry, until the pipeline is closed and empty.
func (p *pipeline) run() {
	for batch := p.next(); len(batch) > 0; batch = p.next() {
		entries := make([]Entry, len(batch))
		for i, s := range batch {
			entries[i] = p.prepare(s)
		}
		p.take(entries)
		ended := make([]bool, len(batch))
		for i, s := range batch {
			ended[i] = s.snapshot != nil && p.awaitEnd(s)
		}
		p.drop(ended)
	}
}

// drop removes the steps that have been handed over, given which have ended.
func (p *pipeline) drop(ended []bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, s := range p.steps[:len(ended)] {
		if s.snapshot != nil {
			p.snapshots, p.bytes = p.snapshots-1, p.bytes-s.snapshot.size
			s.snapshot.release(ended[i])
		}
		p.steps[i] = nil
	}
	p.lent.recall()
	p.steps, p.handing = p.steps[len(ended):], time.Time{}
	p.closeArenas()
	select {
	case p.shrunk <- struct{}{}:
	default:
	}
}

// next returns the steps to hand over together: the first, and if it has ended, those after it that have too.
func (p *pipeline) next() []*step {
	p.mu.Lock()
	for len(p.steps) == 0 && !p.isOver() {
		p.more.Wait()
	}
	p.mu.Unlock()
	var batch []*step
	start := time.Now()
	poll(func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		count, isFull := p.ready()
		waited := time.Since(start)
		if !isFull && !p.isOver() && (waited < linger || count == 0 && waited < endPatience) {
			return false
		}
		batch, p.handing = p.steps[:min(max(count, 1), len(p.steps))], time.Now()
		return true
	})
	return batch
}

// ready counts the first steps, which wait for nothing.
func (p *pipeline) ready() (count int, isFull bool) {
	var size word
	for i, s := range p.steps {
		if i == maxBatchSteps || size >= maxBatchBytes {
			return i, true
		}
		if s.snapshot != nil && !isSet(s.snapshot.ended) {
			return i, false
		}
		if s.snapshot != nil {
			size += s.snapshot.size
		}
	}
	return len(p.steps), size >= maxBatchBytes
}

// prepare waits for a step's inputs, and completes its entry.
func (p *pipeline) prepare(s *step) Entry {
	if s.Launch != nil && !s.Failed {
		p.last = s.Command
	}
	shot := s.snapshot
	if shot == nil {
		return s.Entry
	}
	args := s.Recording.Args
	// Even if the run is cancelled, what has been copied is handed over.
	started := p.await(context.Background(), s, shot.started) && shot.loadInputs(args, &p.lent)
	if !started {
		s.Recording, s.Err = nil, ErrNeverStarted
		return s.Entry
	}
	if isSet(shot.ended) {
		shot.receiveOutputs(&p.lent)
	}
	s.Sums = shot.sums(args)
	s.Outputs = func(ctx context.Context) map[int][]byte {
		if !p.await(ctx, s, shot.ended) {
			return nil
		}
		shot.receiveOutputs(&p.lent)
		return shot.outputs(args)
	}
	return s.Entry
}

// awaitEnd reports whether the driver has no more to write to a step's snapshot.
func (p *pipeline) awaitEnd(s *step) bool {
	ended := p.await(context.Background(), s, s.snapshot.ended)
	if ended {
		s.snapshot.receiveOutputs(&p.lent)
	} else if p.unfinished == nil {
		p.unfinished = s.Command
	}
	return ended
}

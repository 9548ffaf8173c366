package cl

// PoCL and NVIDIA's driver compile one program at a time in a process. So more workers, the builders,
// compile on the other cores what the client is about to need, and leave it in the caches on disk.

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	maxBuilders = 4
	linger      = 2 * time.Second // of an idle builder, whose compiler has taken a while to load
)

// errNotBegun ends an order that no builder has tried, so that a later run may.
var errNotBegun = errors.New("no builder came to the program")

// An order is a program whose binary a builder is to make.
type order struct {
	path, source, options string
	done                  chan struct{} // closed once err is set
	err                   error

	// Guarded by the builders' lock.
	launch    *launch // that the program is then compiled for, if the driver does so and the client has not begun to
	needed    bool    // the client has used the program
	finishing bool    // a builder is at the last of what the client would have to do
}

type builders struct {
	ctx    context.Context
	device string // as in Config
	limit  int
	wake   chan struct{}

	mu          sync.Mutex
	unfinished  map[string]*order // by path
	queue       []*order
	hired, busy int
}

func newBuilders(ctx context.Context, device string) *builders {
	limit := min(max(runtime.GOMAXPROCS(0)-1, 1), maxBuilders)
	return &builders{ctx: ctx, device: device, limit: limit, wake: make(chan struct{}, limit), unfinished: map[string]*order{}}
}

// anticipate puts orders before all that are waiting.
func (b *builders) anticipate(orders []*order) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, o := range slices.Backward(orders) {
		if b.unfinished[o.path] == nil {
			b.add(0, o)
		}
	}
}

// require has a binary made when nothing else waits, unless that has begun. It returns the order that stands.
func (b *builders) require(o *order) *order {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unfinished[o.path] == nil {
		b.add(len(b.queue), o)
	}
	b.unfinished[o.path].needed = true
	return b.unfinished[o.path]
}

func (b *builders) add(at int, o *order) {
	o.done = make(chan struct{})
	b.unfinished[o.path], b.queue = o, slices.Insert(b.queue, at, o)
	b.hireFor(len(b.queue))
	select {
	case b.wake <- struct{}{}:
	default: // every builder will look anyway
	}
}

// standBy has a builder open the device, for an order that is soon to come.
func (b *builders) standBy() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hireFor(1)
}

func (b *builders) hireFor(orders int) {
	if b.hired-b.busy < orders && b.hired < b.limit {
		b.hired++
		go b.work()
	}
}

// takeOver says that the client needs a program now. It returns what to wait for if a builder will be done sooner, and else nil.
func (b *builders) takeOver(path string) <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	o := b.unfinished[path]
	switch {
	case o == nil:
	case o.finishing:
		return o.done
	default:
		o.launch = nil
		b.drop(func(queued *order) bool { return queued == o && !o.needed })
	}
	return nil
}

// dropUnneeded withdraws the waiting orders for programs that the client never came to.
func (b *builders) dropUnneeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.drop(func(o *order) bool { return !o.needed })
}

func (b *builders) drop(unwanted func(*order) bool) {
	b.queue = slices.DeleteFunc(b.queue, func(o *order) bool {
		if !unwanted(o) {
			return false
		}
		b.end(o, errNotBegun)
		return true
	})
}

func (b *builders) end(o *order, err error) {
	o.err = err
	delete(b.unfinished, o.path)
	close(o.done)
}

// work is the life of one builder. It takes no order before its device is open, since the client might be done by then.
func (b *builders) work() {
	c := Connect(Config{Device: b.device})
	defer func() { _ = c.Close() }() // it always returns nil
	device, err := c.Device(b.ctx)
	for o := b.next(); o != nil; o = b.next() {
		failed := errNotBegun
		if err == nil && b.ctx.Err() == nil {
			failed = b.fill(c, device, o)
		}
		b.mu.Lock()
		b.busy--
		b.end(o, failed)
		b.mu.Unlock()
	}
}

// next waits for an order. If none comes, it counts the builder as gone and returns nil.
func (b *builders) next() *order {
	for idle := false; ; {
		b.mu.Lock()
		switch {
		case len(b.queue) > 0:
			defer b.mu.Unlock()
			o := b.queue[0]
			b.queue, b.busy = b.queue[1:], b.busy+1
			return o
		case idle:
			defer b.mu.Unlock()
			b.hired--
			return nil
		}
		b.mu.Unlock()
		select {
		case <-b.wake:
		case <-b.ctx.Done():
			idle = true
		case <-time.After(linger):
			idle = true
		}
	}
}

// fill saves a program's binary. Unless more urgent work waits, it then has the driver compile for the launch too.
func (b *builders) fill(c *Client, device Device, o *order) error {
	b.mu.Lock()
	o.finishing = !compilesAtLaunch(device, o.options)
	b.mu.Unlock()
	if err := o.saveBinary(b.ctx, c); err != nil {
		return err
	}

	b.mu.Lock()
	shape := o.launch
	goesOn := shape != nil && !o.finishing && len(b.queue) == 0
	o.finishing = o.finishing || goesOn
	b.mu.Unlock()
	if goesOn {
		_, _ = fetchBinary(b.ctx, c, o.source, o.options, *shape) // the client's launch would meet the same failure
	}
	return nil
}

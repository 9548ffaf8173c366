// Package cl runs kernels on an OpenCL device.
//
// Drivers crash and hang, so OpenCL is loaded only in a worker process, which a [Client] starts and
// speaks to over standard input and output. A [Job] says all that a launch needs. The client works
// out what the worker lacks, so a worker that died or was killed is simply replaced.
package cl

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"weak"
)

// Config chooses a device.
type Config struct {
	// Device is an index into [Client.Devices], a type such as "gpu", or part of the name of a
	// device, its platform or its vendor. Empty means the first GPU, else the first device.
	Device string

	// Remote is a command, such as "ssh gpubox", that runs the "cldbg worker" appended to it
	// elsewhere. It is split into words as a shell would, but no local shell sees it.
	Remote string

	// KeepBinaries saves what a local device builds in the user's cache folder, for later runs.
	// End such a client with [Client.Finish].
	KeepBinaries bool

	// Interactive says that a person is about to ask for new builds, so an idle worker gets its compiler ready.
	Interactive bool
}

// A Client is the way to one device. It is safe for concurrent use; jobs run one at a time.
// The program must call [RunWorkerIfAsked].
type Client struct {
	config   Config
	binaries *binaryCache  // nil unless binaries are kept
	turn     chan struct{} // holds a token while Run or Read uses the device's memory

	suspects sync.Mutex // held by a call that is repeated after a crash that it shared with others

	facts      factCache
	lastHashed atomic.Pointer[hashedProgram]

	mu       sync.Mutex
	link     *link
	closed   bool
	released []weak.Pointer[Memory]
	fragile  map[[sha256.Size]byte]bool // programs that crashed the optimiser
}

// A link is a worker and what it is known to hold.
type link struct {
	*process
	client  *Client
	opened  chan struct{} // closed once device and openErr are set
	device  Device
	opening time.Duration // that it took
	openErr error

	programs programCache
	compiled atomic.Bool // a program was built from source
	warming  sync.Once
	memory   map[weak.Pointer[Memory]]*resident // guarded by the client's turn
	ran      map[launchShape]bool               // likewise
	lastName uint64                             // of memory
	freed    []uint64                           // small memory that the next job releases
}

// Connect starts a worker in the background. Errors come from the first call that needs it.
func Connect(config Config) *Client {
	c := &Client{config: config, turn: make(chan struct{}, 1), fragile: map[[sha256.Size]byte]bool{}, facts: factCache{facts: map[string]string{}}}
	if config.KeepBinaries && config.Remote == "" {
		c.binaries = newBinaryCache(config.Device)
	}
	c.link = c.start()
	return c
}

func (c *Client) start() *link {
	l := &link{
		process: startProcess(c.config.Remote),
		client:  c,
		opened:  make(chan struct{}),
		memory:  map[weak.Pointer[Memory]]*resident{},
		ran:     map[launchShape]bool{},
	}
	go func() {
		defer close(l.opened)
		start := time.Now()
		r, err := l.call(context.Background(), request{Op: opOpen, Device: c.config.Device}, nil, nil)
		l.opening = time.Since(start)
		if crash, ok := errors.AsType[*CrashError](err); ok {
			err = l.connectError("the worker ended while it opened the device (" + crash.how() + ")")
		}
		l.openErr = err
		if err == nil {
			l.device = r.Devices[0]
		}
	}()
	return l
}

// Close ends the worker. It always returns nil.
func (c *Client) Close() error {
	c.mu.Lock()
	c.closed = true
	l := c.link
	c.mu.Unlock()
	if c.binaries != nil {
		c.binaries.cancel(ErrClosed)
	}
	l.stop(ErrClosed)
	if l.remote != "" { // a local worker is killed at once, and freeing its memory can take a while
		<-l.reaped
	}
	return nil
}

// Finish ends the worker like Close, but first gives the binaries of new programs a moment to be saved.
func (c *Client) Finish(ctx context.Context) {
	if c.binaries != nil {
		c.binaries.finish(ctx)
	}
	_ = c.Close()
}

// Hurry makes Finish give up the binaries that are not saved by then.
func (c *Client) Hurry() {
	if c.binaries != nil {
		c.binaries.hurried.Store(true)
	}
}

// Restart replaces the worker, whose memory a kernel without guards may have damaged.
func (c *Client) Restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.link.stop(errInterrupted)
}

// current returns a worker that has tried to open the device, starting one if the last has died.
func (c *Client) current(ctx context.Context) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	if closed(c.link.dead) && !c.closed {
		c.link = c.start()
	}
	l, isClosed := c.link, c.closed
	c.mu.Unlock()
	if isClosed {
		return nil, ErrClosed
	}
	select {
	case <-l.opened:
		return l, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// use calls f with an open device, and again if its worker is stopped for another call's sake.
func use[T any](ctx context.Context, c *Client, f func(*link) (T, error)) (result T, err error) {
	for {
		l, err := c.current(ctx)
		if err != nil {
			return result, err
		}
		if err = l.openErr; err == nil {
			result, err = f(l)
		}
		if !errors.Is(err, errInterrupted) {
			return result, err
		}
	}
}

// Devices lists the devices of the worker's machine, whichever is chosen.
func (c *Client) Devices(ctx context.Context) ([]Device, error) {
	l, err := c.current(ctx)
	if err != nil {
		return nil, err
	}
	if closed(l.dead) && l.openErr != nil {
		return nil, l.openErr
	}
	r, err := l.call(ctx, request{Op: opDevices}, nil, nil)
	if errors.Is(err, errInterrupted) {
		return c.Devices(ctx)
	} else if err != nil {
		return nil, err
	}
	return r.Devices, nil
}

// Device describes the chosen device.
func (c *Client) Device(ctx context.Context) (Device, error) {
	return use(ctx, c, func(l *link) (Device, error) { return l.device, nil })
}

// Remember returns a fact about the device that was kept under a key. If there is none, it calls find and keeps the answer.
func (c *Client) Remember(ctx context.Context, key string, find func() (string, error)) (string, error) {
	device, err := c.Device(ctx)
	if err != nil {
		return "", err
	}
	return c.facts.get(device, key, find)
}

package cl

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cldbg/cldbg/device"
)

// maxPrograms is how many built programs a worker keeps.
const maxPrograms = 64

// Build builds a program, unless the worker has it. It may overlap a job. Cancelling ctx only
// stops the waiting, so that a build begun in case it is needed never costs a job its results.
func (c *Client) Build(ctx context.Context, source, options string) error {
	_, _, err := survive(ctx, c, source, options, func(l *link, options string) (struct{}, error) {
		p := l.acquire(source, options, false)
		defer l.releaseProgram(p)
		return struct{}{}, p.wait(ctx)
	})
	return err
}

// SlowBuild returns how long the build of a source must have lasted before builders are likely to repay their start, or 0 if they never will.
// A builder must open the device, and on some drivers load a compiler that the worker may have loaded already.
func (c *Client) SlowBuild(ctx context.Context, source string) (time.Duration, error) {
	const (
		cachedBuild = 50 * time.Millisecond // longer than a driver takes to find a program in its cache
		smallSource = 96 << 10
	)
	return use(ctx, c, func(l *link) (time.Duration, error) {
		if c.binaries == nil || l.device.Quirks().Has(device.SlowFirstBuild) && l.compiled.Load() && len(source) < smallSource {
			return 0, nil
		}
		return max(cachedBuild, l.opening/4), nil
	})
}

// Builders returns how many programs [Client.BuildAhead] can have built at a time.
func (c *Client) Builders() int {
	if c.binaries == nil {
		return 0
	}
	return c.binaries.builders.limit
}

// BuildAhead has the programs of some jobs built on other cores, the first one first, in case they are run. It does not wait.
// Only their sources, options and ranges count.
func (c *Client) BuildAhead(ctx context.Context, jobs ...Job) {
	d, err := c.Device(ctx)
	if c.binaries == nil || err != nil {
		return
	}
	var orders []*order
	for _, job := range jobs {
		path := binaryPath(d, job.Source, job.Options)
		if _, err := os.Stat(path); err != nil && path != "" && !readsFiles(job.Source, job.Options) && !c.hasProgram(job.Source, job.Options) {
			shape := &launch{Dims: job.Dims, Global: job.Global, Local: job.Local, Offset: job.Offset}
			orders = append(orders, &order{path: path, source: job.Source, options: job.Options, launch: shape})
		}
	}
	c.binaries.builders.anticipate(orders)
}

// survive calls f, and once more with the optimiser off if the compiler crashed. A crash fails all
// the calls in flight, so one that had company is first repeated to see whether it was to blame.
func survive[T any](ctx context.Context, c *Client, source, options string,
	f func(l *link, options string) (T, error)) (result T, unoptimized bool, err error) {
	key := c.keyOf(source, options)
	c.mu.Lock()
	unoptimized = c.fragile[key]
	c.mu.Unlock()
	for repeated := false; ; {
		var last *link
		result, err = use(ctx, c, func(l *link) (T, error) {
			last = l
			if unoptimized {
				return f(l, options+" -cl-opt-disable")
			}
			return f(l, options)
		})
		crash, crashed := errors.AsType[*CrashError](err)
		switch {
		case crashed && !repeated && last.crowded:
			repeated = true
			c.suspects.Lock()
			defer c.suspects.Unlock()
		case crashed && crash.Building && crash.InDriver() && !unoptimized:
			unoptimized = true
		default:
			if err == nil && unoptimized {
				c.mu.Lock()
				c.fragile[key] = true
				c.mu.Unlock()
			}
			return result, unoptimized, err
		}
	}
}

// whileBuilding blames a crash on the compiler.
func whileBuilding(err error) error {
	if crash, ok := errors.AsType[*CrashError](err); ok {
		blamed := *crash
		blamed.Building = true
		return &blamed
	}
	return err
}

// A hashedProgram is a source and options with their key.
type hashedProgram struct {
	source, options string
	key             [sha256.Size]byte
}

// keyOf is programKey, which one job needs several times, and many jobs in a row for the same program.
func (c *Client) keyOf(source, options string) [sha256.Size]byte {
	last := c.lastHashed.Load()
	if last == nil || last.source != source || last.options != options {
		last = &hashedProgram{source, options, programKey(source, options)}
		c.lastHashed.Store(last)
	}
	return last.key
}

func programKey(source, options string) (key [sha256.Size]byte) {
	h := sha256.New()
	_, _ = io.WriteString(h, options+"\x00") // hashing never fails
	_, _ = io.WriteString(h, source)
	h.Sum(key[:0])
	return key
}

// A program is built, or being built, in the worker.
type program struct {
	key   [sha256.Size]byte
	name  uint64
	fresh bool
	users int
	built chan struct{} // closed once err is set
	err   error
}

func (p *program) wait(ctx context.Context) error {
	select {
	case <-p.built:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

type programCache struct {
	mu       sync.Mutex
	recent   []*program // least recently used first
	lastName uint64
}

// acquire finds a program or starts to build it. A fresh one is shared with nobody.
func (l *link) acquire(source, options string, fresh bool) *program {
	key := l.client.keyOf(source, options)
	cache := &l.programs
	cache.mu.Lock()
	defer cache.mu.Unlock()
	var p *program
	if i := slices.IndexFunc(cache.recent, func(p *program) bool { return p.key == key && !p.fresh }); i >= 0 && !fresh {
		p = cache.recent[i]
		cache.recent = slices.Delete(cache.recent, i, i+1)
	} else {
		cache.lastName++
		p = &program{key: key, name: cache.lastName, fresh: fresh, built: make(chan struct{})}
		go func() {
			defer close(p.built)
			p.err = l.client.binaries.build(l, p, request{Op: opBuild, Program: p.name, Source: source, Options: options})
		}()
	}
	p.users++
	cache.recent = append(cache.recent, p)
	return p
}

// hasProgram reports whether the worker has begun to build a program.
func (c *Client) hasProgram(source, options string) bool {
	key := programKey(source, options)
	c.mu.Lock()
	cache := &c.link.programs
	c.mu.Unlock()
	cache.mu.Lock()
	defer cache.mu.Unlock()
	return slices.ContainsFunc(cache.recent, func(p *program) bool { return p.key == key })
}

// build sends an opBuild.
func (l *link) build(req request) error {
	if req.Binary == nil {
		l.compiled.Store(true)
	} else if l.client.config.Interactive && l.device.Quirks().Has(device.SlowFirstBuild) {
		l.warming.Do(func() { go l.warmWhenIdle() })
	}
	_, err := l.call(context.Background(), req, nil, nil)
	return whileBuilding(err)
}

// releaseProgram ends a use of p, and has the worker forget the programs that are not worth keeping.
func (l *link) releaseProgram(p *program) {
	cache := &l.programs
	cache.mu.Lock()
	defer cache.mu.Unlock()
	p.users--
	excess := len(cache.recent) - maxPrograms
	cache.recent = slices.DeleteFunc(cache.recent, func(p *program) bool {
		if p.users > 0 || !closed(p.built) || excess <= 0 && !p.fresh {
			return false
		}
		excess--
		if p.err == nil {
			go func() { _, _ = l.call(context.Background(), request{Op: opForget, Program: p.name}, nil, nil) }()
		}
		return true
	})
}

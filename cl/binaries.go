package cl

// The binaries of built programs are kept on disk. Some drivers have no cache, and PoCL's must
// preprocess its 800 KB of headers to look a source up, which takes longer than most kernels run.

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long [Client.Finish] waits for binaries. They are usually ready when the first run is.
const patience = 5 * time.Second

// A shelf reads and writes the binaries of one client.
type shelf struct {
	device string // as in Config
	ctx    context.Context
	cancel context.CancelCauseFunc
	saving sync.RWMutex // shared by the binaries on their way; unlike a WaitGroup, it lets one begin at any time

	hurried atomic.Bool

	mu      sync.Mutex
	second  *Client // see maker; nil while nothing is missing
	missing int
}

var errTooSlow = errors.New("the binary took too long")

func newShelf(device string) *shelf {
	s := &shelf{device: device}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s
}

// Finish ends the worker like Close, but first gives the binaries of new programs a moment to be saved.
func (c *Client) Finish(ctx context.Context) {
	if s := c.shelf; s != nil {
		defer context.AfterFunc(ctx, func() { s.cancel(ErrClosed) })()
		defer time.AfterFunc(patience, func() { s.cancel(errTooSlow) }).Stop()
		if s.hurried.Load() {
			s.cancel(errTooSlow)
		}
		s.wait()
	}
	_ = c.Close()
}

// Hurry makes Finish give up the binaries that are not saved by then.
func (c *Client) Hurry() {
	if c.shelf != nil {
		c.shelf.hurried.Store(true)
	}
}

func (s *shelf) wait() {
	s.saving.Lock()
	defer s.saving.Unlock()
}

// build builds p in the worker, from its binary if that is on the shelf. If not, it goes there afterwards.
func (s *shelf) build(l *link, p *program, req request) error {
	// An included file could change unseen.
	if s == nil || readsFiles(req.Source, req.Options) {
		return l.build(req)
	}
	path := cachePath("binaries", l.device, req.Options+"\x00"+req.Source)
	binary, known := readSealed(path)
	if len(binary) > 0 {
		err := l.build(request{Op: opBuild, Program: req.Program, Options: req.Options, Binary: binary})
		if err == nil || closed(l.dead) {
			if is[*CrashError](err) {
				_ = os.Remove(path)
			}
			return err
		}
		known = false // the driver has changed, and kept its version
	}
	if known || path == "" || p.fresh {
		return l.build(req)
	}

	maker, done := s.maker(l)
	if err := l.build(req); err != nil {
		done()
		return err
	}
	s.saving.RLock()
	go func() {
		defer s.saving.RUnlock()
		defer done()
		binary, err := maker.binary(s.ctx, req.Source, req.Options)
		// What the driver cannot give, or only slowly, is kept as empty, so that no later run waits for it.
		if err == nil || s.ctx.Err() == nil || errors.Is(context.Cause(s.ctx), errTooSlow) {
			writeCache(path, seal(binary))
		}
	}()
	return nil
}

var includeDirective = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include`)

func readsFiles(source, options string) bool {
	isInclude := func(option string) bool { return strings.HasPrefix(strings.TrimLeft(option, "-"), "include") }
	return strings.Contains(source, "include") && includeDirective.MatchString(source) || slices.ContainsFunc(strings.Fields(options), isInclude)
}

// maker returns the client to ask for a binary of l's device, and what to call afterwards.
//
// For a binary PoCL compiles once more, for any group size, and holds up all else meanwhile. So a
// second worker does that, on another core, while the first compiles for the launch.
func (s *shelf) maker(l *link) (_ *Client, done func()) {
	if !l.device.IsPoCL() {
		return l.client, func() {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missing++
	if s.second == nil {
		s.second = Connect(Config{Device: s.device})
	}
	return s.second, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.missing--
		if s.missing == 0 {
			_ = s.second.Close()
			s.second = nil
		}
	}
}

// binary returns the driver's binary of a program.
func (c *Client) binary(ctx context.Context, source, options string) ([]byte, error) {
	return use(ctx, c, func(l *link) ([]byte, error) {
		p := l.acquire(source, options, false)
		defer l.releaseProgram(p)
		if err := p.wait(ctx); err != nil {
			return nil, err
		}
		r, err := l.call(ctx, request{Op: opBinary, Program: p.name}, nil, nil)
		if err != nil {
			return nil, err
		}
		return r.data, nil
	})
}

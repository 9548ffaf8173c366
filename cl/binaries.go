package cl

// The binaries of built programs are kept on disk. Some drivers have no cache, and PoCL'b must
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

	"github.com/cldbg/cldbg/device"
)

// patience is how long [Client.Finish] waits for binaries. They are usually ready when the first run is.
const patience = 5 * time.Second

// A binaryCache reads and writes the binaries of one client.
type binaryCache struct {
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

func newBinaryCache(device string) *binaryCache {
	b := &binaryCache{device: device}
	b.ctx, b.cancel = context.WithCancelCause(context.Background())
	return b
}

// finish gives the binaries on their way a moment to be saved.
func (b *binaryCache) finish(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { b.cancel(ErrClosed) })()
	defer time.AfterFunc(patience, func() { b.cancel(errTooSlow) }).Stop()
	if b.hurried.Load() {
		b.cancel(errTooSlow)
	}
	b.wait()
}

func (b *binaryCache) wait() {
	b.saving.Lock()
	defer b.saving.Unlock()
}

// build builds p in the worker, from its binary if that is in the cache. If not, it goes there afterwards.
func (b *binaryCache) build(l *link, p *program, req request) error {
	// An included file could change unseen.
	if b == nil || readsFiles(req.Source, req.Options) {
		return l.build(req)
	}
	path := cachePath("binaries", l.device, req.Options+"\x00"+req.Source)
	binary, known := readCache(path)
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

	maker, done := b.maker(l)
	if err := l.build(req); err != nil {
		done()
		return err
	}
	b.saving.RLock()
	go func() {
		defer b.saving.RUnlock()
		defer done()
		binary, err := fetchBinary(b.ctx, maker, req.Source, req.Options)
		// What the driver cannot give, or only slowly, is kept as empty, so that no later run waits for it.
		if err == nil || b.ctx.Err() == nil || errors.Is(context.Cause(b.ctx), errTooSlow) {
			writeCache(path, binary)
		}
	}()
	return nil
}

var includeDirective = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include`)

func readsFiles(source, options string) bool {
	isInclude := func(option string) bool { return strings.HasPrefix(strings.TrimLeft(option, "-"), "include") }
	return strings.Contains(source, "include") && includeDirective.MatchString(source) || slices.ContainsFunc(strings.Fields(options), isInclude)
}

// maker returns the client to ask for a binary of l'b device, and what to call afterwards.
//
// For a binary PoCL compiles once more, for any group size, and holds up all else meanwhile. So a
// second worker does that, on another core, while the first compiles for the launch.
func (b *binaryCache) maker(l *link) (_ *Client, done func()) {
	if !l.device.Quirks().Has(device.CompilesAtLaunch) {
		return l.client, func() {}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.missing++
	if b.second == nil {
		b.second = Connect(Config{Device: b.device})
	}
	return b.second, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.missing--
		if b.missing == 0 {
			_ = b.second.Close()
			b.second = nil
		}
	}
}

// fetchBinary returns the driver'b binary of a program.
func fetchBinary(ctx context.Context, c *Client, source, options string) ([]byte, error) {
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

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

	"github.com/cldbg/cldbg/device"
)

// patience is how long [Client.Finish] waits for binaries. They are usually ready when the first run is.
const patience = 5 * time.Second

// A binaryCache reads and writes the binaries of one client.
type binaryCache struct {
	builders *builders
	ctx      context.Context
	cancel   context.CancelCauseFunc
	saving   sync.RWMutex // shared by the binaries on their way; unlike a WaitGroup, it lets one begin at any time

	hurried atomic.Bool
}

var errTooSlow = errors.New("the binary took too long")

func newBinaryCache(choice string) *binaryCache {
	b := &binaryCache{}
	b.ctx, b.cancel = context.WithCancelCause(context.Background())
	b.builders = newBuilders(b.ctx, choice)
	return b
}

// finish gives the binaries on their way a moment to be saved.
func (b *binaryCache) finish(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { b.cancel(ErrClosed) })()
	defer time.AfterFunc(patience, func() { b.cancel(errTooSlow) }).Stop()
	if b.hurried.Load() {
		b.cancel(errTooSlow)
	}
	b.builders.dropUnneeded()
	b.wait()
}

func (b *binaryCache) wait() {
	b.saving.Lock()
	defer b.saving.Unlock()
}

// build builds p in the worker, from its binary if that is in the cache. If not, it goes there afterwards.
func (b *binaryCache) build(l *link, p *program, req request) error {
	// An included file could change unseen, and the self-test runs only once.
	if b == nil || readsFiles(req.Source, req.Options) || req.Source == device.SelfTestSource {
		return l.build(req)
	}
	path := binaryPath(l.device, req.Source, req.Options)
	if built := b.builders.takeOver(path); built != nil {
		select {
		case <-built:
		case <-l.dead:
		}
	}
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

	// For a binary such a driver compiles once more, and holds up all else meanwhile.
	elsewhere := compilesAtLaunch(l.device, req.Options)
	if elsewhere {
		b.builders.standBy()
	}
	if err := l.build(req); err != nil {
		return err
	}
	b.saving.RLock()
	go func() {
		defer b.saving.RUnlock()
		err := b.save(l.client, &order{path: path, source: req.Source, options: req.Options}, elsewhere)
		// What the driver cannot give, or only slowly, is kept as empty, so that no later run waits for it.
		if err != nil && !errors.Is(err, errNotBegun) && (b.ctx.Err() == nil || errors.Is(context.Cause(b.ctx), errTooSlow)) {
			writeCache(path, nil)
		}
	}()
	return nil
}

// save makes the binary of a program that c has built, in c's own worker or in a builder.
func (b *binaryCache) save(c *Client, o *order, elsewhere bool) error {
	if elsewhere {
		o = b.builders.require(o)
		<-o.done
		return o.err
	}
	return o.saveBinary(b.ctx, c)
}

// saveBinary has c make the order's binary, and puts it in the cache.
func (o *order) saveBinary(ctx context.Context, c *Client) error {
	binary, err := fetchBinary(ctx, c, o.source, o.options, launch{})
	if err == nil {
		writeCache(o.path, binary)
	}
	return err
}

func binaryPath(d Device, source, options string) string {
	return cachePath("binaries", d, options+"\x00"+source)
}

var includeDirective = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include`)

func readsFiles(source, options string) bool {
	isInclude := func(option string) bool { return strings.HasPrefix(strings.TrimLeft(option, "-"), "include") }
	return strings.Contains(source, "include") && includeDirective.MatchString(source) || slices.ContainsFunc(strings.Fields(options), isInclude)
}

// fetchBinary returns the driver's binary of a program. Given a launch, a driver that compiles for each does that now.
func fetchBinary(ctx context.Context, c *Client, source, options string, shape launch) ([]byte, error) {
	return use(ctx, c, func(l *link) ([]byte, error) {
		p := l.acquire(source, options, false)
		defer l.releaseProgram(p)
		if err := p.wait(ctx); err != nil {
			return nil, err
		}
		r, err := l.call(ctx, request{Op: opBinary, Program: p.name, Launch: shape}, nil, nil)
		if err != nil {
			return nil, err
		}
		return r.data, nil
	})
}

package cl

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"weak"
)

// A resident is a Memory that the worker holds.
type resident struct {
	name   uint64
	size   uint64
	dirty  bool   // a job may have written it
	backup bool   // the worker can restore it
	left   []byte // its contents, if the last job that used it returned them
	sum    string // the checksum of its contents, if it is a plain buffer and was summed up since the last job
	inline bool   // it is so small that an exchange of its own would cost more than its bytes
}

// A launchShape is all that a driver may compile a kernel anew for.
type launchShape struct {
	program               uint64
	kernel                string
	global, local, offset [3]uint64
}

const (
	maxInlined = 64 << 10
	maxShapes  = 1024
)

// Run runs a job from the initial contents of its memory. Cancelling ctx kills the worker.
func (c *Client) Run(ctx context.Context, job Job) (Result, error) {
	if err := job.validate(); err != nil {
		return Result{}, err
	}
	if err := c.takeTurn(ctx); err != nil {
		return Result{}, err
	}
	defer c.endTurn()
	result, unoptimized, err := survive(ctx, c, job.Source, job.Options, func(l *link, options string) (Result, error) {
		stopWatching := context.AfterFunc(ctx, func() { l.stop(errInterrupted) })
		defer stopWatching()
		p := l.acquire(job.Source, options, job.Fresh) // builds while the memory travels
		defer l.releaseProgram(p)
		released := c.takeReleased()
		l.inherit(job, released)
		if err := l.sweep(released); err != nil {
			return Result{}, whileBuilding(err)
		}
		return l.run(p, job)
	})
	result.Unoptimized = unoptimized
	return result, err
}

// run has no context: it ends when the worker answers or is stopped.
func (l *link) run(p *program, job Job) (Result, error) {
	ctx := context.Background()
	launch, err := l.prepare(job)
	stored := false
	defer func() {
		if !stored {
			l.forget(launch.Store)
		}
	}()
	if err == nil {
		err = p.wait(ctx)
	}
	if err != nil {
		return Result{}, whileBuilding(err)
	}
	for _, arg := range job.Args {
		if arg.Memory != nil && !arg.Unchanged {
			l.memory[weak.Make(arg.Memory)].dirty = true
		}
	}
	launch.Free, l.freed = l.freed, nil
	started := false
	start := func() {
		started = true
		if job.Started != nil {
			job.Started()
		}
	}
	shape := launchShape{p.name, job.Kernel, launch.Global, launch.Local, launch.Offset}
	launch.Repeats = l.ran[shape] && job.Split == nil && len(launch.Restore) == 0
	if launch.Repeats {
		start()
	}
	r, err := l.call(ctx, request{Op: opRun, Program: p.name, Kernel: job.Kernel, Launch: launch}, nil, start)
	if err != nil {
		if !started {
			err = whileBuilding(err)
		}
		return Result{}, err
	}
	if len(l.ran) == maxShapes {
		clear(l.ran)
	}
	stored, l.ran[shape] = true, job.Split == nil
	for _, arg := range job.Args {
		if arg.Memory != nil {
			writes := func(a Arg) bool { return a.Memory == arg.Memory && !a.Unchanged }
			held := l.memory[weak.Make(arg.Memory)]
			held.dirty, held.left = slices.ContainsFunc(job.Args, writes), r.Left[held.name]
		}
	}
	return r.Result, nil
}

func (job Job) validate() error {
	const invalidValue, invalidDimension Code = -30, -53
	if job.Dims < 1 || job.Dims > 3 {
		return invalidDimension.during("launching %s in %d dimensions", job.Kernel, job.Dims)
	}
	for i, arg := range job.Args {
		if m := arg.Memory; m != nil && (uint64(len(m.Data)) > m.Size || !m.holds(arg.Offset, arg.Size)) {
			return invalidValue.during("argument %d of %s does not fit its %d bytes", i, job.Kernel, m.Size)
		}
	}
	return nil
}

func (m *Memory) holds(offset, size uint64) bool { return offset <= m.Size && size <= m.Size-offset }

// prepare sends the memory that the worker lacks, and puts the job in the worker's terms.
func (l *link) prepare(job Job) (launch, error) {
	out := job.ranges()
	for _, arg := range job.Args {
		var name uint64
		if arg.Memory != nil {
			r, err := l.place(arg.Memory, &out)
			if err != nil {
				return out, err
			}
			name, r.left, r.sum = r.name, nil, ""
			if r.dirty && !slices.Contains(out.Restore, r.name) {
				out.Restore = append(out.Restore, r.name)
			}
		}
		out.Args = append(out.Args, arg.wire(name))
	}
	return out, nil
}

// ranges returns the job's launch without its arguments.
func (job Job) ranges() launch {
	out := launch{Dims: job.Dims, Split: job.Split}
	copy(out.Global[:job.Dims], job.Global[:])
	copy(out.Local[:job.Dims], job.Local[:])
	copy(out.Offset[:job.Dims], job.Offset[:])
	return out
}

// wire returns the argument as it travels, given the worker's name for its memory.
func (arg Arg) wire(memory uint64) wireArg {
	wire := wireArg{Value: arg.Value, Local: arg.Local, Memory: memory, Offset: arg.Offset, Size: arg.Size}
	if arg.Sampler != nil {
		wire.IsSampler, wire.Sampler = true, *arg.Sampler
	}
	if arg.Memory != nil {
		wire.Size, wire.Writes = cmp.Or(arg.Size, arg.Memory.Size-arg.Offset), !arg.Unchanged
	}
	return wire
}

func (m *Memory) layout() layout {
	return layout{Size: m.Size, Fill: m.Fill, Image: m.Image, Scratch: m.Scratch, Access: m.Access}
}

// place sees to it that the worker has m pristine, or can restore it.
//
// A backup doubles a buffer's memory, and most commands run one job. So a local worker makes none
// until m must be restored for the first time, when the client sends its own copy again.
// Over a network, data travels once.
func (l *link) place(m *Memory, job *launch) (*resident, error) {
	key := weak.Make(m)
	r, known := l.memory[key]
	if known && (!r.dirty || r.backup) {
		return r, nil
	}
	if !known {
		l.lastName++
		r = &resident{name: l.lastName, size: m.Size, inline: m.Size <= maxInlined && m.Source == nil && m.Image == nil}
		l.memory[key] = r
	}
	const small = 1 << 20
	contents := m.contents()
	backup := known || l.remote != "" || contents.Size() < small
	r.dirty = true // until all of it has arrived
	shape := m.layout()
	shape.Backup = backup
	if r.inline {
		job.Store = append(job.Store, inlined{r.name, shape, m.Data})
	} else if _, err := l.call(context.Background(), request{Op: opStore, Memory: r.name, Layout: shape}, contents, nil); err != nil {
		_ = l.sweep([]weak.Pointer[Memory]{key}) // the first error says more
		return nil, err
	}
	r.dirty, r.backup = false, backup
	return r, nil
}

// isPlain reports whether m is a buffer of which Data says all.
func (m *Memory) isPlain() bool {
	return uint64(len(m.Data)) == m.Size && m.Source == nil && m.Image == nil && m.Access == ReadWrite
}

// inherit gives a job's new memories the released ones that hold their contents, as a launch's output often is the next one's input.
func (l *link) inherit(job Job, released []weak.Pointer[Memory]) {
	for _, arg := range job.Args {
		m := arg.Memory
		if m == nil || m.Size <= maxInlined || !m.isPlain() || l.memory[weak.Make(m)] != nil {
			continue
		}
		sum := sync.OnceValue(func() string { return Checksum(m.Data) })
		for _, key := range released {
			// A backup would bring back what the memory held at first.
			if r := l.memory[key]; r != nil && r.sum != "" && !r.backup && r.size == m.Size && r.sum == sum() {
				delete(l.memory, key)
				l.memory[weak.Make(m)], r.dirty = r, false
				break
			}
		}
	}
}

// forget gives up the memories of a job that has failed, which the worker may or may not hold.
func (l *link) forget(stores []inlined) {
	for _, s := range stores {
		maps.DeleteFunc(l.memory, func(_ weak.Pointer[Memory], r *resident) bool { return r.name == s.Memory })
		l.freed = append(l.freed, s.Memory)
	}
}

// sweep frees the memory that was released or has become unreachable.
func (l *link) sweep(released []weak.Pointer[Memory]) error {
	for key, r := range l.memory {
		if key.Value() == nil || slices.Contains(released, key) {
			delete(l.memory, key)
			if r.inline {
				l.freed = append(l.freed, r.name)
			} else if _, err := l.call(context.Background(), request{Op: opRelease, Memory: r.name}, nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// Read returns size bytes of m as the last job that used it left them, or [ErrLost].
func (c *Client) Read(ctx context.Context, m *Memory, offset, size uint64) ([]byte, error) {
	return c.fetch(ctx, opRead, m, offset, size)
}

// Digest returns a 64-bit checksum of what Read would. The bytes stay on the worker's machine.
func (c *Client) Digest(ctx context.Context, m *Memory, offset, size uint64) (string, error) {
	sum, err := c.fetch(ctx, opDigest, m, offset, size)
	return string(sum), err
}

func (c *Client) fetch(ctx context.Context, op operation, m *Memory, offset, size uint64) ([]byte, error) {
	if !m.holds(offset, size) {
		return nil, fmt.Errorf("cl: reading %d bytes at %d of %d", size, offset, m.Size)
	}
	if err := c.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer c.endTurn()
	return use(ctx, c, func(l *link) ([]byte, error) {
		if err := l.sweep(c.takeReleased()); err != nil {
			return nil, err
		}
		held := l.memory[weak.Make(m)]
		if held == nil {
			return nil, ErrLost
		}
		if held.left != nil && op == opDigest {
			return []byte(Checksum(held.left[offset:][:size])), nil
		}
		if held.left != nil {
			return slices.Clone(held.left[offset:][:size]), nil
		}
		r, err := l.call(ctx, request{Op: op, Memory: held.name, Offset: offset, Size: size}, nil, nil)
		if err != nil {
			return nil, err
		}
		if op == opDigest && size == m.Size && m.isPlain() {
			held.sum = string(r.data)
		}
		return r.data, nil
	})
}

// Release frees m on the device before the next job takes any memory. A later job may use m again.
func (c *Client) Release(m *Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.released = append(c.released, weak.Make(m))
}

func (c *Client) takeReleased() []weak.Pointer[Memory] {
	c.mu.Lock()
	defer c.mu.Unlock()
	released := c.released
	c.released = nil
	return released
}

func (c *Client) takeTurn(ctx context.Context) error {
	select {
	case c.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) endTurn() { <-c.turn }

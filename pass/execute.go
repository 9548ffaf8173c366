package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
)

// ErrTimeout means that one pass took longer than its limit.
var ErrTimeout = errors.New("timed out")

// bench is the device and the launch's memory on it, which runners with edits share.
type bench struct {
	client *cl.Client
	turn   chan struct{} // holds a token while someone uses what follows

	memories map[*launch.Memory]*cl.Memory
	window   *cl.Memory // where traces are recorded
	latest   *run
}

// run is one execution of a program.
type run struct {
	program  *instrument.Program
	plan     instrument.Plan
	recipe   recipe
	launch   *launch.Launch
	settings instrument.Settings
	limit    time.Duration // or 0 for the runner's
}

// finished is a run whose memory can still be read.
type finished struct {
	cl.Result
	elapsed          time.Duration
	out, items, bulk instrument.Reader
}

func (b *bench) take(ctx context.Context) error {
	select {
	case b.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *bench) release() { <-b.turn }

func (b *bench) profile(ctx context.Context) (device.Profile, error) {
	d, err := b.client.Device(ctx)
	if err != nil {
		return device.Profile{}, err
	}
	return profileOf(d)
}

// execute runs a job from pristine inputs, and lets collect read its results.
// If the device has no room for the job's program, it gives the job a leaner one.
func (r *Runner) execute(ctx context.Context, job *run, collect func(finished) error) error {
	err := r.attempt(ctx, job, collect)
	for leaner := job.plan; mayBeTooLarge(err) && leaner.Pass != instrument.Plain && leaner.Thrift < instrument.SparesPrivate; {
		leaner.Thrift++
		program, rewriting := instrument.Rewrite(r.Table, leaner)
		if rewriting != nil {
			return rewriting
		}
		job.plan, job.program = leaner, program
		if err = r.attempt(ctx, job, collect); err == nil {
			r.economize(leaner.Thrift)
		}
	}
	if _, rejected := errors.AsType[*cl.BuildError](err); rejected {
		err = cmp.Or(r.bench.client.Build(ctx, job.program.PinnedSource(), job.options()), err)
	}
	return rejection(err, "the device cannot build "+r.Table.Kernel.Name)
}

func (r *Runner) attempt(ctx context.Context, job *run, collect func(finished) error) error {
	// Building takes no turn, so that a slow build holds up no other pass.
	if err := r.bench.client.Build(ctx, job.source(), job.options()); err != nil {
		return err
	}
	if err := r.bench.take(ctx); err != nil {
		return err
	}
	defer r.bench.release()
	return r.executeInTurn(ctx, job, collect)
}

func (r *Runner) executeInTurn(ctx context.Context, job *run, collect func(finished) error) error {
	b, l := r.bench, job.launch
	launched := cl.Job{
		Source: job.source(), Options: job.options(), Kernel: job.program.Kernel,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, Fresh: job.program.WritesStatics(),
	}
	for i, arg := range l.Args {
		if job.program.Takes(arg) {
			launched.Args = append(launched.Args, b.argument(arg, job.program.Writes(i)))
		}
	}
	var done finished
	if job.plan.Pass != instrument.Plain {
		probes := b.probeArguments(job)
		defer b.releaseProbes(probes)
		reader := func(arg cl.Arg) instrument.Reader {
			return func(offset, size uint64) ([]byte, error) { return b.client.Read(ctx, arg.Memory, offset, size) }
		}
		done.out, done.items, done.bulk = reader(probes[1]), reader(probes[2]), reader(probes[3])
		device, err := b.client.Device(ctx)
		if err != nil {
			return err
		}
		r.reshape(&launched, job, device)
		launched.Args = append(launched.Args, probes...)
	}
	b.latest = nil
	var err error
	limit := cmp.Or(job.limit, r.options.Timeout)
	if done.Result, err = runWithin(ctx, b.client, limit, launched); errors.Is(err, ErrTimeout) {
		return fmt.Errorf("%s %w after %s; --timeout sets the limit", r.Table.Kernel.Name, ErrTimeout, limit)
	} else if err != nil {
		return err
	}
	b.latest, done.elapsed = job, max(done.KernelTime, time.Microsecond)
	if done.Unoptimized {
		r.note("the device's compiler crashed, so the kernel was built without optimisation")
	}
	if collect == nil {
		return nil
	}
	return collect(done)
}

// reshape changes the ranges that the device is given for a probed kernel, which works out its own ids.
func (r *Runner) reshape(launched *cl.Job, job *run, device cl.Device) {
	if r.Table.NeedsOffset() {
		return
	}
	launched.Offset = [3]uint64{} // a driver may compile anew for each kind of offset
	if job.program.Regrouped {
		launched.Local = [3]uint64{}
	}
	switch {
	case job.program.RunsOneGroup(job.settings):
		launched.Global = job.launch.Local
	case device.Watchdog || r.options.watchdog != 0:
		least := uint64(device.ComputeUnits)
		if r.Table.Waits() {
			const groupsPerUnit = 32 // groups that wait for each other count on running side by side
			least *= groupsPerUnit
		}
		launched.Split = &cl.Split{Group: job.launch.Local, Arg: len(launched.Args), Offset: instrument.FirstGroupOffset, Least: least}
	}
}

// runWithin limits the time from when the kernel starts, so that building does not count.
func runWithin(ctx context.Context, client *cl.Client, limit time.Duration, job cl.Job) (cl.Result, error) {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(time.Hour, func() { cancel(ErrTimeout) })
	timer.Stop()
	defer timer.Stop()
	job.Started = func() { timer.Reset(limit) }
	result, err := client.Run(limited, job)
	if err != nil && errors.Is(context.Cause(limited), ErrTimeout) {
		err = ErrTimeout
	}
	return result, err
}

func (b *bench) argument(arg launch.Arg, written bool) cl.Arg {
	switch arg.Kind {
	case launch.Value:
		return cl.Arg{Value: arg.Value}
	case launch.Local:
		return cl.Arg{Local: arg.Size}
	case launch.Sampler:
		s := arg.Sampler
		return cl.Arg{Sampler: &cl.Sampler{Normalized: s.Normalized, Addressing: cl.Addressing(s.Mode()), Linear: s.Linear()}}
	case launch.Null:
		return cl.Arg{}
	}
	part := cl.Arg{Memory: b.memory(arg), Unchanged: !written}
	if arg.Size != arg.Memory.Size {
		part.Offset, part.Size = arg.Offset, arg.Size
	}
	return part
}

// memory returns the device's copy of an argument's allocation. The probes enforce its access mode, so the device need not.
func (b *bench) memory(arg launch.Arg) *cl.Memory {
	if b.memories[arg.Memory] == nil {
		m := &cl.Memory{Size: arg.Memory.Size, Data: arg.Memory.Data, Fill: arg.Memory.Fill}
		if arg.Memory.Computed() {
			m.Source = arg.Memory
		}
		if image := arg.Image; arg.Kind == launch.Image {
			m.Image = &cl.ImageDesc{
				Type: cl.ImageType(image.Shape), Width: image.Width, Height: image.Height, Depth: image.Depth, ArraySize: image.Layers,
				ChannelOrder: uint32(image.Order), ChannelType: uint32(image.Type),
			}
		}
		b.memories[arg.Memory] = m
	}
	return b.memories[arg.Memory]
}

// probeArguments returns the arguments that a probed kernel takes after the user's.
func (b *bench) probeArguments(job *run) []cl.Arg {
	zeros := func(size uint64) cl.Arg {
		if size == 0 {
			return cl.Arg{}
		}
		return cl.Arg{Memory: &cl.Memory{Size: size}}
	}
	needs, params := job.program.Needs(), job.program.Params(job.settings)
	bulk, area := zeros(needs.Bulk), zeros(needs.Area)
	if job.plan.Pass == instrument.Trace {
		if b.window == nil {
			b.window = &cl.Memory{Size: needs.Bulk, Scratch: true}
		}
		bulk.Memory = b.window
	}
	if needs.AreaIsLocal {
		area = cl.Arg{Local: max(needs.Area, 8)}
	} else if area.Memory != nil {
		area.Memory.Scratch = true // each group clears its own
	}
	return []cl.Arg{{Memory: &cl.Memory{Size: uint64(len(params)), Data: params}}, zeros(needs.Out), zeros(needs.Items), bulk, area}
}

func (b *bench) releaseProbes(probes []cl.Arg) {
	for _, arg := range probes {
		if arg.Memory != nil && arg.Memory != b.window {
			b.client.Release(arg.Memory)
		}
	}
}

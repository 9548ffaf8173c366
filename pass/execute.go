package pass

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cldbg/cldbg/cl"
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
	pass     instrument.Pass
	launch   *launch.Launch
	settings instrument.Settings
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

func (b *bench) device(ctx context.Context) (instrument.Device, error) {
	d, err := b.client.Device(ctx)
	if err != nil {
		return instrument.Device{}, err
	}
	return describeDevice(d)
}

// execute runs a job from pristine inputs, and lets collect read its results.
func (r *Runner) execute(ctx context.Context, job *run, collect func(finished) error) error {
	// Building takes no turn, so that a slow build holds up no other pass.
	if err := r.bench.client.Build(ctx, job.program.Source, job.options()); err != nil {
		return r.buildFailure(ctx, job, err)
	}
	if err := r.bench.take(ctx); err != nil {
		return err
	}
	defer r.bench.release()
	return r.executeInTurn(ctx, job, collect)
}

func (r *Runner) buildFailure(ctx context.Context, job *run, err error) error {
	if failed := new(cl.BuildError); errors.As(err, &failed) {
		if exact := r.bench.client.Build(ctx, job.program.PinnedSource(), job.options()); exact != nil {
			err = exact
		}
	}
	return rejection(err, "the device cannot build "+r.Table.Kernel.Name)
}

func (r *Runner) executeInTurn(ctx context.Context, job *run, collect func(finished) error) error {
	b, l := r.bench, job.launch
	launched := cl.Job{
		Source: job.program.Source, Options: job.options(), Kernel: job.program.Kernel,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, Fresh: job.program.WritesStatics(),
	}
	for i, arg := range l.Args {
		launched.Args = append(launched.Args, b.argument(arg, job.program.Writes(i)))
	}
	var done finished
	if job.pass != instrument.Plain {
		probes := b.probeArguments(job)
		defer b.releaseProbes(probes)
		reader := func(arg cl.Arg) instrument.Reader {
			return func(offset, size uint64) ([]byte, error) { return b.client.Read(ctx, arg.Memory, offset, size) }
		}
		done.out, done.items, done.bulk = reader(probes[1]), reader(probes[2]), reader(probes[3])
		launched.Args = append(launched.Args, probes...)
	}
	// A trace computes its own ids, since a driver may compile anew for each offset.
	if job.pass == instrument.Trace && !r.Table.NeedsOffset() {
		if launched.Offset = [3]uint64{}; job.settings.Reach != instrument.WholeLaunch {
			launched.Global = l.Local
		}
	}

	b.latest = nil
	var err error
	if done.Result, err = r.runTimed(ctx, launched); err != nil {
		return rejection(err, "the device cannot build "+r.Table.Kernel.Name)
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

// runTimed limits the time from when the kernel starts, so that building does not count.
func (r *Runner) runTimed(ctx context.Context, job cl.Job) (cl.Result, error) {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(time.Hour, func() { cancel(ErrTimeout) })
	timer.Stop()
	defer timer.Stop()
	job.Started = func() { timer.Reset(r.options.Timeout) }
	result, err := r.bench.client.Run(limited, job)
	if err != nil && errors.Is(context.Cause(limited), ErrTimeout) {
		err = fmt.Errorf("%s %w after %s; --timeout sets the limit", r.Table.Kernel.Name, ErrTimeout, r.options.Timeout)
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
	if job.pass == instrument.Trace {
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

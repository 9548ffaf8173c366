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
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// ErrTimeout means that one pass took longer than its limit.
var ErrTimeout = errors.New("timed out")

// run is one execution of a program.
type run struct {
	program  *instrument.Program
	plan     instrument.Plan
	recipe   recipe
	launch   *launch.Launch
	settings record.Settings
	limit    time.Duration // or 0 for the runner's
}

// finished is a run whose memory can still be read.
type finished struct {
	cl.Result
	elapsed          time.Duration
	out, items, bulk record.Reader
}

// execute runs a job from pristine inputs, and lets collect read its results.
// If the device has no room for the job's program, it gives the job a leaner one. If a program with probes crashes, it switches the optimiser off.
func (x *executor) execute(ctx context.Context, job *run, collect func(finished) error) error {
	err := x.attempt(ctx, job, collect)
	for leaner := job.plan; mayBeTooLarge(err) && leaner.Recorder != nil && leaner.Thrift < lower.SparesPrivate; {
		leaner.Thrift++
		program, rewriting := instrument.Rewrite(x.Table, leaner)
		if rewriting != nil {
			return rewriting
		}
		job.plan, job.program = leaner, program
		if err = x.attempt(ctx, job, collect); err == nil {
			x.economize(leaner.Thrift)
		}
	}
	// Probes guard every access, so a crash is the driver's doing.
	if breaksDown(err) && !errors.Is(err, ErrTimeout) && job.plan.Recorder != nil && !job.recipe.unoptimized {
		job.recipe.unoptimized = true
		if x.attempt(ctx, job, collect) == nil {
			x.distrustOptimizer()
			return nil
		}
	}
	if _, rejected := errors.AsType[*cl.BuildError](err); rejected {
		err = cmp.Or(x.resources.client.Build(ctx, job.program.PinnedSource(), job.options()), err)
	}
	return rejection(err, "the device cannot build "+x.Table.Kernel.Name)
}

func (x *executor) attempt(ctx context.Context, job *run, collect func(finished) error) error {
	// Building takes no turn, so that a slow build holds up no other pass.
	if err := build(ctx, x, *job); err != nil {
		return err
	}
	if err := x.resources.take(ctx); err != nil {
		return err
	}
	defer x.resources.release()
	return x.executeInTurn(ctx, job, collect)
}

func (x *executor) executeInTurn(ctx context.Context, job *run, collect func(finished) error) error {
	res := x.resources
	d, err := res.client.Device(ctx)
	if err != nil {
		return err
	}
	launched, probes := x.deviceJob(job, d)
	defer res.releaseProbes(probes)
	var done finished
	if probes != nil {
		reader := func(arg cl.Arg) record.Reader {
			return func(offset, size uint64) ([]byte, error) { return res.client.Read(ctx, arg.Memory, offset, size) }
		}
		done.out, done.items, done.bulk = reader(probes[1]), reader(probes[2]), reader(probes[3])
	}
	res.latest = nil
	limit := cmp.Or(job.limit, x.options.Timeout)
	if d.Quirks().Has(device.CompilesWhileRunning) {
		const compileTime = 5 * time.Minute
		limit += compileTime
	}
	if done.Result, err = runWithin(ctx, res.client, limit, launched); errors.Is(err, ErrTimeout) {
		return fmt.Errorf("%s %w after %s; --timeout sets the limit", x.Table.Kernel.Name, ErrTimeout, limit)
	} else if err != nil {
		return err
	}
	res.latest, done.elapsed = job, max(done.KernelTime, time.Microsecond)
	if done.Unoptimized {
		x.note("the device's compiler crashed, so the kernel was built without optimisation")
	}
	if collect == nil {
		return nil
	}
	return collect(done)
}

// deviceJob returns a run as the device takes it, and those of its arguments that are the probes'.
func (x *executor) deviceJob(job *run, d cl.Device) (launched cl.Job, probes []cl.Arg) {
	launched = job.withoutArguments()
	for i, arg := range job.launch.Args {
		if job.program.Takes(arg) {
			launched.Args = append(launched.Args, x.resources.argument(arg, job.program.Writes(i)))
		}
	}
	if job.plan.Recorder != nil {
		probes = x.resources.probeArguments(job)
		x.reshape(&launched, job, d)
		launched.Args = append(launched.Args, probes...)
	}
	return launched, probes
}

func (job *run) withoutArguments() cl.Job {
	l := job.launch
	return cl.Job{
		Source: job.source(), Options: job.options(), Kernel: job.program.Kernel,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, Fresh: job.program.WritesStatics(),
	}
}

// reshape changes the ranges that the device is given for a probed kernel, which works out its own ids.
func (x *executor) reshape(launched *cl.Job, job *run, d cl.Device) {
	if x.Table.NeedsOffset() {
		return
	}
	l := job.launch
	if !l.HasUnequalGroups() { // which get their ids from their offset
		launched.Offset = [3]uint64{} // a driver may compile anew for each kind of offset
		if job.program.Regrouped {
			launched.Local = [3]uint64{}
		}
	}
	switch {
	case job.program.RunsOneGroup(job.settings) && l.HasUnequalGroups():
		item := l.WorkItem(job.settings.Item)
		launched.Global, launched.Local = l.LocalSizeOf(item.Group), l.LocalSizeOf(item.Group)
		launched.Offset = l.FirstOfGroup(item)
	case job.program.RunsOneGroup(job.settings):
		for dim, more := range job.settings.MoreGroups {
			launched.Global[dim] = (1 + more) * l.Local[dim]
		}
	case x.options.watchdogOf(d) != 0:
		least := uint64(d.ComputeUnits)
		if x.Table.Waits() {
			const groupsPerUnit = 32 // groups that wait for each other count on running side by side
			least *= groupsPerUnit
		}
		launched.Split = &cl.Split{Group: job.launch.Local, Arg: len(launched.Args), Offset: record.FirstGroupOffset, Least: least}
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

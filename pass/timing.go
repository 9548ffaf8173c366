package pass

import (
	"context"
	"errors"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
)

// TimeLatest repeats the last run of the latest Plain, Survey or TraceAll, and returns its time as the device measured it.
func (r *Runner) TimeLatest(ctx context.Context) (elapsed time.Duration, err error) {
	r.mu.Lock()
	job := r.result
	r.mu.Unlock()
	if job == nil {
		return 0, errors.New("no pass has run yet")
	}
	err = r.execute(ctx, job, func(done finished) error {
		elapsed = done.KernelTime
		return nil
	})
	return elapsed, err
}

// TimeSource runs the user's own text, which must need no header or extension of cldbg's,
// and returns its time as the device measured it.
func (r *Runner) TimeSource(ctx context.Context) (time.Duration, error) {
	if err := r.bench.take(ctx); err != nil {
		return 0, err
	}
	defer r.bench.release()
	l := r.Launch()
	job := cl.Job{
		Source: l.Main.Text, Options: launch.JoinWords(l.Options), Kernel: l.Kernel.Name,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
	}
	// Restoring a buffer empties the device's caches, so restore no more than a pass does.
	plain, err := r.rewrite(ctx, instrument.Plan{Pass: instrument.Plain})
	if err != nil {
		return 0, err
	}
	for i, arg := range l.Args {
		job.Args = append(job.Args, r.bench.argument(arg, plain.program.Writes(i)))
	}
	r.bench.latest = nil
	result, err := r.runTimed(ctx, job)
	return result.KernelTime, err
}

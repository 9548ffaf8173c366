package pass

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/record"
)

// Runner runs the passes of one launch. Its methods may be called from several
// goroutines, which then take turns on the device.
type Runner struct {
	*executor

	ownTime atomic.Int64 // that the user's own text took in the cross-check, or 0

	mu      sync.Mutex
	learned learned
	result  *run // the latest that ran the whole launch for its outputs
	traced  *run // the latest Trace
	real    *run // of the user's own text
}

// learned is what a survey has shown of the launch.
type learned struct {
	budget    int64 // enough for every work-item that ends
	reach     record.Reach
	endless   bool      // some loop never ends
	proven    bool      // and all such loops are stopped by proof
	bitwise   bool      // unset values must be followed bit by bit
	undefined bool      // bad results of arithmetic were used
	failed    ItemSet   // the work-items with a finding
	baseline  *baseline // nil if there is no survey whose outputs others must repeat
}

func (r *Runner) known() learned {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.learned
}

// WithEdits returns a runner of the same launch that repeats these assignments.
func (r *Runner) WithEdits(edits []record.Edit) *Runner {
	known := r.known()
	return &Runner{executor: r.withEdits(edits), learned: learned{reach: known.reach, bitwise: known.bitwise, undefined: known.undefined}}
}

// Source returns what the device gets for a pass. For a Survey that is the detailed one, which says where each fault is.
func (r *Runner) Source(of recorder.Recorder) (string, error) {
	plan := instrument.Plan{Recorder: of}
	if of == (recorder.Survey{}) {
		plan.Detail = record.SuspectFault
	}
	job, err := r.rewrite(context.Background(), plan)
	if err != nil {
		return "", err
	}
	return job.program.Source, nil
}

// Plain runs the kernel with no probes, and returns what it printed.
func (r *Runner) Plain(ctx context.Context) (printed string, err error) {
	job, err := r.rewrite(ctx, instrument.Plan{})
	if err != nil {
		return "", err
	}
	r.options.Progress("running " + r.Table.Kernel.Name)
	err = r.execute(ctx, &job, func(done finished) error {
		printed = done.Output
		if done.OutputCut {
			r.note("the kernel printed more than can be kept, and the rest is lost")
		}
		return nil
	})
	r.keep(&job)
	return printed, err
}

func (r *Runner) keep(job *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result = job
}

// Output returns a buffer or image as the latest Plain, Survey or TraceAll left it.
// If other passes have used the device since, it repeats that one.
func (r *Runner) Output(ctx context.Context, arg int) (data []byte, err error) {
	r.mu.Lock()
	job := r.result
	r.mu.Unlock()
	if job == nil {
		if _, err := r.Survey(ctx); err != nil {
			return nil, err
		}
		return r.Output(ctx, arg)
	}
	return r.read(ctx, job, arg)
}

// RealOutput returns a buffer or image as the user's own text leaves it, built as their program would build it.
// That has no guards, so only a kernel that a survey has found sound should be asked.
func (r *Runner) RealOutput(ctx context.Context, arg int) ([]byte, error) {
	r.mu.Lock()
	job := r.real
	r.mu.Unlock()
	if job == nil || job.launch != r.Launch() {
		job = r.original(recipe{})
		if err := r.runOriginal(ctx, job, nil); err != nil {
			return nil, err
		}
		r.mu.Lock()
		r.real = job
		r.mu.Unlock()
	}
	return r.read(ctx, job, arg)
}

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

// TimeSource runs the user's own text, and returns its time as the device measured it.
func (r *Runner) TimeSource(ctx context.Context) (elapsed time.Duration, err error) {
	err = r.runOriginal(ctx, r.original(recipe{}), func(done finished) error {
		elapsed = done.KernelTime
		return nil
	})
	return elapsed, err
}

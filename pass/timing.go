package pass

import (
	"context"
	"errors"
	"time"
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

// TimeSource runs the user's own text, and returns its time as the device measured it.
func (r *Runner) TimeSource(ctx context.Context) (elapsed time.Duration, err error) {
	err = r.runOriginal(ctx, r.original(recipe{}), func(done finished) error {
		elapsed = done.KernelTime
		return nil
	})
	return elapsed, err
}

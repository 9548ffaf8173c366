package main

// The row that reads the device's own clock.

import (
	"context"
	"fmt"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
)

// kernelTimer times kernels on the device.
type kernelTimer struct {
	*bench
	timings map[string]kernelTimes // by .sim file, since two rows show them
}

// kernelTimes is how long the device took over one launch.
type kernelTimes struct {
	own, bounds, all time.Duration
	passes           int // that the survey with all checks needed; only its last is timed
}

func (b *kernelTimer) kernelRow(ctx context.Context) error {
	b.say("\nFrom the device's profiling events, so without filling buffers or clearing shadow memory. " +
		"Where a survey needs several passes, only the last is timed.")
	header := []string{"User's source", "Asserts and bounds", "Slowdown", "All checks", "Slowdown", "Passes"}
	b.eachKernel(ctx, b.timedSize(), header, func(ctx context.Context, w workload) ([]any, error) {
		t, err := b.timeKernel(ctx, w)
		return []any{t.own, t.bounds, times(t.bounds, t.own), t.all, times(t.all, t.own), t.passes}, err
	})
	return nil
}

func (b *kernelTimer) timeKernel(ctx context.Context, w workload) (kernelTimes, error) {
	if t, ok := b.timings[w.path]; ok {
		return t, nil
	}
	client := cl.Connect(cl.Config{Device: b.Device})
	defer func() { _ = client.Close() }() // it always returns nil
	var passes int
	all, err := b.open(ctx, client, w, func(string) { passes++ })
	if err != nil {
		return kernelTimes{}, err
	}
	bounds, err := pass.New(client, all.Program, all.Launch(), pass.Options{Checks: []diag.Kind{diag.Assert, diag.OutOfBounds}})
	if err != nil {
		return kernelTimes{}, err
	}
	for _, r := range []*pass.Runner{bounds, all} {
		if err := expectClean(ctx, r); err != nil {
			return kernelTimes{}, err
		}
	}
	own := func() (time.Duration, error) { return all.TimeSource(ctx) }
	if _, err := own(); err != nil { // like the others, it has then run once
		return kernelTimes{}, err
	}
	t, err := b.medians(own,
		func() (time.Duration, error) { return bounds.TimeLatest(ctx) },
		func() (time.Duration, error) { return all.TimeLatest(ctx) })
	if err != nil {
		return kernelTimes{}, err
	}
	b.timings[w.path] = kernelTimes{own: t[0], bounds: t[1], all: t[2], passes: passes}
	return b.timings[w.path], nil
}

// expectClean surveys a correct kernel. Even a warning fails, since it may mean that a check was left out.
func expectClean(ctx context.Context, r *pass.Runner) error {
	report, err := r.Survey(ctx)
	if err == nil && len(report.Findings) > 0 {
		f := report.Findings[0]
		err = fmt.Errorf("cldbg did not pass the kernel: %s: %s", f.Kind, f.Message)
	}
	return err
}

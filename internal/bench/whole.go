package main

// The rows that time whole processes.

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// wholeRuns times programs from start to finish.
type wholeRuns struct {
	*bench
	simulated map[string]outcome // Oclgrind's, by .sim file, since two rows show them
}

// warmUp fills the caches for a cldbg command. It returns its timer, and the outcome of a warm run with the peak memory.
func (b *wholeRuns) warmUp(ctx context.Context, args ...string) (timer, outcome, error) {
	p := b.cldbg(b.warmCache(), args...)
	if _, err := b.execute(ctx, p); err != nil {
		return nil, outcome{}, err
	}
	watched := p
	watched.watchEvery = time.Millisecond
	o, err := b.execute(ctx, watched)
	return b.timer(ctx, p), o, err
}

func (b *wholeRuns) timer(ctx context.Context, p program) timer {
	return func() (time.Duration, error) {
		o, err := b.execute(ctx, p)
		return o.elapsed, err
	}
}

func (b *wholeRuns) checkRow(ctx context.Context) error {
	if err := require("oclgrind-kernel"); err != nil {
		return err
	}
	b.say("\nWhole processes with warm caches: `cldbg check` and `oclgrind-kernel --data-races --uninitialized`. " +
		"Memory is the resident peak, of cldbg and its worker together. At the large size Oclgrind is not run: its time is ten times the usual.")
	header := []string{"Oclgrind", "cldbg", "Faster by", "Buffers", "Oclgrind's memory", "cldbg's memory"}
	b.eachKernel(ctx, usual, header, func(ctx context.Context, w workload) ([]any, error) {
		check, ours, err := b.warmUp(ctx, "check", w.path)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(ours.output, "no findings") {
			return nil, fmt.Errorf("cldbg did not pass the kernel: %s", excerpt(ours.output))
		}
		t, err := b.medians(check)
		if err != nil {
			return nil, err
		}
		theirs, err := b.oclgrind(ctx, w)
		if err != nil {
			return nil, err
		}
		buffers, err := w.buffers()
		return []any{theirs.elapsed, t[0], times(theirs.elapsed, t[0]), buffers, theirs.peak, ours.peak}, err
	})
	return nil
}

// oclgrind checks a launch once. At the large size that would take hours in all, so its time is scaled from the usual one.
func (b *wholeRuns) oclgrind(ctx context.Context, w workload) (outcome, error) {
	if w.size == large {
		smaller, err := b.prepare(w.kernel, usual)
		if err != nil {
			return outcome{}, err
		}
		o, err := b.oclgrind(ctx, smaller)
		return outcome{elapsed: largeFactor * o.elapsed}, err
	}
	if o, ok := b.simulated[w.path]; ok {
		return o, nil
	}
	o, err := b.execute(ctx, program{
		words: []string{"oclgrind-kernel", "--data-races", "--uninitialized", w.path}, dir: filepath.Dir(w.path), watchEvery: 50 * time.Millisecond,
	})
	if err != nil {
		return o, err
	}
	// Printing reports would slow it down, and it exits with 0 even then.
	if strings.TrimSpace(o.output) != "" {
		return o, fmt.Errorf("oclgrind-kernel did not pass the kernel: %s", excerpt(o.output))
	}
	b.simulated[w.path] = o
	return o, nil
}

func (b *wholeRuns) coldRow(ctx context.Context) error {
	b.say("\nWhole processes, each with empty caches. The first prompt is `cldbg FILE --batch` with no commands.")
	cold := func(args ...string) timer {
		return func() (time.Duration, error) {
			cache, err := b.coldCache()
			if err != nil {
				return 0, err
			}
			return b.timer(ctx, b.cldbg(cache, args...))()
		}
	}
	header := []string{"`run`", "`check`", "of `run`", "First prompt", "of `run`"}
	b.eachKernel(ctx, small, header, func(_ context.Context, w workload) ([]any, error) {
		t, err := b.medians(cold("run", w.path), cold("check", w.path), cold(w.path, "--batch"))
		if err != nil {
			return nil, err
		}
		return []any{t[0], t[1], times(t[1], t[0]), t[2], times(t[2], t[0])}, nil
	})
	return nil
}

func (b *wholeRuns) promptRow(ctx context.Context) error {
	b.say("\nWhole processes with warm caches. The first prompt is `cldbg FILE --batch` with no commands, which waits for the survey.")
	header := []string{"`run`", "First prompt", "of `run`", "Buffers", "`run`'s memory", "Prompt's memory"}
	b.eachKernel(ctx, small, header, func(ctx context.Context, w workload) ([]any, error) {
		run, ran, err := b.warmUp(ctx, "run", w.path)
		if err != nil {
			return nil, err
		}
		prompt, prompted, err := b.warmUp(ctx, w.path, "--batch")
		if err != nil {
			return nil, err
		}
		t, err := b.medians(run, prompt)
		if err != nil {
			return nil, err
		}
		buffers, err := w.buffers()
		return []any{t[0], t[1], times(t[1], t[0]), buffers, ran.peak, prompted.peak}, err
	})
	return nil
}

package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
)

// What is saved of a program unless --launch gives a closed range.
const (
	maxSavedPerKernel = 100
	maxSavedBytes     = 1 << 30
)

type recordCmd struct {
	Output string `short:"o" required:"" placeholder:"DIR" help:"The folder for the .cldbg files."`
	Kernel string `placeholder:"NAME" help:"Only the launches of this kernel."`
	launchFlag
}

func (c *recordCmd) Run(ctx context.Context, a *app) error {
	h, err := newHost(a, "", launch.Flags{Kernel: c.Kernel}, c.Numbers)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Output, 0o777); err != nil {
		return err
	}
	program, err := h.recordHistory(ctx, c.Output)
	if err != nil {
		return err
	}
	all := program.Launches()
	saved := slices.DeleteFunc(slices.Clone(all), func(c *history.Command) bool { return c.Launch.File == "" })
	a.stderr.say("Saved %d of %s in %s.", len(saved), launches(len(all)), c.Output)
	return ctx.Err()
}

// A quota is what has been saved of some launches.
type quota struct {
	unlimited      bool
	taken, skipped map[string]int // by kernel
	size           atomic.Int64
}

func newQuota(unlimited bool) *quota {
	return &quota{unlimited: unlimited, taken: map[string]int{}, skipped: map[string]int{}}
}

func (q *quota) admits(kernel string) bool {
	if !q.unlimited && (q.taken[kernel] >= maxSavedPerKernel || q.size.Load() >= maxSavedBytes) {
		q.skipped[kernel]++
		return false
	}
	q.taken[kernel]++
	return true
}

// recordHistory runs the program, and saves its history in folder with the selected launches, within the limits.
// It is an error if there is none.
func (h *host) recordHistory(ctx context.Context, folder string) (*history.Program, error) {
	program := &history.Program{Words: h.program, Folder: folder}
	selection, chosen, earlier := h.selection(), newQuota(h.numbers.last != 0), newQuota(false)
	quotaOf := func(l *history.Launch) *quota {
		if selection.Has(l.Kernel, l.Number) {
			return chosen
		}
		return earlier
	}
	config := capture.Config{Select: selection, Want: func(l *history.Launch) bool { return quotaOf(l).admits(l.Kernel) }}
	if h.withEarlier {
		config.Select = capture.Selection{Last: selection.Last}
	}
	saved, failed := 0, map[string]bool{}
	config.Take = func(e capture.Entry) error {
		program.Add(e.Command)
		l := e.Launch
		if l == nil || !l.Selected {
			return nil
		}
		l.Selected = quotaOf(l) == chosen
		if key := l.Kernel + l.Missing; e.Err != nil && l.Selected && !failed[key] {
			failed[key] = true
			h.stderr.say("warning: launch %d, of %s, cannot be captured: %v", l.Number, l.Kernel, e.Err)
		}
		if e.Recording == nil {
			return nil
		}
		if l.Selected {
			saved++
		}
		path, err := program.SaveLaunch(l, e.Recording)
		if info, missing := os.Stat(path); missing == nil {
			quotaOf(l).size.Add(info.Size())
		}
		return err
	}
	summary, err := h.run(ctx, newReplayer(ctx, h), config)
	for _, kernel := range slices.Sorted(maps.Keys(chosen.skipped)) {
		h.stderr.say("note: left out %s of %s, past the limit of %d a kernel and %d GiB in all; --launch N-M takes any",
			launches(chosen.skipped[kernel]), kernel, maxSavedPerKernel, maxSavedBytes>>30)
	}
	switch {
	case err != nil:
		return nil, err
	case len(chosen.taken) == 0:
		return nil, h.noneSelected(ctx, summary)
	case saved == 0:
		return nil, errors.New("no launch could be captured")
	}
	return program, program.Save()
}

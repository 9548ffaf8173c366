package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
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
	saved, summary, err := h.record(ctx, c.Output)
	if err != nil {
		return err
	}
	a.stderr.say("Saved %d of %s in %s.", len(saved), launches(summary.Launches), c.Output)
	return ctx.Err()
}

// recordHistory runs the program, and saves its history in folder.
func (h *host) recordHistory(ctx context.Context, folder string) (*history.Program, error) {
	if _, _, err := h.record(ctx, folder); err != nil {
		return nil, err
	}
	return history.Load(folder)
}

// A savedLaunch is a .cldbg file.
type savedLaunch struct {
	number               uint64
	kernel, detail, path string
	device               launch.Device
}

// record saves the selected launches in folder, within the limits. It is an error if there is none.
func (h *host) record(ctx context.Context, folder string) ([]savedLaunch, capture.Summary, error) {
	var saved []savedLaunch
	var size int64
	taken, skipped, failed := map[string]int{}, map[string]int{}, map[string]bool{}
	want := func(kernel string) bool {
		if h.numbers.last == 0 && (taken[kernel] >= maxSavedPerKernel || size >= maxSavedBytes) {
			skipped[kernel]++
			return false
		}
		taken[kernel]++
		return true
	}
	summary, err := h.run(ctx, want, func(l capture.Launch) error {
		if l.Err != nil {
			if key := l.Kernel + l.Err.Error(); !failed[key] {
				failed[key] = true
				h.stderr.say("warning: launch %d, of %s, cannot be captured: %v", l.Number, l.Kernel, l.Err)
			}
			return nil
		}
		path := filepath.Join(folder, label(l)+".cldbg")
		if err := l.Recording.Save(path); err != nil {
			return err
		}
		saved = append(saved, savedLaunch{l.Number, l.Kernel, describe(l.Recording), path, l.Device})
		info, err := os.Stat(path)
		if err == nil {
			size += info.Size()
		}
		return err
	})
	for _, kernel := range slices.Sorted(maps.Keys(skipped)) {
		h.stderr.say("note: left out %s of %s, past the limit of %d a kernel and %d GiB in all; --launch N-M takes any",
			launches(skipped[kernel]), kernel, maxSavedPerKernel, maxSavedBytes>>30)
	}
	if err == nil && len(saved) == 0 {
		err = errors.New("no launch could be captured")
	}
	slices.SortFunc(saved, func(a, b savedLaunch) int { return cmp.Compare(a.number, b.number) })
	return saved, summary, err
}

// describe tells a launch from the others of its kernel.
func describe(r *launch.Recording) string {
	text := "global " + diag.FormatID(r.Global, r.Dims)
	if r.Local[0] != 0 {
		text += ", local " + diag.FormatID(r.Local, r.Dims)
	}
	for _, arg := range r.Args {
		if t := arg.Param.Type; arg.Kind == launch.Value && t.IsNumeric() && len(arg.Value) == t.Size() {
			text += fmt.Sprintf(", %s=%s", arg.Param.Name, value.New(t, arg.Value))
		}
	}
	return text
}

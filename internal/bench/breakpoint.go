package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	breakItems = 1 << 20
	breakLine  = 5       // of saxpy.cl
	gdbItems   = 1 << 14 // gdb would take minutes over breakItems
)

func (b *bench) breakRow(ctx context.Context) error {
	path, err := b.writeSim("saxpy", "break", saxpy(breakItems))
	if err != nil {
		return err
	}
	b.say("\nFrom `break %d if i == N` to the stop, in the last of saxpy's %d work-items.", breakLine, breakItems)
	var cache string
	// Each measurement has a process of its own, so that no answer is remembered.
	measure := func(last int) (elapsed time.Duration, err error) {
		err = b.atPrompt(ctx, cache, []string{path}, func(p prompt) (err error) {
			elapsed, err = stopwatch(func() error { return p.runTo(breakLine, "i", last) })
			return err
		})
		return elapsed, err
	}
	t, err := b.medians(
		func() (_ time.Duration, err error) {
			if cache, err = b.coldCache(); err != nil {
				return 0, err
			}
			return measure(breakItems - 1)
		},
		func() (time.Duration, error) { return measure(breakItems - 1) },
		func() (time.Duration, error) { return measure(breakItems - 2) })
	if err != nil {
		return err
	}
	first, repeated, changed := t[0], t[1], t[2]

	perHit, gdbErr := b.timeGDB(ctx)
	table := b.newTable("Break", "Time", "Faster than gdb by")
	add := func(name string, d time.Duration) {
		if gdbErr != nil {
			table.print(name, []any{d, "unknown"})
		} else {
			table.print(name, []any{d, times(perHit*breakItems, d)})
		}
	}
	add("First, after a cold start", first)
	add("Repeated, from the driver's cache", repeated)
	add("First with another N, after a warm start", changed)
	if gdbErr == nil {
		add(fmt.Sprintf("gdb on PoCL, scaled from %d hits at %.0f a second", gdbItems, 1/perHit.Seconds()), perHit*breakItems)
	} else {
		b.fail("gdb", gdbErr)
	}
	return nil
}

func stopwatch(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}

// timeGDB returns how long gdb takes to test a condition in one work-item. saxpy.cl is in the temporary folder.
func (b *bench) timeGDB(ctx context.Context) (time.Duration, error) {
	if err := require("gdb", "cc"); err != nil {
		return 0, err
	}
	host := filepath.Join(b.dir, "saxpy-host")
	if _, err := b.execute(ctx, program{words: []string{"cc", "-o", host, filepath.Join("peers", "saxpy.c"), "-lOpenCL"}, dir: b.dir}); err != nil {
		return 0, err
	}
	// PoCL shows each variable as an array over the group, so the condition picks the last group, once for each launch.
	const hits = 2 * groupSize
	words := []string{"gdb", "-nx", "-batch"}
	for _, command := range []string{
		"set debuginfod enabled off", "set breakpoint pending on",
		fmt.Sprintf("break saxpy.cl:%d if i[0][0][0] == %d", breakLine, gdbItems-groupSize), fmt.Sprintf("ignore 1 %d", hits), "run", "info breakpoints",
	} {
		words = append(words, "-ex", command)
	}
	o, err := b.execute(ctx, program{
		words: append(words, "--args", host, strconv.Itoa(gdbItems)), dir: b.dir, env: []string{"POCL_CACHE_DIR=" + filepath.Join(b.dir, "gdb")},
	})
	if err != nil {
		return 0, err
	}
	if !strings.Contains(o.output, fmt.Sprintf("already hit %d times", hits)) {
		return 0, fmt.Errorf("gdb did not meet the condition %d times: %s", hits, excerpt(o.output))
	}
	elapsed, err := reportedTime(o.output)
	return elapsed / gdbItems, err
}

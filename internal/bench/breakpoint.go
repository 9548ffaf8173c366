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

// question asks a launch something that the device must compile. Each variant is another expression.
type question func(p prompt, variant int) error

func breakQuestion(p prompt, variant int) error {
	last := breakItems - 1
	return p.runTo(breakLine, fmt.Sprintf("i%s == %d", strings.Repeat(" * 1", variant), last), "i", last)
}

func acrossQuestion(p prompt, variant int) error {
	return p.ask("across get_global_id(0) * a"+strings.Repeat(" * a", variant), strconv.Itoa(breakItems))
}

// thinking is how long a quick typist takes over a command.
const thinking = 2 * time.Second

func (b *interactions) breakRow(ctx context.Context) error {
	path, err := b.writeSim("saxpy", "break", saxpy(breakItems))
	if err != nil {
		return err
	}
	b.say("\nFrom `break %d if i == N` to the stop, in the last of saxpy's %d work-items, and from `across` to its answer. "+
		"Each is the first command of its process.", breakLine, breakItems)
	breaks, err := b.timeQuestion(ctx, path, breakQuestion)
	if err != nil {
		return err
	}
	acrosses, err := b.timeQuestion(ctx, path, acrossQuestion)
	if err != nil {
		return err
	}
	perHit, gdbErr := b.timeGDB(ctx)
	table := b.newTable("When", "Break", "Faster than gdb by", "`across`")
	for i, when := range []string{"New, with cold caches", "Repeated", "New, with warm caches", "The same, after " + spell(thinking) + " at the prompt"} {
		var faster any = "unknown"
		if gdbErr == nil {
			faster = times(perHit*breakItems, breaks[i])
		}
		table.print(when, []any{breaks[i], faster, acrosses[i]})
	}
	if gdbErr != nil {
		b.fail("gdb", gdbErr)
	} else {
		b.say("\ngdb on PoCL would take %s, scaled from %d hits at %.0f a second.", spell(perHit*breakItems), gdbItems, 1/perHit.Seconds())
	}
	return nil
}

// timeQuestion gives each measurement a process of its own, so that no answer is remembered.
func (b *interactions) timeQuestion(ctx context.Context, path string, ask question) ([]time.Duration, error) {
	var cache string
	measure := func(variant int, pause time.Duration) timer {
		return func() (elapsed time.Duration, err error) {
			err = b.atPrompt(ctx, cache, []string{path}, func(p prompt) (err error) {
				time.Sleep(pause)
				elapsed, err = stopwatch(func() error { return ask(p, variant) })
				return err
			})
			return elapsed, err
		}
	}
	cold := func() (_ time.Duration, err error) {
		if cache, err = b.coldCache(); err != nil {
			return 0, err
		}
		return measure(0, 0)()
	}
	return b.medians(cold, measure(0, 0), measure(1, 0), measure(2, thinking))
}

func stopwatch(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}

// timeGDB returns how long gdb takes to test a condition in one work-item. saxpy.cl is in the temporary folder.
func (b *interactions) timeGDB(ctx context.Context) (time.Duration, error) {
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

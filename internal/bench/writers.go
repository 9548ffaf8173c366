package main

import (
	"context"
	"fmt"
	"time"
)

const writersItems = 1 << 24

// writersRow times each question as the first of a process, so that no answer is remembered.
func (b *wholeRuns) writersRow(ctx context.Context) error {
	path, err := b.writeSim("saxpy", "writers", saxpy(writersItems))
	if err != nil {
		return err
	}
	b.say("\nWho stores to the last of saxpy's %d elements, with warm caches. Each time is that of a whole process.", writersItems)
	element := fmt.Sprintf("y[%d]", writersItems-1)
	asking := func(command string) timer {
		return func() (time.Duration, error) {
			return stopwatch(func() error {
				return b.atPrompt(ctx, b.warmCache(), []string{path}, func(p prompt) error {
					return p.ask(command+" "+element, fmt.Sprint("work-item ", writersItems-1))
				})
			})
		}
	}
	check, _, err := b.warmUp(ctx, "check", path)
	if err != nil {
		return err
	}
	writers, final := asking("writers"), asking("why -final")
	if _, err := final(); err != nil { // it builds all that writers needs too
		return err
	}
	took, err := b.medians(check, writers, final)
	if err != nil {
		return err
	}
	table := b.newTable("Command", "Time", "Of a `check`")
	for i, command := range []string{"`check`", "`writers`", "`why -final`"} {
		table.print(command, []any{took[i], times(took[i], took[0])})
	}
	return nil
}

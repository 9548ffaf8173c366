package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// interactions times the debugger's answers.
type interactions struct{ *bench }

const (
	loopLine   = 8 // the first statement in mandelbrot.cl's loop
	maxSamples = 500
	patience   = 15 * time.Second // for the samples of one action

	// Every work-item of this row of mandelbrot's picture lies in the set, and loops to the limit.
	firstColumn, columns, middleRow = 256, 128, 256
)

// debugger is a front end that has stopped in the loop.
type debugger interface {
	step() error
	print() error
	// focus moves to the nth of the other work-items, of which it can reach others().
	focus(n int) error
	others() int
}

func (b *interactions) latencyRow(ctx context.Context) error {
	b.say("\nFrom a request to its answer, through pipes, in mandelbrot's loop with warm caches. " +
		"In DAP a step includes the stack trace after it. Each change is to a work-item not yet visited, and the first comes at once.")
	iterations := map[size]int{small: 10_000, usual: 1_000_000, large: 10_000_000, huge: 10_000_000}
	depths := []int{1}
	for _, s := range b.sizes(usual) {
		depths = append(depths, iterations[s])
	}
	t := b.newTable("Action", "Front end", "Iteration", "Samples", "Median", "99th percentile", "Longest")
	defer t.close()
	for _, depth := range depths {
		launch := []string{
			b.source("mandelbrot"), "--global", fmt.Sprintf("%d,1", columns), "--offset", fmt.Sprintf("%d,%d", firstColumn, middleRow),
			"--arg", "out[512*512]", "--arg", "n=512", "--arg", fmt.Sprintf("limit=%d", depth+maxSamples),
		}
		frontEnds := []struct {
			name string
			open func(ctx context.Context, launch []string, depth int, use func(debugger) error) error
		}{{"batch", b.stopAtPrompt}, {"DAP", b.stopInEditor}}
		for _, front := range frontEnds {
			err := front.open(ctx, launch, depth, func(d debugger) error {
				for _, action := range actions(d) {
					t.measure(action.name, func() ([]any, error) {
						samples, err := action.sample()
						if err != nil {
							return nil, err
						}
						return []any{front.name, depth, len(samples), percentile(samples, 50), percentile(samples, 99), slices.Max(samples)}, nil
					})
				}
				return nil
			})
			if err != nil {
				return fmt.Errorf("%s at iteration %d: %w", front.name, depth, err)
			}
		}
	}
	return nil
}

// action is something that a user does again and again.
type action struct {
	name  string
	limit int
	do    func(n int) error
}

func actions(d debugger) []action {
	return []action{
		{"step", maxSamples, func(int) error { return d.step() }},
		{"print", maxSamples, func(int) error { return d.print() }},
		{"change work-item", d.others(), d.focus},
	}
}

func (a action) sample() (samples []time.Duration, err error) {
	for start := time.Now(); len(samples) < a.limit && time.Since(start) < patience; {
		d, err := stopwatch(func() error { return a.do(len(samples)) })
		if err != nil {
			return nil, err
		}
		samples = append(samples, d)
	}
	return samples, nil
}

func (p prompt) step() error     { return p.ask("step", "\t") }
func (p prompt) print() error    { return p.ask("print z", " = {") }
func (p prompt) focus(int) error { return p.ask("wi +", "\t") }
func (p prompt) others() int     { return columns - 1 }

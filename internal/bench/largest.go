package main

// The row that times cold builds of the largest kernels that others wrote.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/internal/suites/programs"
	"github.com/cldbg/cldbg/record"
)

const largestCount = 10

// An outsideKernel is one kernel of a suite's program.
type outsideKernel struct {
	programs.Program
	name string
	size int // its statements, loops and calls, with those of its helpers
}

// largestOf returns the largest kernels of some programs, taking at most so many of each.
func largestOf(all []programs.Program, each int) (largest []outsideKernel, err error) {
	keepLargest := func(list []outsideKernel, count int) []outsideKernel {
		slices.SortStableFunc(list, func(a, b outsideKernel) int { return b.size - a.size })
		return list[:min(len(list), count)]
	}
	for _, p := range all {
		unit, err := p.Compile()
		if err != nil {
			return nil, err
		}
		var own []outsideKernel
		for _, kernel := range unit.Kernels() {
			table, err := record.NewTable(unit, kernel)
			if err != nil {
				return nil, err
			}
			own = append(own, outsideKernel{p, kernel.Name, len(table.Points)})
		}
		largest = append(largest, keepLargest(own, each)...)
	}
	return keepLargest(largest, largestCount), nil
}

// longestFiles keeps the programs with the most bytes, since compiling a thousand to compare them takes minutes.
func longestFiles(all []programs.Program) []programs.Program {
	size := func(p programs.Program) int64 {
		if file, err := os.Stat(p.Path); err == nil {
			return file.Size()
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b programs.Program) int { return cmp.Compare(size(b), size(a)) })
	return all[:min(len(all), largestCount)]
}

func largestRow(ctx context.Context, b *bench) error {
	if b.Suites == "" {
		return fmt.Errorf("%w, since --suites is not given", errSkipped)
	}
	darktable, missing := programs.Darktable(filepath.Join(b.Suites, "darktable"))
	hashcat, err := programs.Hashcat(filepath.Join(b.Suites, "hashcat"))
	if err := errors.Join(missing, err); err != nil {
		return err
	}
	b.say("\nWhole processes with no program in any cache. The launch is the one that cldbg assumes, given as flags.")
	return errors.Join(largestTable(ctx, b, "darktable", darktable, largestCount), largestTable(ctx, b, "hashcat", longestFiles(hashcat), 1))
}

func largestTable(ctx context.Context, b *bench, title string, all []programs.Program, each int) error {
	largest, err := largestOf(all, each)
	if err != nil {
		return err
	}
	t := b.newTable(title, "Points", "`run`", "`check`", "of `run`", "First prompt", "of `run`")
	defer t.close()
	for _, k := range largest {
		if name := filepath.Base(k.Path) + " " + k.name; b.Kernels == nil || b.Kernels.MatchString(name) {
			t.measure(name, func() ([]any, error) { return k.measure(ctx, &b.workspace) })
		}
	}
	t.summarize()
	return nil
}

var assumedFlags = regexp.MustCompile(`(?m)^Assumed: (.*)`)

func (k outsideKernel) measure(ctx context.Context, b *workspace) ([]any, error) {
	launch := []string{k.Path, "--kernel", k.name}
	for _, dir := range k.Flags.Includes {
		launch = append(launch, "-I", dir)
	}
	for _, macro := range k.Flags.Defines {
		launch = append(launch, "-D", macro)
	}
	// With a size that is assumed, run would need a survey too.
	first, err := executeCold(ctx, b, slices.Concat([]string{"check"}, launch))
	if err != nil {
		return nil, err
	}
	if line := assumedFlags.FindStringSubmatch(first.output); line != nil {
		assumed, err := shell.Split(line[1])
		if err != nil {
			return nil, err
		}
		launch = append(launch, assumed...)
	}
	cold := func(word string) timer {
		return func() (time.Duration, error) {
			o, err := executeCold(ctx, b, slices.Concat([]string{word}, launch))
			return o.elapsed, err
		}
	}
	took, err := b.medians(cold("run"), cold("check"), cold("--batch"))
	if err != nil {
		return nil, err
	}
	return []any{k.size, took[0], took[1], times(took[1], took[0]), took[2], times(took[2], took[0])}, nil
}

// executeCold runs cldbg with only the driver's macros and the self-test cached. Findings are no error.
func executeCold(ctx context.Context, b *workspace, args []string) (outcome, error) {
	cache := filepath.Join(b.dir, "facts")
	for _, built := range []string{"pocl", "cuda", "cldbg/binaries"} {
		if err := os.RemoveAll(filepath.Join(cache, built)); err != nil {
			return outcome{}, err
		}
	}
	o, err := b.execute(ctx, b.cldbg(cache, args...))
	if exit, ended := errors.AsType[*exec.ExitError](err); ended && exit.ExitCode() == 1 {
		err = nil
	}
	return o, err
}

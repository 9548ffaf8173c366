package main

import (
	"bufio"
	"context"
	"errors"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

type runCmd struct {
	File string `arg:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	outFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`
}

func (c *runCmd) Run(ctx context.Context, a *app) error {
	if len(c.Launch.Expect) > 0 {
		return usageError("run does not compare outputs; give --expect to check, or to the debugger")
	}
	runner, err := a.open(ctx, c.File, c.Launch, []diag.Kind{diag.OutOfBounds})
	if err != nil {
		return err
	}
	if err := fitBuffers(ctx, a, runner); err != nil {
		return err
	}
	printed, err := runner.Plain(ctx)
	a.printNotes(runner)
	if err != nil {
		return err
	}
	a.stdout.print(diag.Clean(printed))
	out := bufio.NewWriter(a.stdout)
	for i, arg := range runner.Launch().Args {
		if arg.Dump == nil {
			continue
		}
		data, err := runner.Output(ctx, i)
		if err != nil {
			return err
		}
		if err := errors.Join(arg.WriteDump(out, data), out.Flush()); err != nil {
			return err
		}
	}
	return c.writeBuffers(ctx, runner)
}

// fitBuffers grows the buffers whose size was assumed, since nothing guards a plain run.
func fitBuffers(ctx context.Context, a *app, runner *pass.Runner) error {
	if !slices.ContainsFunc(runner.Launch().Args, func(arg launch.Arg) bool { return arg.Assumed&launch.GuessedSize != 0 }) {
		return nil
	}
	report, err := runner.Survey(ctx)
	if err != nil {
		a.printNotes(runner)
		return err
	}
	for _, f := range report.Findings {
		if f.Kind == diag.OutOfBounds {
			a.stderr.say("note: this run is not guarded against %s: %s", f.Pos, f.Message)
		}
	}
	return nil
}

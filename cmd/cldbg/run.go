package main

import (
	"bufio"
	"context"
	"errors"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

type runCmd struct {
	File string `arg:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	outFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`
}

func (c *runCmd) Run(ctx context.Context, a *app) error {
	runner, err := a.open(ctx, c.File, c.Launch)
	if err != nil {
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

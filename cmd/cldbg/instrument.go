package main

import (
	"context"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
)

type instrumentCmd struct {
	File string `arg:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	Pass string `enum:"survey,trace,query,plain" default:"survey" help:"Which build to print: ${enum}."`
	checksFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`
}

func (c *instrumentCmd) Run(ctx context.Context, a *app) error {
	runner, err := a.open(ctx, c.File, c.Launch, c.Checks)
	if err != nil {
		return err
	}
	passes := map[string]instrument.Pass{
		"survey": instrument.Survey, "trace": instrument.Trace, "query": instrument.Query, "plain": instrument.Plain,
	}
	source, err := runner.Source(passes[c.Pass])
	a.stdout.print(diag.Clean(source))
	return err
}

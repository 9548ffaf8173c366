package main

import (
	"context"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/recorder"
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
	passes := map[string]recorder.Recorder{
		"survey": recorder.Survey{}, "trace": recorder.Trace{}, "query": recorder.Stops{}, "plain": nil,
	}
	source, err := runner.Source(passes[c.Pass])
	a.stdout.print(diag.Clean(source))
	return err
}

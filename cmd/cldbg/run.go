package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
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

// outFlag is --out.
type outFlag struct {
	Out string `placeholder:"DIR" help:"Write each global buffer and image, as the run left it, to DIR/PARAMETER.npy."`
}

func (f outFlag) writeBuffers(ctx context.Context, runner *pass.Runner) error {
	if f.Out == "" {
		return nil
	}
	if err := os.MkdirAll(f.Out, 0o777); err != nil {
		return err
	}
	for i, arg := range runner.Launch().Args {
		if arg.Kind != launch.Image && (arg.Kind != launch.Buffer || arg.Param.Type.Elem.Space != types.Global) {
			continue
		}
		data, err := runner.Output(ctx, i)
		if err != nil {
			return err
		}
		if err := writeNPY(filepath.Join(f.Out, arg.Param.Name+".npy"), arg, data); err != nil {
			return err
		}
	}
	return nil
}

// writeNPY leaves no file behind if it cannot write all of it.
func writeNPY(path string, arg launch.Arg, data []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := errors.Join(arg.WriteNPY(file, data), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

type instrumentCmd struct {
	File string `arg:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	Pass string `enum:"survey,trace,query,plain" default:"survey" help:"Which build to print: ${enum}."`
	checksFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`
}

func (c *instrumentCmd) Run(ctx context.Context, a *app) error {
	client, request, err := a.load(c.File, c.Launch)
	if err != nil {
		return err
	}
	runner, err := pass.Open(ctx, client, request, a.options(request, c.Checks))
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

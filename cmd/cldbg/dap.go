package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/dap"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/session"
)

type dapCmd struct{}

func (dapCmd) Run(ctx context.Context, a *app) error {
	a.progress.disable()
	return dap.Serve(ctx, os.Stdin, os.Stdout, func(ctx context.Context, p dap.Program) (session.ProgramConfig, func(context.Context), error) {
		return loadForEditor(ctx, a, p)
	})
}

// loadForEditor is a dap.Loader. Standard input and output carry the protocol, so the program gets neither.
func loadForEditor(ctx context.Context, parent *app, p dap.Program) (config session.ProgramConfig, release func(context.Context), err error) {
	var flags struct {
		launchFlag
		Launch launch.Flags `embed:""`
	}
	if _, err := kong.Must(&flags, kong.NoDefaultHelp(), kong.WithHyphenPrefixedParameters(true)).Parse(p.Flags); err != nil {
		return config, nil, fmt.Errorf(`"args": %w`, err)
	}
	printed, out, err := os.Pipe()
	if err != nil {
		return config, nil, err
	}
	go func() {
		_, _ = io.Copy(p.Output, printed) // it ends when the last writer does
		_ = printed.Close()
	}()
	a := &app{lifetime: parent.lifetime, progress: parent.progress, program: p.Command}
	a.stdout, a.stderr = newStream(out, a.progress), newStream(out, a.progress)
	config, remove, err := loadProgram(ctx, a, p.Folder, flags.Launch, flags.Numbers, func(h *host) { h.stdin, h.stdout, h.programErr = nil, out, out })
	release = func(ctx context.Context) {
		a.close(ctx)
		remove()
		_ = out.Close()
	}
	if err != nil {
		release(ctx)
	}
	return config, release, err
}

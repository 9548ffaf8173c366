package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
	"github.com/cldbg/cldbg/tui"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// debugProgram runs the program, and then debugs its launches.
func (c *debugCmd) debugProgram(ctx context.Context, a *app) error {
	h, err := newHost(a, c.File, c.Launch, c.Numbers)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "cldbg")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	program, err := h.recordHistory(ctx, folder)
	if err != nil {
		return err
	}
	// Ctrl-C ends a program that hangs or never stops; what it has launched can still be debugged.
	ctx, stop := signal.NotifyContext(a.lifetime, os.Interrupt)
	defer stop()
	return c.debugHistory(ctx, h, program)
}

// debugFolder debugs what "cldbg record" saved.
func (c *debugCmd) debugFolder(ctx context.Context, a *app) error {
	program, err := history.Load(c.File)
	if err != nil {
		return err
	}
	return c.debugHistory(ctx, &host{app: a, flags: c.Launch, devices: map[launch.Device]*cl.Client{}}, program)
}

func (c *debugCmd) debugHistory(ctx context.Context, h *host, program *history.Program) error {
	config := session.ProgramConfig{History: program, First: c.Numbers.first, Last: c.Numbers.last, Flags: c.Launch, Connect: h.client}
	saved, err := config.Saved()
	if err != nil {
		return err
	}
	first, err := config.Request(saved[0])
	if err != nil {
		return err
	}
	return c.debug(ctx, h.app, first, func(ctx context.Context, options pass.Options, _ *tui.Opening) (*session.Session, error) {
		return session.OpenProgram(ctx, config, options)
	})
}

package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
	"github.com/cldbg/cldbg/tui"
)

// debugProgram debugs the launches of the program after "--", or of the folder that "cldbg record" wrote.
func (c *debugCmd) debugProgram(ctx context.Context, a *app) error {
	config, remove, err := loadProgram(ctx, a, c.File, c.Launch, c.Numbers, func(*host) {})
	defer remove()
	if err != nil {
		return err
	}
	// Ctrl-C ends a program that hangs or never stops; what it has launched can still be debugged.
	ctx, stop := signal.NotifyContext(a.lifetime, os.Interrupt)
	defer stop()
	first, err := firstRequest(config)
	if err != nil {
		return err
	}
	return c.debug(ctx, a, first, func(ctx context.Context, options pass.Options, _ *tui.Opening) (*session.Session, error) {
		return session.OpenProgram(ctx, config, options)
	})
}

// loadProgram reads the recording in the folder at path, or else runs a.program and records it in a temporary one.
// remove deletes that, and is to be called even after an error. prepare may change how the program is run.
func loadProgram(ctx context.Context, a *app, path string, flags launch.Flags, numbers launchRange, prepare func(*host)) (config session.ProgramConfig, remove func(), err error) {
	config, remove = session.ProgramConfig{First: numbers.first, Last: numbers.last, Flags: flags}, func() {}
	if a.program == nil && isFolder(path) {
		config.Connect = hostOf(a, flags, numbers).client
		config.History, err = history.Load(path)
		return config, remove, err
	}
	h, err := newHost(a, path, flags, numbers)
	if err != nil {
		return config, remove, err
	}
	folder, err := os.MkdirTemp("", "cldbg")
	if err != nil {
		return config, remove, err
	}
	h.withEarlier = true
	prepare(h)
	config.Connect = h.client
	config.History, err = h.recordHistory(ctx, folder)
	return config, func() { _ = os.RemoveAll(folder) }, err
}

// firstRequest reads the first selected launch that can be read.
func firstRequest(config session.ProgramConfig) (*launch.Request, error) {
	saved, failure := config.Saved()
	for _, number := range saved {
		request, err := config.Request(number)
		if err == nil {
			return request, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

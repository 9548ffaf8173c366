package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/tui"
)

// debugProgram runs the program, and then debugs one of its launches.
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
	saved, _, err := h.record(ctx, folder)
	if err != nil {
		return err
	}
	// Ctrl-C ends a program that hangs or never stops; what it has launched can still be debugged.
	ctx, stop := signal.NotifyContext(a.lifetime, os.Interrupt)
	defer stop()
	chosen, err := c.pickLaunch(ctx, saved)
	if errors.Is(err, tui.ErrCancelled) {
		return nil
	} else if err != nil {
		return err
	}
	request, err := launch.Load(chosen.path, c.Launch)
	if err != nil {
		return err
	}
	return c.debug(ctx, a, h.client(ctx, chosen.device), request)
}

func (c *debugCmd) pickLaunch(ctx context.Context, saved []savedLaunch) (savedLaunch, error) {
	if len(saved) == 1 {
		return saved[0], nil
	}
	choices := make([]tui.Choice, len(saved))
	rows := make([][]string, len(saved))
	width := len(fmt.Sprint(saved[len(saved)-1].number))
	for i, s := range saved {
		choices[i] = tui.Choice{Name: fmt.Sprintf("%*d %s", width, s.number, s.kernel), Detail: s.detail}
		rows[i] = []string{fmt.Sprintf("  %d", s.number), s.kernel, s.detail}
	}
	if !c.useTUI() {
		return savedLaunch{}, &diag.Error{
			Message: "the program made several launches:\n" + strings.TrimRight(diag.Table(rows), "\n"),
			Hint:    "choose one with --launch N",
		}
	}
	i, err := tui.Pick(ctx, "Which launch?", choices)
	if err != nil {
		return savedLaunch{}, err
	}
	return saved[i], nil
}

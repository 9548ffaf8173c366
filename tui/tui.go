// Package tui is the full-screen front end. It draws what package session
// returns and sends commands through package command; it holds no debugging logic.
//
// The root model routes messages and lays out the panes, one type each. Nothing
// on the event loop waits for the device: what the user asks for joins a queue
// of jobs, and what a pane needs to draw is fetched by a lookup (both in work.go).
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/session"
)

// Options is what Run needs besides the session.
type Options struct {
	Interpreter *command.Interpreter // over the same session; Run sets its fields
	History     *command.History
	Commands    []string // run once the session has opened at its first stop
}

// Run debugs s on the terminal until the user quits. The cursor should be where session.Open left it.
// After "quit N", the error is that command.ExitCode.
func Run(ctx context.Context, s *session.Session, options Options) error {
	workCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(workCtx, s, options)
	err := runProgram(ctx, m)
	return cmp.Or(err, m.exitCode)
}

// framesPerSecond is twice the default, at which a frame could wait 16 ms to be sent.
const framesPerSecond = 120

// runProgram gives the terminal to root until it quits, and restores it.
func runProgram(ctx context.Context, root tea.Model) error {
	switch _, err := tea.NewProgram(root, tea.WithContext(ctx), tea.WithFPS(framesPerSecond)).Run(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tea.ErrInterrupted):
		return context.Canceled
	case errors.Is(err, tea.ErrProgramPanic):
		return errors.New("this is a fault in cldbg; please report it with the trace above")
	case err != nil:
		return fmt.Errorf("terminal: %w", err)
	}
	return nil
}

func fullScreen(screen region) tea.View {
	view := tea.NewView(screen.canvas.String())
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

// wheelSign is -1 for a notch up, 1 for a notch down and 0 for one sideways.
func wheelSign(msg tea.MouseWheelMsg) int {
	switch msg.Button {
	case tea.MouseWheelUp:
		return -1
	case tea.MouseWheelDown:
		return 1
	}
	return 0
}

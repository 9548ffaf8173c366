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
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// Options is what Run needs.
type Options struct {
	Source *diag.File // shown while Open works
	// Open opens the session and an interpreter over it, whose fields Run sets. It may take long.
	// It leaves the cursor where session.Open does.
	Open     func(context.Context, Opening) (*session.Session, *command.Interpreter, error)
	History  *command.History
	Commands []string // run once the session has opened at its first stop
}

// Run debugs a launch on the terminal until the user quits. It returns Open's error, with the terminal restored.
// After "quit N", the error is that command.ExitCode.
func Run(ctx context.Context, options Options) error {
	workCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	opening := newOpeningScreen(workCtx, options)
	program := newProgram(ctx, opening)
	opening.send = program.Send
	root, err := runProgram(ctx, program)
	if m, ok := root.(*model); ok {
		return cmp.Or(err, m.exitCode)
	}
	return cmp.Or(err, opening.err)
}

// framesPerSecond is twice the default, at which a frame could wait 16 ms to be sent.
const framesPerSecond = 120

func newProgram(ctx context.Context, root tea.Model) *tea.Program {
	return tea.NewProgram(root, tea.WithContext(ctx), tea.WithFPS(framesPerSecond))
}

// runProgram gives the terminal to a program until it quits, restores it, and returns the last root.
func runProgram(ctx context.Context, program *tea.Program) (tea.Model, error) {
	root, err := program.Run()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, tea.ErrInterrupted):
		return nil, context.Canceled
	case errors.Is(err, tea.ErrProgramPanic):
		return nil, errors.New("this is a fault in cldbg; please report it with the trace above")
	case err != nil:
		return nil, fmt.Errorf("terminal: %w", err)
	}
	return root, nil
}

// after sends a message when a time has passed.
func after(delay time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg { return msg })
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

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

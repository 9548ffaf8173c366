package tui

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"
)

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

package tui

import (
	"context"
	"fmt"
	"image"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// runProgram gives the terminal to root until it quits, and restores it.
func runProgram(ctx context.Context, root tea.Model) error {
	if _, err := tea.NewProgram(root, tea.WithContext(ctx)).Run(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("terminal: %w", err)
	}
	return nil
}

func fullScreen(screen region) tea.View {
	view := tea.NewView(screen.canvas.Render())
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

// frame draws a line just inside each box, and joins the lines where boxes share them.
func (r region) frame(style uv.Style, boxes ...image.Rectangle) {
	const left, right, up, down = 1, 2, 4, 8
	joints := [...]string{" ", "─", "─", "─", "│", "╯", "╰", "┴", "│", "╮", "╭", "┬", "│", "┤", "├", "┼"}
	arms := map[image.Point]int{}
	for _, box := range boxes {
		last := box.Max.Sub(image.Pt(1, 1))
		for x := box.Min.X; x < last.X; x++ {
			for _, y := range [...]int{box.Min.Y, last.Y} {
				arms[image.Pt(x, y)] |= right
				arms[image.Pt(x+1, y)] |= left
			}
		}
		for y := box.Min.Y; y < last.Y; y++ {
			for _, x := range [...]int{box.Min.X, last.X} {
				arms[image.Pt(x, y)] |= down
				arms[image.Pt(x, y+1)] |= up
			}
		}
	}
	for at, joint := range arms {
		r.set(at.X, at.Y, joints[joint], style)
	}
}

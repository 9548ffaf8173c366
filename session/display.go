package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

type display struct {
	id           int
	expr, format string
}

// Display adds an expression to View.Displays.
func (s *Session) Display(ctx context.Context, expr, format string) (Display, error) {
	return change(ctx, s, func() (Display, error) {
		if _, err := formatLetter(format); err != nil {
			return Display{}, err
		}
		if _, err := s.checkPure(expr, s.scope()); err != nil {
			return Display{}, err
		}
		return s.showDisplay(ctx, s.addDisplay(strings.TrimSpace(expr), format)), nil
	})
}

func (s *Session) addDisplay(expr, format string) display {
	s.lastDisplay++
	s.displays = append(s.displays, display{s.lastDisplay, expr, format})
	return s.displays[len(s.displays)-1]
}

func (s *Session) showDisplay(ctx context.Context, d display) Display {
	shown := Display{ID: d.id, Expr: d.expr, Format: d.format}
	letter, err := formatLetter(d.format)
	var result datum
	if err == nil {
		result, err = s.evaluate(ctx, s.frame, d.expr)
	}
	if shown.Err = err; err == nil {
		shown.Value = s.run.show(result, letter)
	}
	return shown
}

// Undisplay removes the displays, or all of them if none is named.
func (s *Session) Undisplay(ids ...int) error {
	return s.update(func() error {
		for _, id := range ids {
			if !slices.ContainsFunc(s.displays, func(d display) bool { return d.id == id }) {
				return fmt.Errorf("no display number %d", id)
			}
		}
		s.displays = slices.DeleteFunc(s.displays, func(d display) bool { return len(ids) == 0 || slices.Contains(ids, d.id) })
		return nil
	})
}

package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type display struct {
	id           int
	expr, format string
	disabled     bool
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
		return s.showDisplay(ctx, s.addDisplay(display{expr: strings.TrimSpace(expr), format: format})), nil
	})
}

func (s *Session) addDisplay(d display) display {
	s.lastDisplay++
	d.id = s.lastDisplay
	s.displays = append(s.displays, d)
	return d
}

func (s *Session) showDisplay(ctx context.Context, d display) Display {
	shown := Display{ID: d.id, Expr: d.expr, Format: d.format, Disabled: d.disabled}
	if d.disabled {
		shown.Err = errors.New("the display is disabled")
		return shown
	}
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
	return s.eachDisplay(ids, func(*display) bool { return false })
}

// EnableDisplays switches the displays on or off, or all of them if none is named.
func (s *Session) EnableDisplays(on bool, ids ...int) error {
	return s.eachDisplay(ids, func(d *display) bool { d.disabled = !on; return true })
}

func (s *Session) eachDisplay(ids []int, f func(*display) (keep bool)) error {
	return s.update(func() (err error) {
		s.displays, err = eachNumbered(s.displays, ids, "display", func(d display) int { return d.id }, f)
		return err
	})
}

// eachNumbered changes the entries with these numbers, or all if there is none, and keeps those for which f returns true.
func eachNumbered[T any](all []T, ids []int, noun string, number func(T) int, f func(*T) (keep bool)) (kept []T, err error) {
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(entry T) bool { return number(entry) == id }) {
			return all, fmt.Errorf("no %s number %d", noun, id)
		}
	}
	for _, entry := range all {
		if len(ids) > 0 && !slices.Contains(ids, number(entry)) || f(&entry) {
			kept = append(kept, entry)
		}
	}
	return kept, nil
}

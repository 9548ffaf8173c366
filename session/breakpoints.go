package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Break sets a breakpoint at LINE, FILE:LINE, FUNCTION, +N, -N or, for "", the cursor. A condition runs on the device at once, to count.
// In a program it holds in every launch that has that statement, and may be in any of its kernels.
func (s *Session) Break(ctx context.Context, location, condition string, temporary bool) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		if _, missing := s.locator().Resolve(location, ""); missing != nil {
			return s.breakElsewhere(ctx, location, condition, temporary, missing)
		}
		return s.breakpoints.AddAt(ctx, s.locator(), location, condition, temporary)
	})
}

// Condition sets a breakpoint's condition, or with "" removes it.
func (s *Session) Condition(ctx context.Context, id int, condition string) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		parked := s.parked.Find(id)
		if parked == nil {
			return s.breakpoints.Condition(ctx, s.locator(), id, condition)
		}
		_, err := s.inOtherKernels(ctx, func(l breaks.Locator) (bool, error) { return s.parked.Condition(l, id, condition) })
		return parked.DescribeParked(), err
	})
}

func (s *Session) eachBreakpoint(ids []int, f func(*breaks.Entry) (keep bool)) error {
	return s.update(func() error {
		all, err := inspect.EachNumbered(slices.Concat(s.breakpoints.All, s.parked.All), ids, "breakpoint", func(b breaks.Entry) int { return b.ID }, f)
		s.breakpoints.All = slices.DeleteFunc(slices.Clone(all), func(b breaks.Entry) bool { return s.parked.Find(b.ID) != nil })
		s.parked.All = slices.DeleteFunc(all, func(b breaks.Entry) bool { return s.parked.Find(b.ID) == nil })
		return err
	})
}

// Ignore passes over the next count hits of a breakpoint.
func (s *Session) Ignore(id, count int) error {
	if count < 0 {
		return errors.New("the count must not be negative")
	}
	return s.eachBreakpoint([]int{id}, func(b *breaks.Entry) bool { b.Ignore = count; return true })
}

// Delete removes the breakpoints, or all of them if none is named.
func (s *Session) Delete(ids ...int) error {
	return s.eachBreakpoint(ids, func(*breaks.Entry) bool { return false })
}

// Enable switches the breakpoints on or off, or all of them if none is named.
func (s *Session) Enable(on bool, ids ...int) error {
	return s.eachBreakpoint(ids, func(b *breaks.Entry) bool { b.Enabled = on; return true })
}

// EnableOnce switches the breakpoints on until their next hit, which disables them or, if temporary, deletes them.
func (s *Session) EnableOnce(temporary bool, ids ...int) error {
	return s.eachBreakpoint(ids, func(b *breaks.Entry) bool {
		b.Enabled, b.Temporary, b.Once = true, temporary, !temporary
		return true
	})
}

// Locate finds LINE, FILE:LINE or FUNCTION in the source, for list. The line need not hold a statement.
func (s *Session) Locate(location string) (diag.Pos, error) {
	return look(context.Background(), s, func() (diag.Pos, error) {
		pos, _, missing := s.locator().Locate(location)
		if missing == nil {
			return pos, nil
		}
		found, err := s.inOtherKernels(context.Background(), func(l breaks.Locator) (bool, error) {
			other, _, missing := l.Locate(location)
			pos = other
			return missing == nil, nil
		})
		if !found && err == nil {
			err = missing
		}
		return pos, err
	})
}

// Statement returns where a breakpoint at a location would stop, and in which function.
func (s *Session) Statement(location string) (pos diag.Pos, function string, err error) {
	found, err := look(context.Background(), s, func() (breaks.Site, error) { return s.locator().Resolve(location, "") })
	if err != nil {
		return pos, "", err
	}
	return found.Points[0].Pos, found.Points[0].Func.Name, nil
}

// Watch stops wherever the value of expr changes, in either direction. As in GDB, a watchpoint on
// a helper's variables ends with the call, and "-l EXPR" watches the memory that EXPR names now.
func (s *Session) Watch(ctx context.Context, expr string) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		b, err := s.locator().NewWatchpoint(ctx, expr)
		if err != nil {
			return Breakpoint{}, err
		}
		return s.breakpoints.Add(b).Breakpoint, nil
	})
}

// Display adds an expression to View.Displays.
func (s *Session) Display(ctx context.Context, expr, format string) (Display, error) {
	return change(ctx, s, func() (Display, error) {
		if _, err := inspect.FormatLetter(format); err != nil {
			return Display{}, err
		}
		if _, err := s.evaluator().CheckPure(expr, s.evaluator().Scope()); err != nil {
			return Display{}, err
		}
		return s.showDisplay(ctx, s.addDisplay(Display{Expr: strings.TrimSpace(expr), Format: format})), nil
	})
}

func (s *Session) addDisplay(d Display) Display {
	s.lastDisplay++
	d.ID = s.lastDisplay
	s.displays = append(s.displays, d)
	return d
}

func (s *Session) showDisplay(ctx context.Context, d Display) Display {
	shown := d
	if d.Disabled {
		shown.Err = errors.New("the display is disabled")
		return shown
	}
	letter, err := inspect.FormatLetter(d.Format)
	var result inspect.Datum
	if err == nil {
		result, err = s.evaluator().Evaluate(ctx, s.cursor.Frame, d.Expr)
	}
	shown.Err = err
	if err == nil {
		shown.Value = s.run.Show(result, letter)
	}
	return shown
}

// Undisplay removes the displays, or all of them if none is named.
func (s *Session) Undisplay(ids ...int) error {
	return s.eachDisplay(ids, func(*Display) bool { return false })
}

// EnableDisplays switches the displays on or off, or all of them if none is named.
func (s *Session) EnableDisplays(on bool, ids ...int) error {
	return s.eachDisplay(ids, func(d *Display) bool { d.Disabled = !on; return true })
}

func (s *Session) eachDisplay(ids []int, f func(*Display) (keep bool)) error {
	return s.update(func() (err error) {
		s.displays, err = inspect.EachNumbered(s.displays, ids, "display", func(d Display) int { return d.ID }, f)
		return err
	})
}

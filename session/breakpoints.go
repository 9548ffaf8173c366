package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
)

type breakpoint struct {
	Breakpoint
	site
	conditions []ir.Expr     // Condition, checked at each of the points; a watchpoint has one
	watched    ir.Expr       // of a watchpoint
	origin     *record.Point // where a watchpoint's names were looked up
	within     *ir.Func      // the helper whose variables it names, if any
}

func (b breakpoint) watches() bool { return b.Enabled && b.Kind == Watchpoint }

func (b breakpoint) unconditional() bool {
	return b.Enabled && b.Kind != Watchpoint && b.Condition == ""
}

// hit counts a hit of a breakpoint, if it still exists, and reports whether it stops.
func (s *Session) hit(id int) (described Breakpoint, stops bool) {
	b, err := s.breakpoint(id)
	if err != nil {
		return described, false
	}
	if b.Hits++; b.Ignore > 0 {
		b.Ignore--
		return described, false
	}
	described, b.Enabled = s.describeBreakpoint(b), !b.Once
	if b.Temporary {
		s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b breakpoint) bool { return b.ID == id })
	}
	return described, true
}

func (s *Session) describeBreakpoint(b *breakpoint) Breakpoint {
	described := b.Breakpoint
	if len(b.points) > 0 {
		described.Pos, described.Function = b.points[0].Pos, b.points[0].Func.Name
		if set, ok := s.run.stops[stopsKey(*b)]; ok && b.Condition != "" {
			described.Counted, described.Matches = true, set.Count()
		}
	}
	return described
}

func (s *Session) addBreakpoint(b breakpoint) *breakpoint {
	s.lastBreak++
	b.ID, b.Enabled = s.lastBreak, true
	s.breakpoints = append(s.breakpoints, b)
	return &s.breakpoints[len(s.breakpoints)-1]
}

// markers returns a breakpoint for each marker comment that the kernel reaches, in source order.
func (s *Session) markers() (markers []breakpoint) {
	for _, point := range s.steps(func(p *record.Point) bool { return len(p.Markers) > 0 }) {
		for _, m := range point.Markers {
			markers = append(markers, breakpoint{
				Breakpoint: Breakpoint{Kind: MarkerBreak, MarkerPos: m.Pos, Name: m.Name},
				site:       site{points: []*record.Point{point}},
			})
		}
	}
	slices.SortStableFunc(markers, func(a, b breakpoint) int {
		return cmp.Or(strings.Compare(a.MarkerPos.File.Name, b.MarkerPos.File.Name), cmp.Compare(a.MarkerPos.Line, b.MarkerPos.Line))
	})
	return markers
}

func (s *Session) addMarkers() {
	for _, marker := range s.markers() {
		s.addBreakpoint(marker)
	}
}

// Break sets a breakpoint at LINE, FILE:LINE, FUNCTION, +N, -N or, for "", the cursor. A condition runs on the device at once, to count.
func (s *Session) Break(ctx context.Context, location, condition string, temporary bool) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		site, err := s.resolve(location, s.bindValues(condition))
		if err != nil {
			return Breakpoint{}, err
		}
		return s.condition(ctx, s.addBreakpoint(breakpoint{Breakpoint: Breakpoint{Temporary: temporary}, site: site}), condition)
	})
}

// Condition sets a breakpoint's condition, or with "" removes it.
func (s *Session) Condition(ctx context.Context, id int, condition string) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		b, err := s.breakpoint(id)
		if err != nil {
			return Breakpoint{}, err
		}
		return s.condition(ctx, b, condition)
	})
}

func (s *Session) condition(ctx context.Context, b *breakpoint, text string) (Breakpoint, error) {
	err := s.setCondition(b, s.bindValues(text))
	if err == nil && b.Condition != "" && b.Kind != Watchpoint {
		_, err = s.run.matching(ctx, *b)
	}
	return s.describeBreakpoint(b), err
}

func (s *Session) setCondition(b *breakpoint, text string) error {
	b.Condition, b.conditions = strings.TrimSpace(text), nil
	if b.Condition == "" {
		return nil
	}
	if b.Kind == Watchpoint {
		e, err := asCondition(s.checkPure(b.Condition, s.run.names(b.origin).scope))
		b.conditions = []ir.Expr{e}
		return err
	}
	for _, point := range b.points {
		e, err := asCondition(s.checkForDevice(b.Condition, point))
		if err != nil {
			return err
		}
		b.conditions = append(b.conditions, e)
	}
	return nil
}

// asCondition passes on a checked expression, if it can be tested.
func asCondition(e ir.Expr, err error) (ir.Expr, error) {
	if err != nil {
		return nil, err
	}
	if t := e.Type(); t.Kind == types.Vector {
		return nil, fmt.Errorf("the condition has type %s; use any() or all() to make it a scalar", t)
	} else if !t.IsNumeric() && t.Kind != types.Pointer {
		return nil, fmt.Errorf("the condition has type %s, which is not a scalar", t)
	}
	return e, nil
}

func (s *Session) breakpoint(id int) (*breakpoint, error) {
	if i := slices.IndexFunc(s.breakpoints, func(b breakpoint) bool { return b.ID == id }); i >= 0 {
		return &s.breakpoints[i], nil
	}
	return nil, fmt.Errorf("no breakpoint number %d", id)
}

func (s *Session) eachBreakpoint(ids []int, f func(*breakpoint) (keep bool)) error {
	return s.update(func() (err error) {
		s.breakpoints, err = eachNumbered(s.breakpoints, ids, "breakpoint", func(b breakpoint) int { return b.ID }, f)
		return err
	})
}

// Ignore passes over the next count hits of a breakpoint.
func (s *Session) Ignore(id, count int) error {
	if count < 0 {
		return errors.New("the count must not be negative")
	}
	return s.eachBreakpoint([]int{id}, func(b *breakpoint) bool { b.Ignore = count; return true })
}

// Delete removes the breakpoints, or all of them if none is named.
func (s *Session) Delete(ids ...int) error {
	return s.eachBreakpoint(ids, func(*breakpoint) bool { return false })
}

// Enable switches the breakpoints on or off, or all of them if none is named.
func (s *Session) Enable(on bool, ids ...int) error {
	return s.eachBreakpoint(ids, func(b *breakpoint) bool { b.Enabled = on; return true })
}

// EnableOnce switches the breakpoints on until their next hit, which disables them or, if temporary, deletes them.
func (s *Session) EnableOnce(temporary bool, ids ...int) error {
	return s.eachBreakpoint(ids, func(b *breakpoint) bool {
		b.Enabled, b.Temporary, b.Once = true, temporary, !temporary
		return true
	})
}

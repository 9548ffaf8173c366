package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
)

// SetArg changes an argument, given as to --arg, and keeps the place.
func (s *Session) SetArg(ctx context.Context, assignment string) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		l, err := s.base.Launch().WithArg(assignment)
		if err != nil {
			return nil, err
		}
		runner, err := pass.New(s.client, s.base.Program, l, s.options)
		if err != nil {
			return nil, err
		}
		return s.switchTo(ctx, runner)
	})
}

// Reload reads the source again, and keeps breakpoints, displays and focus. If it fails, nothing changes.
func (s *Session) Reload(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		request, err := s.base.Launch().Request().Reload()
		if err != nil {
			return nil, err
		}
		runner, err := pass.Open(ctx, s.client, request, s.options)
		if err != nil {
			return nil, err
		}
		return s.switchTo(ctx, runner)
	})
}

// Stale reports whether a source file has changed since it was read. It does not wait for other calls.
func (s *Session) Stale() bool {
	view := s.View()
	return slices.ContainsFunc(view.Files, func(f *diag.File) bool {
		data, err := view.Launch.ReadFile(f.Name)
		return err == nil && diag.NewFile(f.Name, data).Text != f.Text
	})
}

// switchTo carries the breakpoints and the cursor over to another launch of the kernel.
func (s *Session) switchTo(ctx context.Context, runner *pass.Runner) (*Stop, error) {
	if len(s.run.edits) > 0 {
		s.news.note("Earlier assignments are forgotten.")
	}
	move := mover{from: s.run.runner.Table, to: runner.Table, files: runner.Program.Unit.Files}
	global, place, ended := s.where().Item.Global, s.at.Place(), s.at.Ended
	surveyed, recompiled := s.run.survey.report.Load() != nil, runner.Program != s.base.Program
	s.adopt(runner)
	s.carryBreakpoints(move)
	// Only the survey tells how far assumed buffers must grow.
	if surveyed {
		if _, err := s.run.surveyed(ctx); err != nil {
			return nil, err
		}
		s.followSurvey()
	}
	var item, step uint64
	if s.run.launch.Contains(global) {
		item = s.run.launch.Linear(global)
	}
	if ended {
		step = math.MaxUint64
	} else if target := move.place(place); len(target) > 0 {
		at, exact, err := s.run.seekPlace(ctx, s.run.history(item), target)
		if err != nil {
			return nil, err
		}
		if step = at.Step; !exact {
			s.news.note("The work-item no longer reaches the old place; this is its next step.")
		}
	}
	stop, err := s.land(ctx, item, step)
	if err == nil && recompiled {
		s.forgetPointers()
	}
	return stop, err
}

// carryBreakpoints moves each breakpoint with its line. Markers come from the new source, and keep their numbers and settings.
func (s *Session) carryBreakpoints(move mover) {
	old, markers := s.breakpoints, s.markers()
	s.breakpoints = nil
	takeMarker := func(pos diag.Pos) (marker breakpoint, ok bool) {
		pos = move.pos(pos)
		i := slices.IndexFunc(markers, func(m breakpoint) bool { return m.MarkerPos.File == pos.File && m.MarkerPos.Line == pos.Line })
		if i >= 0 {
			marker = markers[i]
			markers = slices.Delete(markers, i, i+1)
		}
		return marker, i >= 0
	}
	for _, b := range old {
		var err error
		switch b.Kind {
		case MarkerBreak:
			marker, ok := takeMarker(b.MarkerPos)
			if !ok {
				continue
			}
			b.site, b.MarkerPos, b.Name = marker.site, marker.MarkerPos, marker.Name
		case LineBreak:
			if b.entry {
				b.site, err = s.functionSite(b.points[0].Func.Name)
			} else {
				b.site, err = s.movedSite(move, b.points[0], b.Condition)
			}
		case Watchpoint:
			var origin site
			if origin, err = s.movedSite(move, b.origin, ""); err == nil {
				err = s.aim(&b, origin.points[0])
			}
		}
		if err != nil {
			s.news.note("Breakpoint %d is deleted: %v.", b.ID, err)
			continue
		}
		if err := s.setCondition(&b, b.Condition); err != nil {
			s.news.note("Breakpoint %d is disabled and loses its condition, %s: %v.", b.ID, b.Condition, err)
			b.Enabled, b.Condition, b.conditions = false, "", nil
		}
		s.breakpoints = append(s.breakpoints, b)
	}
	// What is left of the old source's markers had been deleted by the user.
	for _, point := range move.from.Points {
		for _, m := range point.Markers {
			takeMarker(m.Pos)
		}
	}
	for _, marker := range markers {
		s.addBreakpoint(marker)
	}
}

func (s *Session) movedSite(move mover, point *record.Point, condition string) (site, error) {
	pos := move.pos(point.Pos)
	if pos.File == nil {
		return site{}, fmt.Errorf("%s is no longer part of the program", point.Pos.File.Name)
	}
	return s.lineSite(pos, condition)
}

// mover finds the places of one version of a program in the next.
type mover struct {
	from, to *record.Table
	files    []*diag.File
}

// pos returns the line that corresponds to an old one, or no position if its file is gone.
func (m mover) pos(old diag.Pos) diag.Pos {
	i := slices.IndexFunc(m.files, func(f *diag.File) bool { return f.Name == old.File.Name })
	if i < 0 {
		return diag.Pos{}
	}
	return diag.Pos{File: m.files[i], Line: int32(movedLine(old.File.Lines(), m.files[i].Lines(), int(old.Line)-1) + 1)}
}

// movedLine returns the index in now of line i of before. Within the part that was edited, that is
// the nearest line with the same text; a line that was itself rewritten follows the one above it.
func movedLine(before, now []string, i int) int {
	same := func(a, b int) bool { return strings.TrimSpace(before[a]) == strings.TrimSpace(now[b]) }
	head, tail, shorter := 0, 0, min(len(before), len(now))
	for head < shorter && same(head, head) {
		head++
	}
	for head+tail < shorter && same(len(before)-1-tail, len(now)-1-tail) {
		tail++
	}
	if i < head {
		return i
	}
	if i >= len(before)-tail {
		return i + len(now) - len(before)
	}
	const anchors = 8
	for above := i; above >= max(head, i-anchors); above-- {
		for distance := range len(now) + len(before) {
			for _, j := range [...]int{above + distance, above - distance} {
				if j >= head && j < len(now)-tail && strings.TrimSpace(now[j]) != "" && same(above, j) {
					return min(j+i-above, len(now)-1)
				}
			}
		}
	}
	return min(i, len(now)-tail, len(now)-1)
}

// point returns the point with the same kind and rank on the corresponding line, or nil.
func (m mover) point(old *record.Point) *record.Point {
	peers := func(table *record.Table, pos diag.Pos) []*record.Point {
		return slices.DeleteFunc(slices.Clone(table.Points), func(p *record.Point) bool {
			return p.Kind != old.Kind || p.Pos.File != pos.File || p.Pos.Line != pos.Line || p.Func == nil || p.Func.Name != old.Func.Name
		})
	}
	candidates := peers(m.to, m.pos(old.Pos))
	if len(candidates) == 0 {
		return nil
	}
	return candidates[min(slices.Index(peers(m.from, old.Pos), old), len(candidates)-1)]
}

// place translates as much of a place as still exists.
func (m mover) place(old record.Place) (place record.Place) {
	for i := 0; i < len(old); i++ {
		point := m.point(m.from.Points[old[i]])
		if point == nil {
			break
		}
		if place = append(place, uint32(point.ID)); point.Kind == record.LoopPoint {
			i++
			place = append(place, old[i])
		}
	}
	return place
}

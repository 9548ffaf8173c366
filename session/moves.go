package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// moving runs f, which moves the cursor, and completes the Stop that it returns.
func (s *Session) moving(ctx context.Context, f func() (*Stop, error)) (*Stop, error) {
	return change(ctx, s, func() (*Stop, error) {
		from, selected := s.cursor, s.cursor.Current().Serial
		launch, altered := s.launch, s.isAltered()
		stop, err := f()
		if err != nil {
			return nil, err
		}
		s.cursor.Frame, s.previous = 0, nil
		stop.Cursor = s.where()
		stop.Findings, stop.NewLaunch = s.renumbered(stop.Findings), launch != s.launch
		if stop.NewLaunch {
			s.env.ForgetPointers()
		}
		if stop.NewLaunch && altered {
			s.news.note("The changes to launch %d are forgotten; other launches have the inputs that the program gave them.", launch)
			s.edition++
		}
		stop.NewItem = stop.NewLaunch || from.History.Item != s.cursor.History.Item
		stop.NewFrame = stop.NewItem || selected != s.cursor.Current().Serial
		stop.Output = s.outputSince(from, stop)
		if s.cursor.At.Ended && s.cursor.History.Cut() {
			s.news.note("%s was stopped here; it did not run to its end.", s.run.ItemName(s.cursor.History.Item))
		}
		if from.History.Run.Runner.Table == s.run.Runner.Table {
			s.previous = from.At
		}
		s.news.noteOnce(s.run.Runner.Notes())
		stop.Notes = s.Notes()
		return stop, nil
	})
}

// Opening moves to where the debugger opens: the saved cursor of a .cldbg, else the first
// failed assert or fault, else the first marker, else the first statement of work-item 0.
// In a program, that is in the first launch with a finding, if there is one.
func (s *Session) Opening(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		if err := s.enterFirstFaulty(ctx); err != nil {
			return nil, err
		}
		report, err := s.survey(ctx)
		if err != nil {
			return nil, err
		}
		if saved := s.savedPlace; saved != nil {
			stop, err := s.land(ctx, saved.Item, saved.Step)
			if err == nil {
				s.savedPlace = nil
			}
			return stop, err
		}
		if item, ok := nearest(inspect.Suspects(report), 0, Forward); ok {
			if stop, err := s.seekFinding(ctx, item, func(Hit) bool { return true }); stop != nil || err != nil {
				return stop, err
			}
		}
		if s.breakpoints.Has(func(b breaks.Entry) bool { return b.Enabled && b.Kind == MarkerBreak }) {
			if stop, err := s.firstStop(ctx); stop != nil || err != nil {
				return stop, err
			}
		}
		return s.land(ctx, 0, 0)
	})
}

// Run forgets assignments and goes to the first stop of the launch, or of the program.
func (s *Session) Run(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		s.restart()
		for i := range s.breakpoints.All {
			s.breakpoints.All[i].Hits = 0
		}
		for i := range s.parked.All {
			s.parked.All[i].Hits = 0
		}
		if err := s.enterFirst(ctx); err != nil {
			return nil, err
		}
		if _, err := s.survey(ctx); err != nil {
			return nil, err
		}
		stop, err := s.firstStop(ctx)
		if stop == nil && err == nil {
			stop, err = s.beyond(ctx, Forward)
		}
		if stop == nil && err == nil {
			stop, err = &Stop{Reason: EndOfLaunch}, s.jump(ctx, 0, math.MaxUint64)
		}
		if err != nil {
			return nil, err
		}
		stop.Output = s.cursor.History.Output(0, s.cursor.At.Step)
		return stop, nil
	})
}

// Start forgets assignments and goes to the first statement of work-item 0.
func (s *Session) Start(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		s.restart()
		return s.land(ctx, 0, 0)
	})
}

// Move makes a motion count times, or until something else stops it.
func (s *Session) Move(ctx context.Context, motion Motion, direction Direction, count int) (*Stop, error) {
	return s.moving(ctx, func() (stop *Stop, err error) {
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		if motion == Continue && count > 1 {
			if count, err = s.ignoreHere(ctx, count); err != nil {
				return nil, err
			}
		}
		var output strings.Builder
		for range max(count, 1) {
			from := s.cursor
			if stop, err = s.move(ctx, motion, direction); err != nil {
				return nil, err
			}
			output.WriteString(s.outputSince(from, stop))
			s.cursor.Frame = 0
			if stop.Reason >= StartOfItem || len(stop.Expired) > 0 || motion != Continue && stop.Reason != Stepped && stop.Reason != Returned {
				break
			}
		}
		stop.Output = output.String()
		return stop, nil
	})
}

// Advance runs to a location (LINE, FILE:LINE or FUNCTION), or until the selected frame returns.
// It serves both "advance LOC" and "until LOC", which differ only under recursion.
func (s *Session) Advance(ctx context.Context, location string) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		site, err := s.locator().Resolve(location, "")
		if err != nil {
			return nil, err
		}
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		selected := inspect.Activation{Depth: s.cursor.Depth() - 1, Serial: s.cursor.Current().Serial}
		stop, err := s.travel(ctx, Forward, func(at *replay.State) bool { return site.Holds(at) || !selected.Holds(at) }, nil)
		if err == nil && stop.Reason == Stepped && !site.Holds(s.cursor.At) && !selected.Holds(s.cursor.At) {
			s.cursor.Between = len(s.cursor.At.Frames) > selected.Depth
		}
		return stop, err
	})
}

// Goto moves to a step of a work-item, or to its end if it has fewer.
func (s *Session) Goto(ctx context.Context, item, step uint64) (*Stop, error) {
	return s.GotoMoment(ctx, Moment{Item: diag.WorkItem{Linear: item}, Step: step})
}

// Item returns the linear id of the work-item with these one to three global ids, or says that there is none.
func (s *Session) Item(global []uint64) (uint64, error) {
	l := s.View().Launch
	id := l.Offset
	copy(id[:], global)
	if len(global) == 0 || len(global) > len(id) || !l.Contains(id) {
		return 0, fmt.Errorf("no work-item %s; they run from %s to %s", diag.FormatID(id, max(l.Dims, min(len(global), len(id)))),
			diag.FormatID(l.Offset, l.Dims), diag.FormatID(l.WorkItem(l.Items()-1).Global, l.Dims))
	}
	return l.Linear(id), nil
}

// ItemInGroup returns the linear id of the work-item that has the current local id in the group with these ids.
func (s *Session) ItemInGroup(group []uint64) (uint64, error) {
	view := s.View()
	l, last := view.Launch, view.Launch.WorkItem(view.Launch.Items()-1).Group
	var id, global [3]uint64
	copy(id[:], group)
	for d := range id {
		if id[d] > last[d] || len(group) > len(id) {
			return 0, fmt.Errorf("no group %s; the last is %s", diag.FormatID(id, max(l.Dims, min(len(group), len(id)))), diag.FormatID(last, l.Dims))
		}
		global[d] = l.Offset[d] + min(id[d]*l.Local[d]+view.Cursor.Item.Local[d], l.Global[d]-1) // the last group may be smaller
	}
	return l.Linear(global), nil
}

// Focus moves to the same place in the work-item with this linear id.
func (s *Session) Focus(ctx context.Context, item uint64) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		if err := s.run.CheckItem(item); err != nil {
			return nil, err
		}
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		if s.cursor.At.Ended && !s.cursor.History.Cut() {
			if err := s.run.Shortcuts.Follow(ctx, s.cursor, s.run.History(item)); err != nil {
				return nil, err
			}
			return s.land(ctx, item, math.MaxUint64)
		}
		at, exact, err := s.cursor.SamePlace(ctx, item)
		if err != nil {
			return nil, err
		}
		if exact {
			between := s.cursor.Between
			stop, err := s.land(ctx, item, at.Step)
			s.cursor.Between = between
			return stop, err
		}
		step, err := s.cursor.LastShared(ctx, item, at)
		if err != nil {
			return nil, err
		}
		return s.landFor(ctx, Parted, item, step)
	})
}

// Survey finds the launch's faults, once, without moving the cursor. Run, Continue and Opening call it themselves.
// It returns View.Findings.
func (s *Session) Survey(ctx context.Context) ([]diag.Finding, error) {
	defer s.news.busy()()
	r, err := look(ctx, s, func() (*inspect.Run, error) { return s.run, nil })
	if err != nil {
		return nil, err
	}
	if _, err := r.Surveyed(ctx); err != nil {
		return nil, err
	}
	return change(ctx, s, func() ([]diag.Finding, error) {
		_, err := s.survey(ctx)
		all, _ := s.findings()
		return all, err
	})
}

// GotoFinding moves to finding n, counted from 1, in the first launch and work-item that have it.
func (s *Session) GotoFinding(ctx context.Context, n int) (*Stop, error) {
	return s.gotoFinding(ctx, n, false, func(f diag.Finding) uint64 { return f.Occurrences[0].Item.Linear })
}

// GotoFindingIn moves to finding n in the given work-item.
func (s *Session) GotoFindingIn(ctx context.Context, n int, item uint64) (*Stop, error) {
	return s.gotoFinding(ctx, n, true, func(diag.Finding) uint64 { return item })
}

func (s *Session) gotoFinding(ctx context.Context, n int, stay bool, choose func(diag.Finding) uint64) (*Stop, error) {
	if view := s.View(); view.Program != nil && n > len(view.Findings) {
		if _, err := s.SurveyProgram(ctx); err != nil {
			return nil, err
		}
	}
	return s.moving(ctx, func() (*Stop, error) {
		if _, err := s.survey(ctx); err != nil {
			return nil, err
		}
		from := s.launch
		own, err := s.enterFinding(ctx, n, stay)
		if err != nil {
			return nil, err
		}
		if own == 0 && s.launch == from {
			return &Stop{}, nil
		} else if own == 0 {
			return s.land(ctx, 0, 0)
		}
		f := s.run.Report().Findings[own-1]
		if len(f.Occurrences) == 0 {
			return nil, fmt.Errorf("finding %d is about the source at %s, not about a work-item", n, f.Pos)
		}
		item := choose(f)
		if err := s.run.CheckItem(item); err != nil {
			return nil, err
		}
		if stop, err := s.seekFinding(ctx, item, func(hit Hit) bool { return hit.Number == own }); stop != nil || err != nil {
			return stop, err
		}
		// A fault that depends on a race or an atomic need not happen in the run that was traced.
		step, reached, err := s.run.History(item).FindSite(ctx, f)
		if err != nil {
			return nil, err
		}
		if !reached {
			return nil, fmt.Errorf("%s does not reach %s in the run that was recorded", s.run.ItemName(item), f.Pos)
		}
		s.news.note("%s does not meet finding %d in the run that was recorded; this is its statement.", s.run.ItemName(item), n)
		return s.land(ctx, item, step)
	})
}

// SelectFrame chooses the frame in which names are looked up, until the next move.
func (s *Session) SelectFrame(level int) (Frame, error) {
	return change(context.Background(), s, func() (Frame, error) {
		if _, err := s.cursor.Selected(level); err != nil {
			return Frame{}, err
		}
		s.cursor.Frame = level
		return s.describeFrame(level), nil
	})
}

// SetArg changes an argument, given as to --arg, and keeps the place.
func (s *Session) SetArg(ctx context.Context, assignment string) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		l, err := s.base.Launch().WithArg(assignment)
		if err != nil {
			return nil, err
		}
		runner, err := pass.New(s.env.Client, s.base.Program, l, s.env.Options)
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
		runner, err := pass.Open(ctx, s.env.Client, request, s.env.Options)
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

package session

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// View returns the state after the latest call that finished. It never blocks.
func (s *Session) View() *View { return s.view.Load() }

func (s *Session) publish(ctx context.Context) {
	s.news.noteOnce(s.run.runner.Notes())
	v := &View{
		Epoch: s.epoch, Launch: s.run.launch, Files: s.run.runner.Program.Unit.Files, Unit: s.run.runner.Program.Unit,
		Cursor: s.where(), Place: fmt.Sprint(s.place()), Frame: s.frame, Altered: len(s.run.edits) > 0, Failed: pass.ItemSet{},
	}
	if s.run.hasGoto() {
		v.Place += fmt.Sprint(s.history.Item, s.current().Step) // it may be visited more than once
	}
	if old := s.view.Load(); old != nil {
		v.Version = old.Version + 1
	}
	v.Steps, v.Complete = s.history.Steps()
	for level := range s.frames() {
		v.Frames = append(v.Frames, s.describeFrame(level))
	}
	v.Args, v.Locals = v.Frames[s.frame].Args, s.variables(s.current(), false)
	for _, d := range s.displays {
		v.Displays = append(v.Displays, s.showDisplay(ctx, d))
	}
	for i := range s.breakpoints {
		v.Breakpoints = append(v.Breakpoints, s.describeBreakpoint(&s.breakpoints[i]))
	}
	if report := s.run.survey.report.Load(); report != nil {
		v.Surveyed, v.Findings, v.Failed = true, report.Findings, report.Failed
	}
	s.view.Store(v)
}

func (s *Session) where() Cursor {
	top, _ := s.selected(0)
	return Cursor{
		Item: s.run.launch.WorkItem(s.history.Item), Step: s.at.Step, Pos: position(top),
		Function: top.Func.Name, Depth: len(s.frames()) - 1, Ended: s.at.Ended, Cut: s.at.Ended && s.history.Cut(),
	}
}

// place returns the place of the selected frame's statement.
func (s *Session) place() record.Place {
	place := s.at.Place()
	end := 0
	for _, f := range s.at.Frames[:s.depth()] {
		end += 2*len(f.Point.Loops) + 1
	}
	return append(place[:min(end, len(place))-1], uint32(s.current().Point.ID))
}

func (s *Session) describeFrame(level int) Frame {
	f, _ := s.selected(level)
	return Frame{Level: level, Function: f.Func.Name, Pos: position(f), Args: s.variables(f, true)}
}

// position returns the call that a frame waits for, or else its step.
func position(f *replay.Frame) diag.Pos { return cmp.Or(f.Call, f.Point).Pos }

// SelectFrame chooses the frame in which names are looked up, until the next move.
func (s *Session) SelectFrame(level int) (Frame, error) {
	return change(context.Background(), s, func() (Frame, error) {
		if _, err := s.selected(level); err != nil {
			return Frame{}, err
		}
		s.frame = level
		return s.describeFrame(level), nil
	})
}

// Output returns what the current work-item has printed up to the cursor.
func (s *Session) Output(ctx context.Context) (string, error) {
	return look(ctx, s, func() (string, error) { return s.history.Output(0, s.at.Step), nil })
}

// moment returns the statement that a state is in, which during a visit may be a step that began earlier.
func (r *run) moment(item uint64, at *replay.State) Moment {
	f := at.Top()
	if f.Point == nil && len(at.Frames) > 1 {
		f = &at.Frames[len(at.Frames)-2]
	}
	m := Moment{Item: r.launch.WorkItem(item), Step: f.Step, Function: f.Func.Name}
	if at.Ended {
		m.Step = at.Step
	} else if f.Point != nil {
		m.Pos = f.Point.Pos
	}
	return m
}

func (r *run) itemName(item uint64) string {
	id := r.launch.WorkItem(item).Global
	if r.launch.Dims == 1 {
		return fmt.Sprintf("work-item %d", id[0])
	}
	return "work-item " + diag.FormatID(id, r.launch.Dims)
}

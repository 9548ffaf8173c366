package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// saved is the debugger's part of a .cldbg file.
type saved struct {
	Cursor      savedCursor       `json:"cursor"`
	Breakpoints []savedBreakpoint `json:"breakpoints"`
	Displays    []savedDisplay    `json:"displays,omitempty"`
}

type savedCursor struct {
	Item uint64 `json:"work_item"` // linear
	Step uint64 `json:"step"`
}

type savedBreakpoint struct {
	Marker    bool   `json:"marker,omitempty"`
	Function  string `json:"function,omitempty"` // if it stops on entry
	Watch     string `json:"watch,omitempty"`    // an expression, with the names of the position
	File      int    `json:"file"`               // in the order of inclusion; 0 is the main file
	Line      int32  `json:"line"`
	Column    int32  `json:"column"`
	Condition string `json:"condition,omitempty"`
	Disabled  bool   `json:"disabled,omitempty"`
	Temporary bool   `json:"temporary,omitempty"`
	Once      bool   `json:"once,omitempty"`
	Ignore    int    `json:"ignore,omitempty"`
}

type savedDisplay struct {
	Expr     string `json:"expression"`
	Format   string `json:"format,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// Save writes the launch with the breakpoints, displays and cursor to a .cldbg file.
func (s *Session) Save(path string) error {
	_, err := look(context.Background(), s, func() (struct{}, error) {
		if len(s.run.edits) > 0 {
			s.news.note("Assignments to variables are not saved.")
		}
		data, err := json.MarshalIndent(s.saved(), "", "  ")
		if err == nil {
			err = s.run.runner.Launch().Save(path, data)
		}
		return struct{}{}, err
	})
	return err
}

func (s *Session) saved() saved {
	all := saved{Cursor: savedCursor{s.history.Item, s.at.Step}, Breakpoints: []savedBreakpoint{}}
	for _, b := range s.breakpoints {
		entry := savedBreakpoint{
			Marker: b.Kind == MarkerBreak, Condition: b.Condition, Disabled: !b.Enabled,
			Temporary: b.Temporary, Once: b.Once, Ignore: b.Ignore,
		}
		pos := b.MarkerPos
		switch b.Kind {
		case Watchpoint:
			entry.Watch, pos = b.Name, b.origin.Pos
		case LineBreak:
			if pos = b.points[0].Pos; b.entry {
				entry.Function = b.points[0].Func.Name
			}
		}
		entry.File, entry.Line, entry.Column = slices.Index(s.run.runner.Program.Unit.Files, pos.File), pos.Line, pos.Col
		all.Breakpoints = append(all.Breakpoints, entry)
	}
	for _, d := range s.displays {
		all.Displays = append(all.Displays, savedDisplay{d.expr, d.format, d.disabled})
	}
	return all
}

// restore takes over what Save wrote. What does not fit the kernel as this device compiles it is dropped with a note.
func (s *Session) restore(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var all saved
	if err := json.Unmarshal(data, &all); err != nil {
		return diag.Errorf(diag.Pos{}, "the saved breakpoints and cursor are damaged: %v", err)
	}
	s.breakpoints, s.lastBreak = nil, 0
	for _, entry := range all.Breakpoints {
		b, err := s.restoreBreakpoint(entry)
		if err == nil {
			err = s.setCondition(&b, entry.Condition)
		}
		if err != nil {
			s.news.note("The saved breakpoint at line %d is dropped: %v.", entry.Line, err)
			continue
		}
		b.Temporary, b.Once, b.Ignore = entry.Temporary, entry.Once, max(entry.Ignore, 0)
		s.addBreakpoint(b).Enabled = !entry.Disabled
	}
	for _, d := range all.Displays {
		s.addDisplay(display{expr: d.Expr, format: d.Format, disabled: d.Disabled})
	}
	if s.checkItem(all.Cursor.Item) == nil {
		s.savedPlace = &all.Cursor
	}
	return nil
}

func (s *Session) restoreBreakpoint(entry savedBreakpoint) (b breakpoint, err error) {
	files := s.run.runner.Program.Unit.Files
	if entry.File < 0 || entry.File >= len(files) {
		return b, fmt.Errorf("the program has no file number %d", entry.File)
	}
	pos := diag.Pos{File: files[entry.File], Line: entry.Line, Col: entry.Column}
	if entry.Marker {
		markers := s.markers()
		if i := slices.IndexFunc(markers, func(m breakpoint) bool { return m.MarkerPos == pos }); i >= 0 {
			return markers[i], nil
		}
		return b, errors.New("there is no marker")
	}
	if entry.Function != "" {
		b.site, err = s.functionSite(entry.Function)
		return b, err
	}
	if b.points = firstInEachFunction(s.steps(func(p *record.Point) bool { return p.Pos == pos })); len(b.points) == 0 {
		if b.site, err = s.lineSite(pos, entry.Condition); err != nil {
			return b, err
		}
	}
	if entry.Watch == "" {
		return b, nil
	}
	watch := breakpoint{Breakpoint: Breakpoint{Kind: Watchpoint, Name: entry.Watch}}
	return watch, s.aim(&watch, b.points[0])
}

package breaks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// Saved is a breakpoint in a .cldbg file.
type Saved struct {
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

// Saved returns the breakpoints as a .cldbg file holds them.
func (list *List) Saved(files []*diag.File) []Saved {
	all := []Saved{}
	for _, b := range list.All {
		entry := Saved{
			Marker: b.Kind == MarkerBreak, Condition: b.Condition, Disabled: !b.Enabled,
			Temporary: b.Temporary, Once: b.Once, Ignore: b.Ignore,
		}
		pos := b.MarkerPos
		switch b.Kind {
		case Watchpoint:
			entry.Watch, pos = b.Name, b.origin.Pos
		case LineBreak:
			pos = b.Points[0].Pos
			if b.entry {
				entry.Function = b.Points[0].Func.Name
			}
		}
		entry.File, entry.Line, entry.Column = slices.Index(files, pos.File), pos.Line, pos.Col
		all = append(all, entry)
	}
	return all
}

// Restore replaces the breakpoints with saved ones.
func (list *List) Restore(l Locator, saved []Saved) {
	list.All, list.last = nil, 0
	for _, entry := range saved {
		b, err := l.restoreBreakpoint(entry)
		if err == nil {
			err = l.setCondition(&b, entry.Condition)
		}
		if err != nil {
			l.ev.Env.Note("The saved breakpoint at line %d is dropped: %v.", entry.Line, err)
			continue
		}
		b.Temporary, b.Once, b.Ignore = entry.Temporary, entry.Once, max(entry.Ignore, 0)
		list.Add(b).Enabled = !entry.Disabled
	}
}

func (l Locator) restoreBreakpoint(entry Saved) (b Entry, err error) {
	files := l.run.Runner.Program.Unit.Files
	if entry.File < 0 || entry.File >= len(files) {
		return b, fmt.Errorf("the program has no file number %d", entry.File)
	}
	pos := diag.Pos{File: files[entry.File], Line: entry.Line, Col: entry.Column}
	if entry.Marker {
		markers := l.Markers()
		if i := slices.IndexFunc(markers, func(m Entry) bool { return m.MarkerPos == pos }); i >= 0 {
			return markers[i], nil
		}
		return b, errors.New("there is no marker")
	}
	if entry.Function != "" {
		b.Site, err = l.functionSite(entry.Function)
		return b, err
	}
	b.Points = firstInEachFunction(l.steps(func(p *record.Point) bool { return p.Pos == pos }))
	if len(b.Points) == 0 {
		if b.Site, err = l.lineSite(pos, entry.Condition); err != nil {
			return b, err
		}
	}
	if entry.Watch == "" {
		return b, nil
	}
	watch := Entry{Breakpoint: Breakpoint{Kind: Watchpoint, Name: entry.Watch}}
	return watch, l.aim(&watch, b.Points[0])
}

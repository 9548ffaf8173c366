package session

import (
	"encoding/json"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session/internal/breaks"
)

// saved is the debugger's part of a .cldbg file.
type saved struct {
	Cursor      savedCursor    `json:"cursor"`
	Breakpoints []breaks.Saved `json:"breakpoints"`
	Displays    []savedDisplay `json:"displays,omitempty"`
}

type savedCursor struct {
	Item uint64 `json:"work_item"` // linear
	Step uint64 `json:"step"`
}

type savedDisplay struct {
	Expr     string `json:"expression"`
	Format   string `json:"format,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

func savedState(s *Session) saved {
	all := saved{Cursor: savedCursor{s.cursor.History.Item, s.cursor.At.Step}, Breakpoints: s.breakpoints.Saved(s.run.Runner.Program.Unit.Files)}
	for _, d := range s.displays {
		all.Displays = append(all.Displays, savedDisplay{d.Expr, d.Format, d.Disabled})
	}
	return all
}

// restoreState takes over what Save wrote. What does not fit the kernel as this device compiles it is dropped with a note.
func restoreState(s *Session, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var all saved
	if err := json.Unmarshal(data, &all); err != nil {
		return diag.Errorf(diag.Pos{}, "the saved breakpoints and cursor are damaged: %v", err)
	}
	s.breakpoints.Restore(s.locator(), all.Breakpoints)
	for _, d := range all.Displays {
		s.addDisplay(Display{Expr: d.Expr, Format: d.Format, Disabled: d.Disabled})
	}
	if s.run.CheckItem(all.Cursor.Item) == nil {
		s.savedPlace = &all.Cursor
	}
	return nil
}

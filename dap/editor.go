package dap

import (
	"context"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/diag"
)

// capabilities is what the editor says of itself. The protocol counts from 1 unless told otherwise.
type capabilities struct {
	LinesStartAt1             *bool
	ColumnsStartAt1           *bool
	SupportsProgressReporting bool
	SupportsInvalidatedEvent  bool
}

// editor tells the editor things in its own terms.
type editor struct {
	sender
	capabilities

	mu       sync.Mutex
	progress bool // the editor is showing progress
}

// progressID names the only operation that can be under way.
const progressID = "device"

// shift returns what to take from a number that counts from 1 to get the editor's.
func shift(startsAt1 *bool) int {
	if startsAt1 != nil && !*startsAt1 {
		return 1
	}
	return 0
}

func (e *editor) say(category, text string) {
	if text != "" {
		e.event("output", dap.OutputEventBody{Category: category, Output: diag.Clean(text)})
	}
}

// showProgress may be called from any goroutine.
func (e *editor) showProgress(what string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case what == "" || !e.SupportsProgressReporting:
	case e.progress:
		e.event("progressUpdate", dap.ProgressUpdateEventBody{ProgressId: progressID, Message: what})
	default:
		e.event("progressStart", dap.ProgressStartEventBody{ProgressId: progressID, Title: "cldbg", Message: what})
		e.progress = true
	}
}

func (e *editor) endProgress() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.progress {
		e.event("progressEnd", dap.ProgressEndEventBody{ProgressId: progressID})
		e.progress = false
	}
}

func (e *editor) line(pos diag.Pos) int { return max(int(pos.Line)-shift(e.LinesStartAt1), 0) }

func (e *editor) column(pos diag.Pos) int {
	if !pos.IsValid() {
		return 0
	}
	return e.columnAfter(pos.Before())
}

// columnAfter returns the editor's column for the character that follows text, the start of a line.
func (e *editor) columnAfter(text string) int {
	return codeUnits(text) + 1 - shift(e.ColumnsStartAt1)
}

// beforeCursor returns the cursor's line, up to the cursor.
func (e *editor) beforeCursor(args completionsArguments) string {
	lines, n := strings.Split(args.Text, "\n"), 0
	if args.Line != nil {
		n = min(max(*args.Line-1+shift(e.LinesStartAt1), 0), len(lines)-1)
	}
	units := utf16.Encode([]rune(lines[n]))
	return string(utf16.Decode(units[:min(max(args.Column-e.columnAfter(""), 0), len(units))]))
}

// invalidate has the editor ask again for every value, as an assignment shows through pointers too.
func (e *editor) invalidate(context.Context) {
	if e.SupportsInvalidatedEvent {
		e.event("invalidated", dap.InvalidatedEventBody{Areas: []dap.InvalidatedAreas{"variables"}})
	}
}

package dap

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// A launch may have billions of work-items, so only these many are threads.
const (
	maxNeighbours = 32 // the aligned run that holds the one that stopped
	maxFailed     = 32 // the first few of each finding
)

// frame is one call in one work-item.
type frame struct {
	item  uint64
	level int
}

// threadList shows work-items as threads, and moves the session's one cursor between them.
type threadList struct {
	session *session.Session
	sources *sourceMap
	stop    *session.Stop // the latest that the editor was told of
	ids     handles[uint64]
	frames  handles[frame]
	listed  atomic.Pointer[[]dap.Thread] // as of the latest stop
}

// listThreads prepares the answer to the requests for threads until the next stop.
func (s *threadList) listThreads() {
	var threads []dap.Thread
	view := s.session.View()
	labels := map[uint64]string{}
	for _, f := range view.Findings {
		for _, met := range f.Occurrences {
			if view.IsCurrent(f.Launch) && len(labels) < maxFailed && labels[met.Item.Linear] == "" {
				labels[met.Item.Linear] = " · " + string(f.Kind)
			}
		}
	}
	first := s.stoppedItem() / maxNeighbours * maxNeighbours
	for item := first; item < min(first+maxNeighbours, view.Launch.Items()); item++ {
		labels[item] += ""
	}
	for _, item := range slices.Sorted(maps.Keys(labels)) {
		ids, dims := view.Launch.WorkItem(item), view.Launch.Dims
		name := fmt.Sprintf("work-item %s · group %s%s", diag.FormatID(ids.Global, dims), diag.FormatID(ids.Group, dims), labels[item])
		if view.Program != nil {
			name += fmt.Sprintf(" · launch %d", view.Program.Current)
		}
		threads = append(threads, dap.Thread{Id: s.ids.id(item), Name: name})
	}
	s.listed.Store(&threads)
}

func (s *threadList) stoppedItem() uint64 {
	if s.stop == nil {
		return s.session.View().Cursor.Item.Linear
	}
	return s.stop.Cursor.Item.Linear
}

// enter puts the session's one cursor in a frame of any thread. Every thread is
// shown at the place of the latest stop, so the way there leads through that stop.
func (s *threadList) enter(ctx context.Context, f frame) error {
	at := func(item uint64) bool { return s.session.View().Cursor.Item.Linear == item }
	if !at(f.item) && !at(s.stoppedItem()) {
		if _, err := s.session.Goto(ctx, s.stoppedItem(), s.stop.Cursor.Step); err != nil {
			return err
		}
	}
	if !at(f.item) {
		if _, err := s.session.Focus(ctx, f.item); err != nil {
			return err
		}
	}
	if s.session.View().Frame == f.level {
		return nil
	}
	_, err := s.session.SelectFrame(f.level)
	return err
}

// enterID enters the frame with an id, or with none the innermost one of the latest stop.
func (s *threadList) enterID(ctx context.Context, id int) (f frame, err error) {
	f.item = s.stoppedItem()
	if id != 0 {
		if f, err = s.frames.get("frame", id); err != nil {
			return frame{}, err
		}
	}
	return f, s.enter(ctx, f)
}

func (s *threadList) stackTrace(ctx context.Context, args dap.StackTraceArguments) (any, error) {
	item, err := s.ids.get("thread", args.ThreadId)
	if err != nil {
		return nil, err
	}
	if err := s.enter(ctx, frame{item: item}); err != nil {
		return nil, err
	}
	calls := s.session.View().Frames
	frames := make([]dap.StackFrame, len(calls))
	for i, call := range calls {
		frames[i] = dap.StackFrame{
			Id: s.frames.id(frame{item, call.Level}), Name: call.Function,
			Source: s.sources.source(call.Pos.File), Line: s.sources.editor.line(call.Pos), Column: s.sources.editor.column(call.Pos),
		}
	}
	return dap.StackTraceResponseBody{StackFrames: page(frames, args.StartFrame, args.Levels), TotalFrames: len(frames)}, nil
}

// page returns count elements from start, or all the rest if count is 0.
func page[T any](list []T, start, count int) []T {
	list = list[min(max(start, 0), len(list)):]
	if count > 0 {
		list = list[:min(count, len(list))]
	}
	return list
}

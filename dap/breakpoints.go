package dap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// breakpointSet keeps the session's breakpoints as the editor wants them.
type breakpointSet struct {
	session  *session.Session
	sources  *sourceMap
	values   *variableView
	describe func(error) string
	owned    map[string][]int // the editor's breakpoints, by the source or kind that it sets them for
}

// breakpoint is the protocol's Breakpoint.
type breakpoint struct {
	ID       int    `json:"id,omitempty"`
	Verified bool   `json:"verified"`
	Message  string `json:"message,omitempty"`
	place
}

// replace gives a group of the editor's breakpoints new members. One that cannot
// be set is answered as unverified, with the reason.
func replace[B any](s *breakpointSet, group string, wanted []B, set func(B) (b session.Breakpoint, hits string, err error)) (any, error) {
	for _, b := range s.session.View().Breakpoints { // the console may have deleted some
		if slices.Contains(s.owned[group], b.ID) {
			if err := s.session.Delete(b.ID); err != nil {
				return nil, err
			}
		}
	}
	s.owned[group] = nil
	answers := make([]breakpoint, len(wanted))
	for i, w := range wanted {
		b, hits, err := set(w)
		if err == nil {
			err = s.stopFromHit(b.ID, hits)
		}
		if err != nil {
			answers[i].Message = s.describe(err)
			continue
		}
		s.owned[group] = append(s.owned[group], b.ID)
		answers[i] = breakpoint{ID: b.ID, Verified: true, place: s.sources.place(b.Pos)}
		answers[i].Column = nil // it is on the whole line
		if b.Counted {
			answers[i].Message = diag.Count(b.Matches, "work-item") + " will stop here"
		}
	}
	return map[string]any{"breakpoints": answers}, nil
}

// stopFromHit applies a hit count, or deletes the breakpoint if the count is no good.
func (s *breakpointSet) stopFromHit(id int, hits string) error {
	hits = strings.TrimSpace(hits)
	if hits == "" {
		return nil
	}
	n, err := strconv.Atoi(hits)
	if err != nil || n < 1 {
		return errors.Join(fmt.Errorf("the hit count %q is not a positive number", hits), s.session.Delete(id))
	}
	return s.session.Ignore(id, n-1)
}

func (s *breakpointSet) setBreakpoints(ctx context.Context, args dap.SetBreakpointsArguments) (any, error) {
	file, missing := s.sources.file(args.Source)
	group := fmt.Sprint("source ", args.Source.SourceReference, args.Source.Path)
	return replace(s, group, args.Breakpoints, func(w dap.SourceBreakpoint) (session.Breakpoint, string, error) {
		if missing != nil {
			return session.Breakpoint{}, "", missing
		}
		b, err := s.session.Break(ctx, fmt.Sprintf("%s:%d", file.name, w.Line+shift(s.sources.editor.LinesStartAt1)), w.Condition, false)
		return b, w.HitCondition, err
	})
}

func (s *breakpointSet) setFunctionBreakpoints(ctx context.Context, args dap.SetFunctionBreakpointsArguments) (any, error) {
	return replace(s, "functions", args.Breakpoints, func(w dap.FunctionBreakpoint) (session.Breakpoint, string, error) {
		b, err := s.session.Break(ctx, w.Name, w.Condition, false)
		return b, w.HitCondition, err
	})
}

// dataBreakpointInfo makes an expression its own data id.
func (s *breakpointSet) dataBreakpointInfo(ctx context.Context, args dap.DataBreakpointInfoArguments) (any, error) {
	expr := args.Name
	if args.VariablesReference != 0 {
		v, _, err := s.values.member(ctx, args.VariablesReference, args.Name)
		if err != nil {
			return nil, err
		}
		expr = v.Expr
	}
	return dap.DataBreakpointInfoResponseBody{DataId: expr, Description: expr, AccessTypes: []dap.DataBreakpointAccessType{"write"}}, nil
}

func (s *breakpointSet) setDataBreakpoints(ctx context.Context, args dap.SetDataBreakpointsArguments) (any, error) {
	return replace(s, "data", args.Breakpoints, func(w dap.DataBreakpoint) (session.Breakpoint, string, error) {
		b, err := s.session.Watch(ctx, w.DataId)
		if err == nil && w.Condition != "" {
			if _, err = s.session.Condition(ctx, b.ID, w.Condition); err != nil {
				err = errors.Join(err, s.session.Delete(b.ID))
			}
		}
		return b, w.HitCondition, err
	})
}

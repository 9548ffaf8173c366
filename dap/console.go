package dap

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/session"
)

// evaluate serves hovers, watches and the console. In the console, what is not
// an expression may be a command of the line prompt.
func (s *server) evaluate(ctx context.Context, args dap.EvaluateArguments) (any, error) {
	f, err := s.threads.enterID(ctx, args.FrameId)
	if err != nil {
		return nil, err
	}
	line := strings.TrimSpace(args.Expression)
	switch v, err := s.session.Evaluate(ctx, f.level, line, ""); {
	case err == nil:
		return s.values.result(f, v), nil
	case args.Context != "repl" || ctx.Err() != nil:
		return nil, err
	case isCommand(line):
		return s.execute(ctx, line)
	}
	return s.execute(ctx, "print "+line) // an assignment, or else the same error again
}

func isCommand(line string) bool {
	word, rest, _ := strings.Cut(line, " ")
	word, _, _ = strings.Cut(word, "/")
	if operator, _, _ := strings.Cut(strings.TrimSpace(rest), " "); strings.HasSuffix(operator, "=") {
		return false
	}
	for _, group := range command.Help() {
		for _, doc := range group.Commands {
			if name, _, _ := strings.Cut(doc.Name, " "); name == word || slices.Contains(doc.Aliases, word) {
				return true
			}
		}
	}
	return false
}

func hasMoved(before, now *session.View) bool {
	return now.Cursor != before.Cursor || now.Program != nil && now.Program.Current != before.Program.Current
}

func (s *server) execute(ctx context.Context, line string) (any, error) {
	before := s.session.View()
	var out strings.Builder
	var met []session.Hit
	s.console.Observe = func(result any) {
		if stop, ok := result.(*session.Stop); ok {
			met = stop.Findings
		}
	}
	err := s.console.Execute(ctx, line, &out)
	switch {
	case errors.Is(err, command.ErrQuit):
		s.afterAnswer = func(context.Context) { s.event("terminated", nil) }
	case err != nil && !hasMoved(before, s.session.View()):
		return nil, err
	case hasMoved(before, s.session.View()):
		if err != nil { // as when a script fails halfway; the editor must still learn where the cursor is
			out.WriteString(s.describe(err))
		}
		s.afterAnswer = func(context.Context) {
			// The answer has told the rest.
			stop, why := &session.Stop{Cursor: s.session.View().Cursor, Findings: met}, dap.StoppedEventBody{Reason: "goto"}
			if len(met) > 0 {
				why = explain(stop)
			}
			s.announce(stop, why)
		}
	case s.session.View().Epoch != before.Epoch:
		s.afterAnswer = s.invalidate
	}
	return dap.EvaluateResponseBody{Result: strings.TrimSuffix(out.String(), "\n")}, nil
}

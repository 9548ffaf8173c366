package tui

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// shared is what every pane draws from and acts through.
type shared struct {
	session     *session.Session
	interpreter *command.Interpreter
	view        *session.View
	stop        *session.Stop // the latest
	theme       theme
	work        *worker
	message     span // news for the line under the status
	quitting    bool
	exitCode    error // the command.ExitCode of "quit N"
}

// A spot names a point in the session's history, as a key for lookups.
type spot struct {
	epoch, item, step uint64
	frame             int
	ended             bool
}

// nowhere differs from every spot of the cursor.
var nowhere = spot{frame: -1}

func (s *shared) spot() spot {
	cursor := s.view.Cursor
	return spot{s.view.Epoch, cursor.Item.Linear, cursor.Step, s.view.Frame, cursor.Ended}
}

// here returns the cursor as a moment.
func (s *shared) here() session.Moment {
	cursor := s.view.Cursor
	here := session.Moment{Item: cursor.Item, Step: cursor.Step, Pos: cursor.Pos}
	if s.view.Program != nil {
		here.Launch = s.view.Program.Current
	}
	return here
}

// commandJob returns the job that runs one command line.
func (s *shared) commandJob(line string) job {
	return job{label: line, run: func(ctx context.Context, out io.Writer) error { return s.interpreter.Execute(ctx, line, out) }}
}

// command queues a command on behalf of a key.
func (s *shared) command(format string, args ...any) {
	s.work.submit(s.commandJob(fmt.Sprintf(format, args...)))
}

func (s *shared) stepItem(sign int) { s.command("work-item %+d", sign) }

// commandLater queues a command that depends on where the jobs before it leave the cursor.
func (s *shared) commandLater(label string, line func(*session.View) string) {
	s.work.submit(job{label: label, run: func(ctx context.Context, out io.Writer) error {
		return s.interpreter.Execute(ctx, line(s.session.View()), out)
	}})
}

// moveJob queues a move for which there is no command.
func (s *shared) moveJob(label string, move func(context.Context) (*session.Stop, error)) {
	s.work.submit(job{label: label, run: func(ctx context.Context, _ io.Writer) error {
		stop, err := move(ctx)
		if err == nil {
			s.work.observe(stop)
		}
		return err
	}})
}

func (s *shared) say(style uv.Style, format string, args ...any) {
	s.message = span{fmt.Sprintf(format, args...), style}
}

// sayError shows an error, if there is one.
func (s *shared) sayError(err error) {
	if err != nil {
		s.say(s.theme.fault, "%s", s.describe(err))
	}
}

// describe words an error as the command line does.
func (s *shared) describe(err error) string {
	if isCancelled(err) {
		return "Cancelled."
	}
	return strings.TrimSpace(s.interpreter.Describe(err))
}

// where spells a place briefly: a file is named only if it is not the main one.
func (s *shared) where(pos diag.Pos) string {
	switch {
	case pos.File == nil:
		return "note"
	case pos.File.Name == s.view.Launch.Main.Name:
		return fmt.Sprint("line ", pos.Line)
	}
	return fmt.Sprintf("%s:%d", filepath.Base(pos.File.Name), pos.Line)
}

// hits returns the findings that the current work-item meets at the cursor.
func (s *shared) hits() []session.Hit {
	if s.stop == nil || s.stop.Cursor != s.view.Cursor {
		return nil
	}
	return s.stop.Findings
}

// staleRemark warns that a pane shows an earlier answer while the next is fetched.
func (s *shared) staleRemark(fresh bool) line {
	if fresh {
		return nil
	}
	return line{{"updating… ", s.theme.warning}}
}

// joinSizes spells a shape, as in 64×32.
func joinSizes[N int | uint64](sizes []N) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "×")
}

const uninitialized = "<uninitialized>"

// compact shortens a value's text for a table, or for a row that must hold many parts.
func compact(text string) string { return strings.ReplaceAll(text, uninitialized, unknownGlyph) }

// Package command is the GDB-style command language over a session. One table
// gives the dispatch, the help, the completion and the reference manual.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// ErrQuit is what Execute returns when the user asks to leave.
var ErrQuit = errors.New("quit")

// ExitCode is the ErrQuit of "quit N".
type ExitCode uint8

func (e ExitCode) Error() string { return fmt.Sprintf("quit %d", e) }

// Unwrap returns ErrQuit.
func (ExitCode) Unwrap() error { return ErrQuit }

// Interpreter runs commands on one session. It is for one goroutine at a time.
type Interpreter struct {
	// Brief leaves the source line and the displays out of what a move prints,
	// for a front end that draws them itself.
	Brief bool
	// Color allows terminal colours in reports.
	Color bool
	// Observe, if set, is given the data behind a command's text: a *session.Stop,
	// *session.Field, []session.Link, *session.Changes or *session.Comparison.
	Observe func(result any)
	// News, if set, is also given the text, without the lines that only say where the cursor is or was.
	News func(text string)

	session   *session.Session
	commands  []command
	again     string // what an empty line runs
	direction session.Direction
	listing   listing
	listSize  int
	actions   actions
	links     []session.Moment // what the latest why, history or compare numbered
	chain     []session.Link   // the same, if it was why
	scripts   int              // how many source commands are under way

	printLimits    session.PrintLimits
	languageChosen bool // by "set language opencl"
}

// New returns an interpreter for s.
func New(s *session.Session) *Interpreter {
	return &Interpreter{
		session: s, commands: table(), direction: session.Forward, listSize: defaultListSize,
		actions: actions{lists: map[int][]string{}},
	}
}

// Execute runs one command and writes its results to out, as text that is safe
// for a terminal. An empty line repeats the previous command where GDB would.
func (in *Interpreter) Execute(ctx context.Context, line string, out io.Writer) error {
	line = strings.TrimSpace(line)
	if in.Recording() {
		in.actions.record(line)
		return nil
	}
	if line == "" {
		line = in.again
	}
	if line == "" || line[0] == '#' {
		return nil
	}
	in.again = ""
	cmd, rest, err := resolve(in.commands, line)
	if err != nil {
		return err
	}
	in.again = cmd.repetition(line)
	format, args, err := cmd.parse(rest)
	if err != nil {
		return err
	}
	c := &call{Interpreter: in, ctx: ctx, out: out, args: args, format: format}
	if err := c.finish(cmd.run(c)); err != nil {
		return err
	}
	return in.runDue(ctx, out)
}

// Open moves to where the debugger opens, and reports the findings and that place.
func (in *Interpreter) Open(ctx context.Context, out io.Writer) error {
	c := &call{Interpreter: in, ctx: ctx, out: out}
	return c.finish(c.open())
}

// Describe returns the text to show for an error of Execute, with a final newline.
func (in *Interpreter) Describe(err error) string {
	if errors.Is(err, context.Canceled) {
		return "Quit\n"
	}
	fault, ok := errors.AsType[*diag.Error](err)
	if ok && in.inSourceFile(fault.Pos) {
		return diag.Printer{Color: in.Color}.Error(err)
	}
	text := err.Error()
	if ok {
		// A position within what was just typed tells the user nothing.
		text = strings.Replace(text, fault.Error(), fault.Message, 1)
	}
	text = sentence(text)
	if ok && fault.Hint != "" {
		text += "\nhint: " + fault.Hint
	}
	return diag.Clean(text) + "\n"
}

// sentence gives a one-line message GDB's capital and full stop, if it begins
// with an English word. Any other could be a name, whose case matters.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	words := []string{
		`"finish"`, "cannot", "division", "expected", "function", "invalid", "no", "nothing", "only",
		"the", "there", "this", "too", "undefined", "unexpected", "unknown", "work-item",
	}
	if !slices.Contains(words, first) || strings.Contains(text, "\n") {
		return text
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// inSourceFile tells a position in the program, even a reloaded one, from one in a typed line.
func (in *Interpreter) inSourceFile(pos diag.Pos) bool {
	named := func(f *diag.File) bool { return f.Name == pos.File.Name }
	return pos.IsValid() && (len(pos.File.Lines()) > 1 || slices.ContainsFunc(in.session.View().Files, named))
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
	"github.com/cldbg/cldbg/tui"
)

type debugCmd struct {
	File    string   `arg:"" optional:"" help:"A .cl source, a .sim launch, a saved .cldbg, or a folder that record wrote."`
	Batch   bool     `help:"Run the commands of -ex and -x, then exit; with 1 if any of them failed."`
	Ex      []string `sep:"none" aliases:"eval-command" placeholder:"COMMAND" help:"Run a debugger command; -ex works too."`
	Command []string `sep:"none" short:"x" placeholder:"SCRIPT" help:"Run the debugger commands in a file."`
	NoTUI   bool     `name:"no-tui" help:"Use the line prompt, even on a terminal."`
	Quiet   bool     `short:"q" aliases:"nx" hidden:"" help:"Accepted as by GDB."`
	checksFlag
	launchFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`

	script []string // the commands of -ex and -x, in the order given
}

// AfterApply merges -ex and -x, whose order only the parser knows.
func (c *debugCmd) AfterApply(parsed *kong.Context) error {
	ex, scripts := c.Ex, c.Command
	for _, step := range parsed.Path {
		switch {
		case step.Flag == nil:
		case step.Flag.Name == "ex":
			c.script, ex = append(c.script, ex[0]), ex[1:]
		case step.Flag.Name == "command":
			lines, err := command.ReadScript(scripts[0])
			if err != nil {
				return err
			}
			c.script, scripts = append(c.script, lines...), scripts[1:]
		}
	}
	return nil
}

func (c *debugCmd) Run(ctx context.Context, a *app) error {
	a.debugs = true
	if c.usesProgram(a) || isFolder(c.File) {
		return c.debugProgram(ctx, a)
	}
	client, request, err := a.load(c.File, c.Launch)
	if err != nil {
		return err
	}
	return c.debug(ctx, a, request, func(ctx context.Context, options pass.Options, screen *tui.Opening) (*session.Session, error) {
		s, err := session.Open(ctx, client, request, options)
		several, ambiguous := errors.AsType[*launch.AmbiguousError](err)
		if !ambiguous || screen == nil {
			return s, err
		}
		chosen, err := pickKernel(*screen, request, several)
		if err != nil {
			return nil, err
		}
		return session.Open(ctx, client, chosen, options)
	})
}

// An opener opens the session. screen is nil unless the TUI is there to ask questions.
type opener func(ctx context.Context, options pass.Options, screen *tui.Opening) (*session.Session, error)

// useTUI reports whether the full-screen interface is wanted and possible.
func (c *debugCmd) useTUI() bool {
	return !c.Batch && !c.NoTUI && isTerminal(os.Stdin) && isCapableTerminal(os.Stdout)
}

// debug runs the debugger, in the mode that the flags and the terminal call for. first is the launch that it starts with.
func (c *debugCmd) debug(ctx context.Context, a *app, first *launch.Request, open opener) error {
	options := a.options(first, c.Checks)
	if c.useTUI() {
		return c.debugOnScreen(a, first.Main, options, open)
	}
	s, err := open(ctx, options, nil)
	if err != nil {
		return err
	}
	in := command.New(s)
	if c.Batch {
		return a.batch(ctx, in, c.script)
	}
	return withHistory(func(history *command.History) error { return a.prompt(in, history, c.script) })
}

// debugOnScreen starts the TUI, which shows the source while the session opens.
func (c *debugCmd) debugOnScreen(a *app, source *diag.File, options pass.Options, open opener) error {
	a.progress.disable()
	openOnScreen := func(ctx context.Context, screen tui.Opening) (*session.Session, *command.Interpreter, error) {
		options.Progress = screen.Announce
		s, err := open(ctx, options, &screen)
		if err != nil {
			return nil, nil, err
		}
		return s, command.New(s), nil
	}
	return withHistory(func(history *command.History) error {
		return tui.Run(a.lifetime, tui.Options{Source: source, Open: openOnScreen, History: history, Commands: c.script})
	})
}

// withHistory lends the typed commands to a debugger. Debugging goes on if their file cannot be read or written.
func withHistory(debug func(*command.History) error) error {
	history, _ := command.LoadHistory(historyFile())
	defer func() { _ = history.Save() }()
	return debug(history)
}

// historyFile returns where typed commands are kept. Piped ones are not kept.
func historyFile() string {
	if !isTerminal(os.Stdin) {
		return ""
	}
	return command.HistoryFile()
}

func pickKernel(screen tui.Opening, request *launch.Request, several *launch.AmbiguousError) (*launch.Request, error) {
	choices := make([]tui.Choice, len(several.Kernels))
	for i, kernel := range several.Kernels {
		params := make([]string, len(kernel.Params))
		for j, param := range kernel.Params {
			params[j] = param.Name
		}
		choices[i] = tui.Choice{Name: kernel.Name, Detail: fmt.Sprintf("line %d  (%s)", kernel.Pos.Line, strings.Join(params, ", "))}
	}
	i, err := screen.Pick("Which kernel?", choices)
	if err != nil {
		return nil, err
	}
	return request.WithKernel(choices[i].Name)
}

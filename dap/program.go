package dap

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

// A Program is a host program that an editor asks to debug.
type Program struct {
	Command []string  // runs it
	Folder  string    // or else, what "cldbg record" saved of it
	Flags   []string  // as on the command line
	Output  io.Writer // for what it prints, which must stay out of the protocol
}

// A Loader runs a program or reads its recording. release frees its devices and files; after an error there are none.
type Loader func(context.Context, Program) (config session.ProgramConfig, release func(context.Context), err error)

// isProgram reports whether the configuration is about a host program, rather than one launch.
func (c configuration) isProgram() bool {
	info, err := os.Stat(c.Program)
	return len(c.Command) > 0 || err == nil && info.IsDir()
}

// programOutput shows what it is given in the editor's console.
type programOutput struct{ *editor }

func (o programOutput) Write(text []byte) (int, error) {
	o.say("stdout", string(text))
	return len(text), nil
}

func openProgram(ctx context.Context, e *editor, load Loader, config configuration) (*session.Session, func(context.Context), error) {
	if len(config.Command) > 0 && config.Program != "" {
		return nil, nil, errors.New(`the launch configuration takes either a "program" or a "command", not both`)
	}
	program, release, err := load(ctx, Program{Command: config.Command, Folder: config.Program, Flags: config.Args, Output: programOutput{e}})
	if err != nil {
		return nil, nil, err
	}
	opened, err := session.OpenProgram(ctx, program, pass.Options{Progress: e.showProgress})
	if err != nil {
		release(ctx)
	}
	return opened, release, err
}

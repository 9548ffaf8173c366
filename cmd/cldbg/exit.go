package main

import (
	"context"
	"errors"
	"syscall"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
)

// The exit codes. Those above 128 are what a shell reports for the signal.
const (
	exitClean       = 0
	exitFound       = 1
	exitBadInput    = 2
	exitDevice      = 3
	exitInterrupted = 130
	exitClosedPipe  = 141
	exitTerminated  = 143
)

// errFound ends the program with exitFound, once the findings or the failed commands have been reported.
var errFound = errors.New("something was found")

func usageError(message string) error {
	return &diag.Error{Message: message, Hint: `"cldbg --help" lists the commands, and "cldbg COMMAND --help" their flags`}
}

// chosenExit returns err if it is the exit code that the user gave to quit, and otherwise nil.
func chosenExit(err error) error {
	if _, ok := errors.AsType[command.ExitCode](err); ok {
		return err
	}
	return nil
}

// exit reports how a command ended and returns the exit code for it.
func (a *app) exit(err error) int {
	chosen, quit := errors.AsType[command.ExitCode](err)
	switch {
	case a.lifetime.Err() != nil:
		a.stderr.say("cldbg: terminated")
		return exitTerminated
	case err == nil:
		return exitClean
	case errors.Is(a.stdout.err, syscall.EPIPE):
		a.stderr.say("cldbg: the output pipe was closed")
		return exitClosedPipe
	case a.stdout.err != nil:
		a.report(a.stdout.err)
		return exitBadInput
	case quit:
		return int(chosen)
	case errors.Is(err, errFound):
		return exitFound
	case errors.Is(err, context.Canceled):
		a.stderr.say("cldbg: interrupted")
		return exitInterrupted
	}
	a.report(err)
	if isDeviceError(err) && !isInputError(err) {
		return exitDevice
	}
	return exitBadInput
}

func isDeviceError(err error) bool { return cl.IsDeviceError(err) || errors.Is(err, pass.ErrTimeout) }

func isInputError(err error) bool {
	_, ok := errors.AsType[*diag.Error](err)
	return ok
}

// report prints an error, under the program's name unless it has a place in a file.
func (a *app) report(err error) {
	prefix := "cldbg: "
	if fault, ok := errors.AsType[*diag.Error](err); ok && fault.Pos.IsValid() {
		prefix = ""
	}
	a.stderr.print(prefix + diag.Printer{Color: a.stderr.color}.Error(err))
}

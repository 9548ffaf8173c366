// Command cldbg is a debugger and checker for OpenCL C kernels.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/cl"
)

const description = `Debug and check OpenCL C kernels on a real device.

FILE is a .cl source, an Oclgrind .sim launch, or a saved .cldbg. "cldbg FILE" is short for "cldbg debug FILE".
In its place, "-- PROGRAM ARGS" gives debug, check and profile the launches that a program makes.`

// commandLine is the grammar of the command line. Each command has a Run method.
type commandLine struct {
	Debug      debugCmd      `cmd:"" default:"withargs" help:"Step through a kernel, forwards and backwards (the default)."`
	Check      checkCmd      `cmd:"" help:"Find faults in every work-item."`
	Profile    profileCmd    `cmd:"" help:"Count each line's executions, divergence and memory traffic, and say what is worth changing."`
	Run        runCmd        `cmd:"" help:"Run with no probes, and print a .sim file's dump buffers."`
	Record     recordCmd     `cmd:"" help:"Save the launches of a program as .cldbg files: record -o DIR -- PROGRAM ARGS."`
	Diff       diffCmd       `cmd:"" help:"Find the first value that differs between two devices or two sets of options."`
	Lint       lintCmd       `cmd:"" help:"Check the source alone; needs no device."`
	Types      typesCmd      `cmd:"" help:"List every parameter and variable with its type; needs no device."`
	Instrument instrumentCmd `cmd:"" help:"Print the source that the device would get."`
	Devices    devicesCmd    `cmd:"" help:"List the OpenCL devices."`
	Header     headerCmd     `cmd:"" help:"Print a header that gives kernels assert and PRINT without cldbg."`
	DAP        dapCmd        `cmd:"" name:"dap" help:"Serve an editor with the Debug Adapter Protocol, on standard input and output."`
	Completion completionCmd `cmd:"" help:"Print a completion script for bash, zsh or fish."`
	Manual     manualCmd     `cmd:"" help:"Print the manual page, for man -l -."`
	Worker     workerCmd     `cmd:"" help:"Serve a device on standard input and output; --remote starts this."`

	Version kong.VersionFlag `help:"Print the version."`
}

func main() {
	cl.RunWorkerIfAsked()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	endings := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	lifetime, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	ctx, stopInterrupts := signal.NotifyContext(lifetime, os.Interrupt)
	defer stopInterrupts()
	// A closed pipe then fails the write, and the worker is still shut down.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := newApp(lifetime)
	defer a.close(ctx)
	parsed, err := a.parse(args)
	if err != nil {
		return a.exit(err)
	}
	parsed.BindTo(ctx, (*context.Context)(nil))
	return a.exit(errors.Join(parsed.Run(a), a.stdout.err))
}

// parse reads the command line, and keeps what follows "--" as the host program.
func (a *app) parse(args []string) (*kong.Context, error) {
	parser := newParser()
	switch i := slices.Index(args, "--"); {
	case i >= 0:
		args, a.program = args[:i], args[i+1:]
	case len(args) == 0:
		parser.Stdout = os.Stderr
		parser.Exit = func(int) { os.Exit(exitBadInput) }
		args = []string{"--help"}
	case args[0] == "help" || args[0] == "version":
		args = append(slices.Clone(args[1:]), "--"+args[0])
	}
	parsed, err := parser.Parse(longOptions(args))
	switch {
	case err != nil && isMistypedCommand(parser, args):
		return nil, usageError(fmt.Sprintf("%q is neither a command nor a file", args[0]))
	case err != nil:
		return nil, usageError(err.Error())
	case a.program != nil && !slices.Contains([]string{"debug", "check", "profile", "record"}, parsed.Selected().Name):
		return nil, usageError(parsed.Selected().Name + " does not take -- PROGRAM")
	}
	return parsed, nil
}

func isMistypedCommand(parser *kong.Kong, args []string) bool {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return false
	}
	_, err := os.Stat(args[0])
	return err != nil && !slices.ContainsFunc(parser.Model.Children, func(n *kong.Node) bool { return n.Name == args[0] })
}

func newParser() *kong.Kong {
	return kong.Must(&commandLine{},
		kong.Name("cldbg"),
		kong.Description(description),
		kong.Vars{"version": "cldbg " + version(), "kinds": kindNames()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
		kong.WithHyphenPrefixedParameters(true),
		kong.IgnoreFields(`^diffCmd\.Device$`),
	)
}

// longOptions respells GDB's long options, which have one dash.
func longOptions(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		switch name, _, _ := strings.Cut(arg, "="); name {
		case "-batch", "-ex", "-eval-command", "-command", "-nx", "-quiet", "-help", "-version":
			args[i] = "-" + arg
		}
	}
	return args
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

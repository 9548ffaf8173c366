package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/lint"
	"github.com/cldbg/cldbg/pass"
)

// app is what every command works with: the output streams and the devices.
type app struct {
	lifetime       context.Context // ends on SIGTERM, but outlives Ctrl-C
	stdout, stderr *stream
	progress       *progress
	program        []string // what follows "--"
	debugs         bool     // the command is the debugger
	clients        []*cl.Client
}

func newApp(lifetime context.Context) *app {
	p := &progress{out: os.Stderr, enabled: isCapableTerminal(os.Stderr)}
	return &app{lifetime: lifetime, progress: p, stdout: newStream(os.Stdout, p), stderr: newStream(os.Stderr, p)}
}

// connect starts a worker, which lasts until the program ends.
func (a *app) connect(flags launch.Flags) *cl.Client {
	client := cl.Connect(cl.Config{Device: flags.Device, Remote: flags.Remote, KeepBinaries: true, Interactive: a.debugs})
	a.clients = append(a.clients, client)
	return client
}

// load reads a launch. The worker is started first, so that the driver loads meanwhile.
func (a *app) load(path string, flags launch.Flags) (*cl.Client, *launch.Request, error) {
	if path == "" {
		return nil, nil, usageError("expected a FILE: a .cl source, a .sim launch or a saved .cldbg")
	}
	client := a.connect(flags)
	request, err := launch.Load(path, flags)
	if err != nil {
		return nil, nil, err
	}
	return a.reconnect(a.lifetime, client, request.Device()), request, nil
}

// reconnect trades a client for one of the device that a program used, if there was one.
func (a *app) reconnect(ctx context.Context, client *cl.Client, used launch.Device) *cl.Client {
	moved, note := client.Reconnect(ctx, cl.Identity(used))
	if note != "" {
		a.stderr.say("note: %s", note)
	}
	a.clients[slices.Index(a.clients, client)] = moved
	return moved
}

// open compiles a launch for its device.
func (a *app) open(ctx context.Context, path string, flags launch.Flags, checks []diag.Kind) (*pass.Runner, error) {
	client, request, err := a.load(path, flags)
	if err != nil {
		return nil, err
	}
	return pass.Open(ctx, client, request, a.options(request, checks))
}

func (a *app) options(request *launch.Request, checks []diag.Kind) pass.Options {
	return pass.Options{Timeout: request.Timeout, Checks: checks, Progress: a.progress.show}
}

// printNotes tells the user what was assumed or emulated in a run.
func (a *app) printNotes(runner *pass.Runner) {
	if l := runner.Launch(); l.Guessed() {
		a.stderr.say("Assumed: %s", l.AssumedFlags())
	}
	for _, note := range runner.Notes() {
		a.stderr.say("note: %s", note)
	}
}

// close ends the workers, at once if ctx has ended.
func (a *app) close(ctx context.Context) {
	a.progress.disable()
	for _, client := range a.clients {
		client.Finish(ctx)
	}
}

// stream is standard output or standard error. It takes the progress line away
// before it writes, and keeps the first error for the exit code.
type stream struct {
	file     *os.File
	progress *progress
	color    bool
	err      error
}

func newStream(file *os.File, p *progress) *stream {
	return &stream{file: file, progress: p, color: isCapableTerminal(file) && os.Getenv("NO_COLOR") == ""}
}

func (s *stream) Write(data []byte) (n int, err error) {
	s.progress.hide()
	if s.err == nil {
		n, s.err = s.file.Write(data)
	}
	return n, s.err
}

// print writes text that is already safe for a terminal.
func (s *stream) print(text string) {
	_, _ = io.WriteString(s, text) // the error is kept in s.err
}

// say writes one line.
func (s *stream) say(format string, args ...any) {
	s.print(diag.Clean(fmt.Sprintf(format, args...)) + "\n")
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// isCapableTerminal reports whether file is a terminal that understands escape sequences.
func isCapableTerminal(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

// checksFlag is --checks.
type checksFlag struct {
	Checks []diag.Kind `placeholder:"KIND" enum:"${kinds}" help:"Look only for these kinds of fault: ${enum}."`
}

func kindNames() string {
	return strings.ReplaceAll(joinKinds(append(diag.CheckKinds(), lint.KindsBesideRun()...)), ",", ", ")
}

func joinKinds(kinds []diag.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return strings.Join(names, ",")
}

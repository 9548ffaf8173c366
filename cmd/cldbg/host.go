package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
)

type headerCmd struct{}

func (headerCmd) Run(a *app) error {
	a.stdout.print(capture.Header())
	return nil
}

// launchFlag is --launch.
type launchFlag struct {
	Numbers launchRange `name:"launch" placeholder:"N[-M]" help:"With -- PROGRAM: only these of its launches, which are numbered from 1."`
}

// launchRange is N, N-M or N-. The zero launchRange was not given; a zero last sets no end.
type launchRange struct{ first, last uint64 }

func (r *launchRange) UnmarshalText(text []byte) (err error) {
	first, last, isRange := strings.Cut(string(text), "-")
	r.first, err = strconv.ParseUint(first, 10, 64)
	if !isRange {
		r.last = r.first
	} else if err == nil && last != "" {
		r.last, err = strconv.ParseUint(last, 10, 64)
	}
	if err != nil || r.first == 0 || last != "" && r.last < r.first {
		return fmt.Errorf("expected a launch's number, from 1, or a range such as 3-8, not %q", text)
	}
	return nil
}

// usesProgram reports whether a command is about the launches of a program.
func (f launchFlag) usesProgram(a *app) bool { return a.program != nil || f.Numbers != launchRange{} }

// A host is the program after "--", with the devices that its launches are replayed on.
type host struct {
	*app
	flags   launch.Flags
	numbers launchRange

	stdin, stdout, programErr *os.File // the program's; without stdin it reads nothing
	withEarlier               bool     // recordHistory also saves the launches that lead up to the selected ones

	devicesMu sync.Mutex
	devices   map[launch.Device]*cl.Client
	spare     *cl.Client // which loads its driver while the program does
}

func newHost(a *app, file string, flags launch.Flags, numbers launchRange) (*host, error) {
	switch {
	case len(a.program) == 0:
		return nil, usageError("expected -- and then a program with its arguments")
	case file != "":
		return nil, usageError("expected either a FILE or -- PROGRAM, not both")
	}
	return hostOf(a, flags, numbers), nil
}

func hostOf(a *app, flags launch.Flags, numbers launchRange) *host {
	return &host{
		app: a, flags: flags, numbers: numbers, devices: map[launch.Device]*cl.Client{},
		stdin: os.Stdin, stdout: os.Stdout, programErr: os.Stderr,
	}
}

// client returns the device that the flags name, or else the one that the program used.
func (h *host) client(ctx context.Context, used launch.Device) *cl.Client {
	if h.flags.ChoosesDevice() {
		used = launch.Device{}
	}
	h.devicesMu.Lock()
	defer h.devicesMu.Unlock()
	if h.devices[used] == nil {
		if h.spare == nil {
			h.spare = h.connect(h.flags)
		}
		h.devices[used], h.spare = h.reconnect(ctx, h.spare, used), nil
	}
	return h.devices[used]
}

func (h *host) selection() capture.Selection {
	return capture.Selection{Kernel: h.flags.Kernel, First: h.numbers.first, Last: h.numbers.last}
}

// run runs the program, and audits each command before config.Take gets it.
func (h *host) run(ctx context.Context, replays *replayer, config capture.Config) (capture.Summary, error) {
	h.spare = h.connect(h.flags)
	config.Command, config.Stdout, config.Stderr = h.program, h.stdout, h.programErr
	if h.stdin != nil {
		config.Stdin = h.stdin
	}
	config.Compile = func(ctx context.Context, device launch.Device, source launch.Source) (*clc.Program, error) {
		return replays.compile(ctx, h.client(ctx, device), source)
	}
	preview, take := config.Preview, config.Take
	config.Preview = func(entries []capture.Entry) {
		replays.audit(entries)
		if preview != nil {
			preview(entries)
		}
	}
	config.Take = func(e capture.Entry) error {
		defer h.progress.hide() // the program shares the terminal
		return take(e)
	}
	alarm := time.AfterFunc(math.MaxInt64, func() {})
	config.Waiting = func(c *history.Command) {
		alarm.Stop()
		h.progress.hide()
		if limit := cmp.Or(h.flags.Timeout, launch.DefaultTimeout); c != nil {
			h.progress.show("waiting for the program's " + c.Title())
			alarm = time.AfterFunc(limit, func() { h.stderr.say("note: the program's %s has not ended after %s", c.Title(), limit) })
		}
	}
	defer runtime.KeepAlive(cl.Ballast())
	summary, err := capture.Run(ctx, config)
	if err == nil && !summary.State.Success() && !replays.stopped {
		how := fmt.Sprintf("ended with %v", summary.State)
		if ctx.Err() != nil {
			how = "was interrupted"
		}
		h.stderr.say("note: %s %s%s", h.program[0], how, lastLaunch(summary))
	}
	return summary, err
}

func lastLaunch(s capture.Summary) string {
	switch {
	case s.Unfinished != nil:
		return fmt.Sprintf(" before its %s had finished", s.Unfinished.Title())
	case s.Last != nil && s.Last.Launch.Number == s.Launches:
		return fmt.Sprintf("; the last that it made was %s", s.Last.Title())
	case s.Launches > 0: // the report of one that is not selected can be lost with the program
		return fmt.Sprintf("; the last that it made was launch %d", s.Launches)
	}
	return ""
}

// noneSelected says why a run gave no launch.
func (h *host) noneSelected(ctx context.Context, summary capture.Summary) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !summary.Loaded:
		return &diag.Error{
			Message: fmt.Sprintf("nothing was captured: %s did not use OpenCL, or its OpenCL loader has no layers", h.program[0]),
			Hint:    "install ocl-icd 2.3 or later (Debian, Ubuntu: sudo apt install ocl-icd-libopencl1); if the program brings its own libOpenCL, name ocl-icd's in LD_PRELOAD",
		}
	case summary.Launches == 0:
		return fmt.Errorf("%s launched no kernel", h.program[0])
	}
	return &diag.Error{
		Message: fmt.Sprintf("%s made %s, and none was selected", h.program[0], launches(summary.Launches)),
		Hint:    "--launch counts the launches of all kernels, from 1; --kernel takes a kernel's whole name",
	}
}

func launches[N int | uint64](n N) string {
	if n == 1 {
		return "1 launch"
	}
	return fmt.Sprintf("%d launches", n)
}

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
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
	stdout  *os.File // the program's
	devices map[launch.Device]*cl.Client
	seen    int // launches that were selected
}

func newHost(a *app, file string, flags launch.Flags, numbers launchRange) (*host, error) {
	switch {
	case len(a.program) == 0:
		return nil, usageError("expected -- and then a program with its arguments")
	case file != "":
		return nil, usageError("expected either a FILE or -- PROGRAM, not both")
	}
	return &host{app: a, flags: flags, numbers: numbers, stdout: os.Stdout, devices: map[launch.Device]*cl.Client{}}, nil
}

// client returns the device that the flags name, or else the one that the program used.
func (h *host) client(ctx context.Context, used launch.Device) *cl.Client {
	if h.flags.ChoosesDevice() {
		used = launch.Device{}
	}
	if h.devices[used] == nil {
		h.devices[used] = h.reconnect(ctx, h.connect(h.flags), used)
	}
	return h.devices[used]
}

// run runs the program. It is an error if no launch was selected.
func (h *host) run(ctx context.Context, want func(string) bool, take func(capture.Launch) error) (capture.Summary, error) {
	summary, err := capture.Run(ctx, capture.Config{
		Command: h.program, Stdin: os.Stdin, Stdout: h.stdout, Stderr: os.Stderr,
		Select: capture.Selection{Kernel: h.flags.Kernel, First: h.numbers.first, Last: h.numbers.last},
		Compile: func(ctx context.Context, device launch.Device, source launch.Source) (*clc.Program, error) {
			return pass.Compile(ctx, h.client(ctx, device), source)
		},
		Want: want,
		Take: func(l capture.Launch) error {
			h.seen++
			defer h.progress.hide() // the program goes on, and shares the terminal
			return take(l)
		},
	})
	if err != nil {
		return summary, err
	}
	if ctx.Err() == nil && !summary.State.Success() {
		h.stderr.say("note: %s ended with %v", h.program[0], summary.State)
	}
	switch {
	case h.seen > 0:
		return summary, nil
	case ctx.Err() != nil:
		return summary, ctx.Err()
	case !summary.Loaded:
		return summary, &diag.Error{
			Message: fmt.Sprintf("nothing was captured: %s did not use OpenCL, or its OpenCL loader has no layers", h.program[0]),
			Hint:    "install ocl-icd 2.3 or later (Debian, Ubuntu: sudo apt install ocl-icd-libopencl1); if the program brings its own libOpenCL, name ocl-icd's in LD_PRELOAD",
		}
	case summary.Launches == 0:
		return summary, fmt.Errorf("%s launched no kernel", h.program[0])
	}
	return summary, &diag.Error{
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

// label names a launch in file names. A kernel's name is an identifier.
func label(l capture.Launch) string { return fmt.Sprintf("%04d-%s", l.Number, l.Kernel) }

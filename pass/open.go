// Package pass runs the passes of one launch on one device: it has each kernel
// rewritten, gives the probes their memory, and repeats a run until its answer is complete.
package pass

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
)

// Options is how passes run.
type Options struct {
	Timeout  time.Duration // for one pass; zero takes the request's
	Checks   []diag.Kind   // nil for all
	Progress func(what string)

	// Real, if set, is the launch that a program has made, which stands in for a run of the user's own text.
	Real *RealLaunch

	// For tests.
	watchdog      time.Duration // gives any device one
	skipsSelfTest bool
}

// repeatability lists the checks that must pass before a kernel's outputs say anything about a build.
var repeatability = []diag.Kind{diag.DataRace, diag.AsyncCopy, diag.Uninitialized, diag.Overflow, diag.Conversion, diag.InvalidArgument, diag.Aliasing}

func (o Options) selects(kind diag.Kind) bool {
	return o.Checks == nil || slices.Contains(o.Checks, kind)
}

// watchdogOf returns how long a device lets one launch run, or 0 for any time.
func (o Options) watchdogOf(d cl.Device) time.Duration {
	if d.Watchdog {
		return cmp.Or(o.watchdog, shortestWatchdog)
	}
	return o.watchdog
}

// planned returns the checks to build in, which are more than those to report if miscompile is among them.
func (o Options) planned() []diag.Kind {
	if o.Checks == nil || !o.selects(diag.Miscompile) {
		return o.Checks
	}
	return slices.Concat(o.Checks, repeatability)
}

// Compile checks a source with the device's predefined macros and its pointers.
func Compile(ctx context.Context, client *cl.Client, source launch.Source) (*clc.Program, error) {
	names := clc.DeviceMacroNames()
	// Opening the device takes longer than most sources, which are compiled meanwhile in its dialect of last time.
	var program *clc.Program
	var failure error
	assumed := client.LastDialect(source.DeviceOptions(), names)
	if len(assumed.Macros) > 0 {
		program, failure = compileIn(assumed, source)
	}
	for {
		dialect, err := client.Dialect(ctx, source.DeviceOptions(), names)
		if err != nil {
			return nil, rejection(err, "the device's compiler rejects the build options")
		}
		if len(assumed.Macros) == 0 || !dialect.Equal(assumed) {
			program, failure = compileIn(dialect, source)
			assumed = dialect
		}
		if failure != nil {
			return nil, failure
		}
		asked := slices.DeleteFunc(slices.Clone(program.Asked), func(name string) bool { return slices.Contains(names, name) })
		if len(asked) == 0 {
			return program, nil
		}
		names = append(names, asked...)
		more, err := client.Dialect(ctx, source.DeviceOptions(), names)
		if err != nil || more.Equal(dialect) {
			return program, err
		}
	}
}

// rejection turns a failed build into an error in the user's input.
func rejection(err error, message string) error {
	var failed *cl.BuildError
	if !errors.As(err, &failed) {
		return err
	}
	rejected := &diag.Error{Message: message}
	for line := range strings.Lines(failed.Log) {
		line = strings.TrimSpace(line)
		if line != "" && len(rejected.Notes) < maxLogLines {
			rejected.Notes = append(rejected.Notes, diag.Note{Message: line})
		}
	}
	if len(rejected.Notes) > 0 {
		rejected.Message += ": " + rejected.Notes[0].Message
		rejected.Notes = rejected.Notes[1:]
	}
	return rejected
}

const maxLogLines = 20

// Limits returns what a device allows a launch.
func Limits(d cl.Device) launch.Limits {
	return launch.Limits{MaxGroupSize: d.MaxGroupSize, MaxItemSizes: d.MaxItemSizes, LocalMemory: d.LocalMemory, MaxAlloc: d.MaxAlloc}
}

// Open compiles a request and resolves it to a launch on the client's device.
func Open(ctx context.Context, client *cl.Client, request *launch.Request, options Options) (*Runner, error) {
	program, err := Compile(ctx, client, request.Source)
	if cl.IsDeviceError(err) { // as under a memory limit that no driver fits in
		err = cmp.Or(request.PastLimit(), err)
	}
	if err != nil {
		return nil, err
	}
	device, err := client.Device(ctx)
	if err != nil {
		return nil, err
	}
	l, err := request.Resolve(program, Limits(device))
	if err != nil {
		return nil, err
	}
	r, err := New(client, program, l, options)
	if err != nil {
		return nil, err
	}
	_, err = r.resources.references.of(l, options) // so that a wrong one is refused before any build
	return r, err
}

// New returns the runner of a launch.
func New(client *cl.Client, program *clc.Program, l *launch.Launch, options Options) (*Runner, error) {
	kernel, err := analyse(program, l.Kernel)
	if err != nil {
		return nil, err
	}
	return newRunner(client, program, kernel, l, options), nil
}

func newRunner(client *cl.Client, program *clc.Program, kernel analysed, l *launch.Launch, options Options) *Runner {
	if options.Timeout == 0 {
		options.Timeout = l.Request().Timeout
	}
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	shared := &resources{client: client, turn: make(chan struct{}, 1), memories: map[*launch.Memory]*cl.Memory{}}
	return &Runner{executor: &executor{
		Program: program, Table: kernel.table, lints: kernel.lints, options: options, resources: shared, launch: l, programs: map[programKey]*instrument.Program{},
	}}
}

// profileOf returns what the rewriter needs to know of a device, but for what the self-test shows.
func profileOf(d cl.Device) (device.Profile, error) {
	if d.AddressBits != 64 || !d.LittleEndian {
		return device.Profile{}, diag.Errorf(diag.Pos{}, "%s is not a little-endian device with 64-bit addresses, which cldbg needs", d.Name)
	}
	return device.Profile{
		Quirks: d.Quirks(), EmulatesHalf: !d.Has("cl_khr_fp16"), Double: d.Has("cl_khr_fp64"), Atomics64: d.Has("cl_khr_int64_base_atomics"),
		LocalMemory: d.LocalMemory, MaxAlloc: d.MaxAlloc, MaxParameters: d.MaxParameterSize,
	}, nil
}

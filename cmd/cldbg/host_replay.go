package main

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/audit"
	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// maxCompiled bounds the front end's results that are kept for a program that builds without end.
const maxCompiled = 64

// A replayer runs a program's launches again.
type replayer struct {
	host    *host
	auditor *audit.Auditor
	series  map[*cl.Client]*pass.Series
	alone   map[*history.Command]bool // of the latest launches, as audit.Auditor.IsAlone said right after each
	stopped bool                      // cldbg has ended the program

	programsMu sync.Mutex
	programs   map[programKey]*clc.Program
}

type programKey struct {
	main    *diag.File
	options string
	client  *cl.Client
}

func newReplayer(ctx context.Context, h *host) *replayer {
	r := &replayer{host: h, programs: map[programKey]*clc.Program{}, series: map[*cl.Client]*pass.Series{}, alone: map[*history.Command]bool{}}
	r.auditor = audit.New(func(c *history.Command, recording *launch.Recording) map[int]pass.Use {
		request, err := unrestricted(recording).Request(launch.Flags{Timeout: h.flags.Timeout})
		if err != nil {
			return nil
		}
		runner, err := r.open(ctx, c, h.client(ctx, recording.Device), request, pass.Options{})
		if err != nil {
			return nil // its check says why
		}
		uses, _ := pass.Footprint(ctx, runner) // what cannot be known is not held against the program
		return uses
	})
	return r
}

// audit adds to some commands the faults that their history shows.
func (r *replayer) audit(entries []capture.Entry) {
	clear(r.alone)
	for _, e := range entries {
		r.auditor.Add(e.Command, e.Recording)
		if e.Recording != nil {
			r.alone[e.Command] = r.auditor.IsAlone(e.Command)
		}
	}
	r.auditor.KeepContents()
}

// unrestricted returns a launch without its buffers' access flags, which probes enforce and drivers do not.
func unrestricted(r *launch.Recording) *launch.Recording {
	free := *r
	free.Args = slices.Clone(r.Args)
	for i := range free.Args {
		free.Args[i].ReadOnly, free.Args[i].WriteOnly = false, false
	}
	return &free
}

// compile is pass.Compile, once for each build. Capture calls it too, on another goroutine.
func (r *replayer) compile(ctx context.Context, client *cl.Client, source launch.Source) (*clc.Program, error) {
	key := programKey{source.Main, strings.Join(source.Options, "\x00"), client}
	r.programsMu.Lock()
	program := r.programs[key]
	r.programsMu.Unlock()
	if program != nil {
		return program, nil
	}
	program, err := pass.Compile(ctx, client, source)
	if err != nil {
		return nil, err
	}
	r.programsMu.Lock()
	defer r.programsMu.Unlock()
	if len(r.programs) == maxCompiled {
		clear(r.programs)
	}
	r.programs[key] = program
	return program, nil
}

// open is pass.Open for one of a series of launches.
func (r *replayer) open(ctx context.Context, c *history.Command, client *cl.Client, request *launch.Request, options pass.Options) (*pass.Runner, error) {
	program, err := r.compile(ctx, client, request.Source)
	if err != nil {
		return nil, err
	}
	device, err := client.Device(ctx)
	if err != nil {
		return nil, err
	}
	resolved, err := request.Resolve(program, pass.Limits(device))
	if err != nil {
		return nil, err
	}
	if r.series[client] == nil {
		r.series[client] = pass.NewSeries(client)
	}
	options.Progress = func(what string) { r.host.progress.show(c.Title() + ": " + what) }
	return r.series[client].Runner(program, resolved, options)
}

// changesLaunch reports whether flags make a replay another launch than the program's.
func changesLaunch(f launch.Flags) bool {
	return f.Global != "" || f.Local != "" || f.Offset != "" || len(f.Args)+len(f.Defines)+len(f.Includes)+len(f.Options) > 0
}

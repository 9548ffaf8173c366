package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// A hostCheck checks launches as the program makes them, and keeps none.
type hostCheck struct {
	*host
	cmd *checkCmd

	programs map[programKey]*clc.Program
	seed     maphash.Seed
	done     map[uint64]bool // the fingerprints of checked launches
	said     map[string]bool // sites of findings, and notes

	findings []diag.Finding
	paths    map[*diag.File]string // of the sources that have findings
	checked  uint64
	failure  error // why the first launch that would also fail as a FILE was not checked
}

type programKey struct {
	main   *diag.File
	device launch.Device
}

// maxCompiled bounds the front end's results that are kept for a program that builds without end.
const maxCompiled = 64

func (c *checkCmd) checkProgram(ctx context.Context, a *app) error {
	h, err := newHost(a, c.File, c.Launch, c.Numbers)
	if err != nil {
		return err
	}
	if !c.isText() {
		h.stdout = os.Stderr
	}
	hc := &hostCheck{
		host: h, cmd: c, seed: maphash.MakeSeed(), paths: map[*diag.File]string{},
		programs: map[programKey]*clc.Program{}, done: map[uint64]bool{}, said: map[string]bool{},
	}
	summary, err := h.run(ctx, nil, func(l capture.Launch) error { return hc.take(ctx, l) })
	if err != nil {
		return err
	}
	if c.isText() {
		a.stdout.say("%s: %s; checked %d of %s.", a.program[0], diag.Summary(hc.findings), hc.checked, launches(summary.Launches))
	} else if err := c.encode(a, diag.Report{Findings: hc.findings, Subject: programFile(a.program), Paths: hc.paths}); err != nil {
		return err
	}
	if err := cmp.Or(verdict(hc.findings), ctx.Err(), hc.failure); err != nil {
		return err
	}
	switch {
	case hc.checked == 0:
		return errors.New("no launch could be checked")
	case !summary.State.Success():
		return fmt.Errorf("%s failed, though no fault was found in its launches", a.program[0])
	}
	return nil
}

// programFile returns the start of the first file that a command names: the program, or its script.
func programFile(command []string) diag.Pos {
	i := slices.IndexFunc(command, func(word string) bool {
		info, err := os.Stat(word)
		return err == nil && info.Mode().IsRegular()
	})
	return diag.Pos{File: diag.TextFile(command[max(i, 0)], "")}
}

func (hc *hostCheck) take(ctx context.Context, l capture.Launch) error {
	err := l.Err
	if err == nil {
		err = hc.check(ctx, l)
	}
	switch {
	case err == nil:
		hc.checked++
	case ctx.Err() != nil:
	case errors.Is(err, errOut):
		return err
	default:
		if hc.failure == nil && (isInputError(err) || isDeviceError(err)) {
			hc.failure = fmt.Errorf("launch %d: %w", l.Number, err)
		}
		f := diag.Finding{
			Kind: diag.Unchecked, Severity: diag.SeverityWarning, Kernel: l.Kernel,
			Message: fmt.Sprintf("launch %d, of %s, was not checked: %v", l.Number, l.Kernel, err),
		}
		// The details, such as a compiler's log, may differ from launch to launch.
		if reason, _, _ := strings.Cut(err.Error(), ": "); hc.isNew(l.Kernel, reason) {
			hc.add(f, 0, "")
		}
	}
	return hc.app.stdout.err
}

func (hc *hostCheck) check(ctx context.Context, l capture.Launch) error {
	fingerprint := hc.fingerprint(l)
	if hc.done[fingerprint] && hc.cmd.Out == "" {
		return nil
	}
	runner, err := hc.open(ctx, l)
	if err != nil {
		return err
	}
	report, err := runner.Survey(ctx)
	for _, note := range runner.Notes() {
		if hc.isNew(note) {
			hc.stderr.say("note: %s", note)
		}
	}
	if err != nil {
		return err
	}
	hc.done[fingerprint] = true
	for i, f := range report.Findings {
		if hc.isNew(f.Kernel, f.Kind, f.Pos) {
			hc.paths[l.Recording.Files[0]] = l.SourcePath
			where := diag.Note{Pos: runner.Launch().Kernel.Pos, Message: fmt.Sprintf("first in launch %d of the program", l.Number)}
			f.Related = append(slices.Clip(f.Related), where)
			hc.add(f, l.Recording.Dims, hc.debugCommand(l.Number, report.Findings, i))
		}
	}
	if hc.cmd.Out == "" {
		return nil
	}
	return outFlag{Out: filepath.Join(hc.cmd.Out, label(l))}.writeBuffers(ctx, runner)
}

// open is pass.Open with the front end run once for all the launches of a build.
func (hc *hostCheck) open(ctx context.Context, l capture.Launch) (*pass.Runner, error) {
	request, err := l.Recording.Request(hc.flags)
	if err != nil {
		return nil, err
	}
	client, key := hc.client(ctx, l.Device), programKey{request.Main, l.Device}
	program := hc.programs[key]
	if program == nil {
		if program, err = pass.Compile(ctx, client, request.Source); err != nil {
			return nil, err
		}
		if len(hc.programs) == maxCompiled {
			clear(hc.programs)
		}
		hc.programs[key] = program
	}
	device, err := client.Device(ctx)
	if err != nil {
		return nil, err
	}
	resolved, err := request.Resolve(program, pass.Limits(device))
	if err != nil {
		return nil, err
	}
	return pass.New(client, program, resolved, hc.options(request, hc.cmd.Checks))
}

// fingerprint is the same for launches that are the same in every byte.
func (hc *hostCheck) fingerprint(l capture.Launch) uint64 {
	var h maphash.Hash
	h.SetSeed(hc.seed)
	r := l.Recording
	add := func(values ...any) { _, _ = fmt.Fprintln(&h, values...) } // hashing never fails
	add(l.Device, r.Kernel, r.Options, r.Dims, r.Global, r.Local, r.Offset)
	for _, file := range r.Files {
		add(file.Name, maphash.String(hc.seed, file.Text))
	}
	for _, arg := range r.Args {
		add(arg.Kind, arg.Size, arg.Offset, arg.Value, arg.Image.Shape, arg.Image, arg.Sampler, arg.ReadOnly, arg.WriteOnly)
		if arg.Memory != nil {
			alias := slices.IndexFunc(r.Args, func(other launch.Arg) bool { return other.Memory == arg.Memory })
			add(alias, maphash.Bytes(hc.seed, arg.Memory.Data))
		}
	}
	return h.Sum64()
}

// isNew reports whether it is asked about these values for the first time.
func (hc *hostCheck) isNew(values ...any) bool {
	key := fmt.Sprintln(values...)
	known := hc.said[key]
	hc.said[key] = true
	return !known
}

// add prints a finding at once, since the kernel may go on to hang or crash the program.
func (hc *hostCheck) add(f diag.Finding, dims int, debug string) {
	hc.findings = append(hc.findings, f)
	if out := hc.app.stdout; hc.cmd.isText() {
		out.print(diag.Printer{Color: out.color, Dims: dims}.Finding(f, debug) + "\n")
	}
}

// debugCommand returns the shell command that opens the debugger at findings[i] of a launch.
func (hc *hostCheck) debugCommand(number uint64, findings []diag.Finding, i int) string {
	cmd := *hc.cmd
	cmd.File = fmt.Sprintf("--launch=%d", number)
	command := commandAt(cmd.debugCommand(), findings, i)
	if command == "" {
		return ""
	}
	return command + " -- " + shell.Join(hc.program)
}

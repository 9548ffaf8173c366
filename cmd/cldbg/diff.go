package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

// diffCmd takes --device twice, so newParser leaves out the one in Launch.
type diffCmd struct {
	File    string       `arg:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	New     string       `arg:"" optional:"" help:"Another version of the source, for run B."`
	Devices []string     `name:"device" sep:"none" env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"Give this twice, or --options twice: first for run A, then for run B."`
	Launch  launch.Flags `embed:"" group:"Launch flags"`
}

func (c *diffCmd) Run(ctx context.Context, a *app) error {
	switch sides := max(len(c.Devices), len(c.Launch.Options)); {
	case sides > 2 || sides < 2 && c.New == "":
		return usageError("diff compares two runs: give two files, or --device twice, or --options twice")
	case len(c.Launch.Expect) > 0:
		return usageError("diff compares two runs with each other; give --expect to check, or to the debugger")
	}
	tolerance := compare.ToleranceOf(c.Launch.Tolerance, compare.Tolerance{})
	client, request, err := c.load(ctx, a, 0, c.File)
	if err != nil {
		return err
	}
	checks := slices.DeleteFunc(diag.CheckKinds(), func(kind diag.Kind) bool { return kind == diag.Mismatch })
	options := a.options(request, checks)
	first, err := pass.Open(ctx, client, request, options)
	if err != nil {
		return err
	}
	if client, request, err = c.load(ctx, a, 1, cmp.Or(c.New, c.File)); err != nil {
		return err
	}
	var result session.DiffResult
	var second *pass.Runner
	if c.New != "" {
		result, err = session.DiffVersions(ctx, first, client, request, options, tolerance)
	} else if second, err = pass.Open(ctx, client, request, options); err == nil {
		result, err = session.Diff(ctx, first, second, tolerance)
	}
	a.printNotes(first)
	if err != nil {
		return err
	}
	return diffReport{a.stdout, first.Launch().Dims, c.New != ""}.print(result, tolerance)
}

// load reads run A or run B, and says what it is.
func (c *diffCmd) load(ctx context.Context, a *app, run int, file string) (*cl.Client, *launch.Request, error) {
	flags := c.Launch
	flags.Device, flags.Options = side(c.Devices, run), []string{side(flags.Options, run)}
	client, request, err := a.load(file, flags)
	if err != nil {
		return nil, nil, err
	}
	device, err := client.Device(ctx)
	if err != nil {
		return nil, nil, cmp.Or(request.PastLimit(), err)
	}
	where := device.Name
	if c.New != "" {
		where = file + " on " + where
	}
	a.stdout.say("%s", strings.TrimSpace(fmt.Sprintf("%s: %s %s", runNames[run], where, flags.Options[0])))
	return client, request, nil
}

var runNames = [2]string{"A", "B"}

// side returns run i's value of a flag that was given for each run, once for both, or not at all.
func side(values []string, i int) string {
	if len(values) == 0 {
		return ""
	}
	return values[i%len(values)]
}

// diffReport prints the outcome of diff.
type diffReport struct {
	out      *stream
	dims     int
	versions bool // the runs are of two sources
}

func (r diffReport) print(result session.DiffResult, tolerance compare.Tolerance) (verdict error) {
	verdict = errFound
	switch {
	case result.First != nil:
		r.out.print(diag.Printer{Color: r.out.color}.Error(r.describe(result.First)))
	case result.Output != nil:
		r.out.say("The outputs differ: %s.", bothSides(*result.Output))
		r.out.say("No statement differs when work-items are traced; a race, the order of atomics or code without probes may decide it.")
	case result.Real != nil:
		r.out.say("The real outputs differ: %s.", bothSides(*result.Real))
		r.out.say("No probed value that was compared differs. Rounding or the order of atomics may explain that; otherwise a compiler is at fault.")
	case result.Untraced > 0 || result.Stopped || result.Faulty || result.TooLong:
		verdict = nil
		r.out.say("No value that was compared differs by more than %s.", tolerance)
	default:
		verdict = nil
		r.out.say("No value differs by more than %s.", tolerance)
	}
	switch {
	case result.Real != nil && (result.First != nil || result.Output != nil):
		r.out.say("The real outputs differ too: %s.", bothSides(*result.Real))
	case r.versions && result.First != nil && result.Output != nil:
		r.out.say("The outputs differ too: %s.", bothSides(*result.Output))
	case r.versions && result.First != nil:
		r.out.say("The outputs are the same.")
	}
	if result.Untraced > 0 && r.versions {
		r.out.say("Of %s, only the outputs were compared.", diag.Count(result.Untraced, "work-item"))
	} else if result.Untraced > 0 {
		r.out.say("Of %s that differ in some bit, only the outputs were compared.", diag.Count(result.Untraced, "work-item"))
	}
	if result.TooLong {
		r.out.say("Of a very long history, only the start was compared.")
	}
	if result.Stopped {
		r.out.say("A loop did not end, so what would follow it was not compared.")
	}
	if result.Faulty && verdict == nil {
		r.out.say("The real outputs were not compared, since the kernel has faults; \"cldbg check\" lists them.")
	}
	return verdict
}

func bothSides(p session.Pair) string {
	return fmt.Sprintf("%s is %s in A and %s in B", p.Name, p.A.Text, p.B.Text)
}

func (r diffReport) describe(d *session.Difference) *diag.Error {
	at, report := d.Moment, &diag.Error{Message: bothSides(d.Pair)}
	if r.versions {
		at, report.Notes = r.places(d)
	}
	if d.ULPs > 0 {
		report.Message += fmt.Sprintf(", %s apart", diag.Count(d.ULPs, "ULP"))
	}
	if d.Control {
		report.Message = "the runs go different ways here"
		for i, name := range runNames {
			note := diag.Note{Pos: d.Next[i].Pos, Message: name + " goes here"}
			if !note.Pos.IsValid() {
				note.Message = name + " ends"
			}
			report.Notes = append(report.Notes, note)
		}
	}
	report.Pos, report.Message = at.Pos, fmt.Sprintf("work-item %s, step %d: %s", diag.FormatID(at.Item.Global, r.dims), at.Step, report.Message)
	for _, input := range d.Inputs {
		message := bothSides(input)
		if input.A.Text == input.B.Text {
			message = fmt.Sprintf("%s is %s in both", input.Name, input.A.Text)
		}
		report.Notes = append(report.Notes, diag.Note{Message: message})
	}
	return report
}

// places returns where a difference between versions is reported, which is in the new one if that has a part in it, and the other place.
func (r diffReport) places(d *session.Difference) (session.Moment, []diag.Note) {
	switch {
	case !d.Other.Pos.IsValid():
		return d.Moment, []diag.Note{{Message: "B does not store it"}}
	case !d.Moment.Pos.IsValid():
		return d.Other, []diag.Note{{Message: "A does not store it"}}
	case d.Moment.Item != d.Other.Item:
		return d.Other, []diag.Note{{Pos: d.Moment.Pos, Message: "in A, work-item " + diag.FormatID(d.Moment.Item.Global, r.dims) + " stored it here"}}
	case d.Unmatched:
		return d.Other, []diag.Note{{Pos: d.Moment.Pos, Message: "A last stored it by another statement"}}
	}
	return d.Other, []diag.Note{{Pos: d.Moment.Pos, Message: "the matching statement in A"}}
}

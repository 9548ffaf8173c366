package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

// diffCmd takes --device twice, so newParser leaves out the one in Launch.
type diffCmd struct {
	File    string       `arg:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	Devices []string     `name:"device" sep:"none" env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"Give this twice, or --options twice: first for run A, then for run B."`
	Launch  launch.Flags `embed:"" group:"Launch flags"`
}

func (c *diffCmd) Run(ctx context.Context, a *app) error {
	if max(len(c.Devices), len(c.Launch.Options)) != 2 {
		return usageError("diff compares two runs: give --device twice, or --options twice, or both")
	}
	var runners [2]*pass.Runner
	for i, name := range [2]string{"A", "B"} {
		flags := c.Launch
		flags.Device, flags.Options = side(c.Devices, i), []string{side(flags.Options, i)}
		client, request, err := a.load(c.File, flags)
		if err != nil {
			return err
		}
		if runners[i], err = pass.Open(ctx, client, request, a.options(request, nil)); err != nil {
			return err
		}
		device, err := client.Device(ctx)
		if err != nil {
			return err
		}
		a.stdout.say("%s", strings.TrimSpace(fmt.Sprintf("%s: %s %s", name, device.Name, flags.Options[0])))
	}
	result, err := session.Diff(ctx, runners[0], runners[1], c.ulps())
	a.printNotes(runners[0])
	if err != nil {
		return err
	}
	return c.report(a, result, runners[0].Launch().Dims)
}

func (c *diffCmd) report(a *app, result session.DiffResult, dims int) (verdict error) {
	verdict = errFound
	switch {
	case result.First != nil:
		printDifference(a, result.First, dims)
	case result.Output != nil:
		a.stdout.say("The outputs differ: %s.", bothSides(*result.Output))
		a.stdout.say("No statement differs when work-items are traced; a race, the order of atomics or code without probes may decide it.")
	case result.Real != nil:
		a.stdout.say("The real outputs differ: %s.", bothSides(*result.Real))
		a.stdout.say("No probed value that was compared differs. Rounding or the order of atomics may explain that; otherwise a compiler is at fault.")
	case result.Untraced > 0 || result.Stopped || result.Faulty:
		verdict = nil
		a.stdout.say("No value that was compared differs by more than %s.", diag.Count(c.ulps(), "ULP"))
	default:
		verdict = nil
		a.stdout.say("No value differs by more than %s.", diag.Count(c.ulps(), "ULP"))
	}
	if result.Real != nil && (result.First != nil || result.Output != nil) {
		a.stdout.say("The real outputs differ too: %s.", bothSides(*result.Real))
	}
	if result.Untraced > 0 {
		a.stdout.say("Of %s that differ in some bit, only the outputs were compared.", diag.Count(result.Untraced, "work-item"))
	}
	if result.Stopped {
		a.stdout.say("A loop did not end, so what would follow it was not compared.")
	}
	if result.Faulty && verdict == nil {
		a.stdout.say("The real outputs were not compared, since the kernel has faults; \"cldbg check\" lists them.")
	}
	return verdict
}

func bothSides(p session.Pair) string {
	return fmt.Sprintf("%s is %s in A and %s in B", p.Name, p.A.Text, p.B.Text)
}

// side returns run i's value of a flag that was given for each run, once for both, or not at all.
func side(values []string, i int) string {
	if len(values) == 0 {
		return ""
	}
	return values[i%len(values)]
}

func printDifference(a *app, d *session.Difference, dims int) {
	report := &diag.Error{Pos: d.Moment.Pos, Message: bothSides(d.Pair)}
	if d.ULPs > 0 {
		report.Message += fmt.Sprintf(", %s apart", diag.Count(d.ULPs, "ULP"))
	}
	if d.Control {
		report.Message = "the runs go different ways here"
		for i, name := range [2]string{"A", "B"} {
			note := diag.Note{Pos: d.Next[i].Pos, Message: name + " goes here"}
			if !note.Pos.IsValid() {
				note.Message = name + " ends"
			}
			report.Notes = append(report.Notes, note)
		}
	}
	report.Message = fmt.Sprintf("work-item %s, step %d: %s", diag.FormatID(d.Moment.Item.Global, dims), d.Moment.Step, report.Message)
	for _, input := range d.Inputs {
		message := bothSides(input)
		if input.A.Text == input.B.Text {
			message = fmt.Sprintf("%s is %s in both", input.Name, input.A.Text)
		}
		report.Notes = append(report.Notes, diag.Note{Message: message})
	}
	a.stdout.print(diag.Printer{Color: a.stdout.color}.Error(report))
}

func (c *diffCmd) ulps() uint64 {
	return compare.ToleranceOf(c.Launch.Tolerance, compare.Tolerance{}).ULPs
}

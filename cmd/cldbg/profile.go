package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/profile"
)

type profileCmd struct {
	File string `arg:"" optional:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	JSON bool   `help:"Write the profile as JSON."`
	LCOV string `name:"lcov" placeholder:"FILE" help:"Also write the coverage as an LCOV tracefile, which genhtml reads."`
	Warp int    `default:"32" help:"The work-items in a warp."`
	launchFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`
}

// maxWarp is more lanes than any device has.
const maxWarp = 1024

func (c *profileCmd) Run(ctx context.Context, a *app) error {
	if c.Warp < 1 || c.Warp > maxWarp {
		return usageError(fmt.Sprintf("--warp must be from 1 to %d", maxWarp))
	}
	if c.usesProgram(a) {
		return c.profileProgram(ctx, a)
	}
	runner, err := a.open(ctx, c.File, c.Launch, nil)
	if err != nil {
		return err
	}
	p, err := c.measure(ctx, runner)
	a.printNotes(runner)
	if err != nil {
		return err
	}
	if err := c.print(a, p); err != nil || c.LCOV == "" {
		return err
	}
	// A saved launch may be the only place that its sources are in.
	unit := runner.Program.Unit
	p.Add(profile.Unreached(unit))
	p.Relocate(new(locator).of(capture.NewSources(nil), capture.Entry{Recording: &launch.Recording{Files: unit.Files}}))
	return c.writeCoverage(p)
}

func (c *profileCmd) measure(ctx context.Context, runner *pass.Runner) (*profile.Profile, error) {
	report, err := runner.Survey(ctx)
	if err != nil {
		return nil, err
	}
	profiler, err := pass.NewProfiler(runner, report)
	if err != nil {
		return nil, err
	}
	return profiler.Profile(ctx, c.Warp)
}

func (c *profileCmd) print(a *app, p *profile.Profile) error {
	if c.JSON {
		return p.WriteJSON(a.stdout)
	}
	a.stdout.print(p.Text())
	return nil
}

func (c *profileCmd) writeCoverage(p *profile.Profile) error {
	text, err := profile.LCOV(p)
	if err == nil {
		err = files.Write(c.LCOV, []byte(text))
	}
	if err != nil {
		return fmt.Errorf("--lcov: %w", err)
	}
	return nil
}

// A locator remembers where the lines of a program's sources are on disk, since many launches ask about each.
type locator struct{ known map[diag.Pos]diag.Pos }

// of returns what locates the positions of one launch.
func (l *locator) of(sources *capture.Sources, e capture.Entry) func(diag.Pos) diag.Pos {
	const maxLines = 1 << 16 // for a program that builds without end
	if l.known == nil || len(l.known) > maxLines {
		l.known = map[diag.Pos]diag.Pos{}
	}
	return func(pos diag.Pos) diag.Pos {
		line := profile.LineOf(pos)
		if _, asked := l.known[line]; !asked {
			l.known[line] = sources.Locate(e, line)
		}
		return diag.Pos{File: l.known[line].File, Line: l.known[line].Line, Col: pos.Col}
	}
}

// A hostProfile sums the launches of a program as it makes them.
type hostProfile struct {
	cmd     *profileCmd
	host    *host
	replays *replayer
	sources *capture.Sources
	locator locator

	sum, unreached    profile.Profile
	build             *clc.Program // of the latest launch
	selected, counted uint64
	failure           error // of the first launch that was left out
}

func (c *profileCmd) profileProgram(ctx context.Context, a *app) error {
	h, err := newHost(a, c.File, c.Launch, c.Numbers)
	if err != nil {
		return err
	}
	if c.JSON {
		h.stdout = os.Stderr
	}
	hp := &hostProfile{cmd: c, host: h, replays: newReplayer(ctx, h), sources: capture.NewSources(h.program)}
	summary, err := h.run(ctx, hp.replays, capture.Config{Select: h.selection(), Take: func(e capture.Entry) error { return hp.take(ctx, e) }})
	switch {
	case err != nil:
		return err
	case hp.selected == 0:
		return h.noneSelected(ctx, summary)
	case hp.counted == 0:
		return cmp.Or(hp.failure, ctx.Err())
	case hp.counted < hp.selected:
		hp.sum.Notes = append(hp.sum.Notes, fmt.Sprintf("only %d of %s could be counted", hp.counted, launches(hp.selected)))
	}
	if err = c.print(a, &hp.sum); err == nil && c.LCOV != "" {
		hp.sum.Add(&hp.unreached)
		err = c.writeCoverage(&hp.sum)
	}
	if !summary.State.Success() {
		err = cmp.Or(err, fmt.Errorf("%s failed, so it may not have made all its launches", h.program[0]))
	}
	return cmp.Or(hp.failure, ctx.Err(), err)
}

func (hp *hostProfile) take(ctx context.Context, e capture.Entry) error {
	if e.Launch == nil || !e.Launch.Selected || ctx.Err() != nil {
		return nil
	}
	hp.selected++
	err := e.Err
	if err == nil && e.Recording != nil { // a launch of no work-items has none
		err = hp.add(ctx, e)
	}
	if err == nil {
		hp.counted++
		return nil
	}
	err = fmt.Errorf("launch %d: %w", e.Launch.Number, err)
	if errors.Is(err, pass.ErrEndless) { // and so the program would never end either
		hp.replays.stopped = true
		return err
	}
	hp.failure = cmp.Or(hp.failure, err)
	return nil
}

func (hp *hostProfile) add(ctx context.Context, e capture.Entry) error {
	h := hp.host
	request, err := e.Recording.Request(h.flags)
	if err != nil {
		return err
	}
	runner, err := hp.replays.open(ctx, e.Command, h.client(ctx, e.Recording.Device), request, h.options(request, nil))
	if err != nil {
		return err
	}
	p, err := hp.cmd.measure(ctx, runner)
	if err != nil {
		return err
	}
	locate := hp.locator.of(hp.sources, e)
	if runner.Program != hp.build {
		hp.build = runner.Program
		unreached := profile.Unreached(hp.build.Unit)
		unreached.Relocate(locate)
		hp.unreached.Add(unreached)
	}
	p.Notes = slices.Concat(runner.Notes(), p.Notes)
	p.Relocate(locate)
	hp.sum.Add(p)
	return nil
}

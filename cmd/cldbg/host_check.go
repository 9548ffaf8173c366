package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cldbg/cldbg/audit"
	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// errEndless ends a program one of whose launches has an endless loop.
var errEndless = errors.New("a launch never ends")

// A hostCheck checks a program's commands one by one, as it gives them or as they were saved.
type hostCheck struct {
	*host
	*tally
	cmd      *checkCmd
	replays  *replayer
	screener *screener
	sources  *capture.Sources
	locator  locator
	folder   string // that the commands were saved in, or ""

	said       map[string]bool // sites of findings, and notes
	taken      map[string]int  // launches, by kernel
	leftOut    int             // by --first
	selected   int
	departures []departure
	strayed    bool // a kernel has left its buffer, and so may have changed any other
}

// A departure is a miscompile that only the program's own launch shows. It holds unless a later command turns out to have disturbed that.
type departure struct {
	launched *history.Command
	report   func()
}

func (c *checkCmd) newHostCheck(ctx context.Context, h *host, t *tally) *hostCheck {
	hc := &hostCheck{
		host: h, tally: t, cmd: c, replays: newReplayer(ctx, h), sources: capture.NewSources(h.program), said: map[string]bool{}, taken: map[string]int{},
	}
	hc.screener = newScreener(hc.replays, hc.replayOptions)
	return hc
}

func (c *checkCmd) checkProgram(ctx context.Context, a *app, t *tally) error {
	h, err := newHost(a, strings.Join(c.Files, " "), c.Launch, c.Numbers)
	if err != nil {
		return err
	}
	if !c.isText() {
		h.stdout = os.Stderr
	}
	hc := c.newHostCheck(ctx, h, t)
	config := capture.Config{
		Select: h.selection(), Trim: hc.wantsOnlyVerdicts(), RefusalsHold: true,
		Take: func(e capture.Entry) error { return hc.take(ctx, e) },
	}
	if hc.wantsOnlyVerdicts() {
		config.Preview = hc.screener.preview
	}
	if c.First != 0 {
		config.Want = hc.wants
	}
	summary, err := h.run(ctx, hc.replays, config)
	if err != nil && !errors.Is(err, errEndless) {
		return err
	}
	for _, d := range hc.departures {
		if !summary.Threaded && !hc.strayed {
			d.report()
		}
	}
	if summary.Unseen > 0 && summary.State.Success() && hc.numbers.last == 0 {
		hc.noteUnseen(summary.Unseen)
	}
	if hc.selected == 0 && t.isClean() {
		return h.noneSelected(ctx, summary)
	}
	t.subject = programFile(a.program)
	hc.summarize(a.program[0], summary.Launches)
	if !summary.State.Success() {
		t.fail(fmt.Errorf("%s failed, though no fault was found in its launches", a.program[0]))
	}
	return nil
}

// checkFolder checks what "cldbg record" has saved.
func (c *checkCmd) checkFolder(ctx context.Context, a *app, t *tally, folder string) error {
	program, err := history.Load(folder)
	if err != nil {
		return err
	}
	hc := c.newHostCheck(ctx, hostOf(a, c.Launch, c.Numbers), t)
	hc.folder = folder
	for _, command := range program.Commands {
		e := capture.Entry{Command: command}
		if l := command.Launch; l != nil {
			isOffered := (l.File != "" || l.Selected) && hc.selection().Has(l.Kernel, l.Number)
			l.Selected = isOffered && hc.wants(l)
			if isOffered && !l.Selected {
				hc.leftOut++
			}
			e.Explained = command.Failed
			if l.Selected {
				e.Recording, e.Err = program.Recording(l.Number)
			}
		}
		if err := hc.take(ctx, e); err != nil && !errors.Is(err, errEndless) {
			return err
		}
	}
	if hc.selected == 0 && ctx.Err() == nil {
		return diag.Errorf(diag.Pos{}, "none of the launches in %s was selected", folder)
	}
	t.subject = diag.Pos{File: diag.TextFile(folder, "")}
	hc.summarize(folder, uint64(len(program.Launches())))
	return nil
}

func (hc *hostCheck) summarize(name string, seen uint64) {
	caveat := ""
	if hc.leftOut > 0 {
		caveat = fmt.Sprintf(" (--first %d left out %d)", hc.cmd.First, hc.leftOut)
		if !hc.cmd.isText() {
			hc.stderr.say("note: --first %d left out %s", hc.cmd.First, launches(hc.leftOut))
		}
	}
	hc.endProgram(name, seen, caveat)
}

// programFile returns the start of the first file that a command names: the program, or its script.
func programFile(command []string) diag.Pos {
	i := slices.IndexFunc(command, func(word string) bool {
		info, err := os.Stat(word)
		return err == nil && info.Mode().IsRegular()
	})
	return diag.Pos{File: diag.TextFile(command[max(i, 0)], "")}
}

func (hc *hostCheck) wants(l *history.Launch) bool {
	hc.taken[l.Kernel]++
	return hc.cmd.First == 0 || uint(hc.taken[l.Kernel]) <= hc.cmd.First
}

// wantsOnlyVerdicts reports whether a replay is the program's own launch, of whose outputs nothing is asked.
func (hc *hostCheck) wantsOnlyVerdicts() bool {
	return hc.cmd.Out == "" && len(hc.flags.Expect) == 0 && !changesLaunch(hc.flags)
}

func (hc *hostCheck) isAsked(kind diag.Kind) bool {
	return hc.cmd.Checks == nil || slices.Contains(hc.cmd.Checks, kind)
}

func (hc *hostCheck) take(ctx context.Context, e capture.Entry) error {
	hc.departures = slices.DeleteFunc(hc.departures, func(d departure) bool { return audit.Disturbs(e.Command, d.launched) })
	for _, fault := range e.Faults {
		if hc.isAsked(fault.Kind) && hc.isNew(e.Key(fault)) {
			hc.add(e.Finding(fault), 0, "")
		}
	}
	if l := e.Launch; l != nil && !l.Selected && hc.folder == "" && hc.selection().Has(l.Kernel, l.Number) {
		hc.leftOut++
	}
	if e.Launch == nil || !e.Launch.Selected || ctx.Err() != nil {
		return hc.app.stdout.err
	}
	hc.selected++
	err := e.Err
	if err == nil && e.Recording != nil { // a launch of no work-items has none
		err = hc.check(ctx, e)
	}
	switch {
	case err == nil || errors.Is(err, errEndless):
		hc.launches.Checked++
		return errors.Join(err, hc.app.stdout.err)
	case errors.Is(err, errOut):
		return err
	case ctx.Err() == nil:
		hc.launches.Unchecked++
		hc.noteUnchecked(e, err)
	}
	return hc.app.stdout.err
}

func (hc *hostCheck) noteUnchecked(e capture.Entry, err error) {
	l := e.Launch
	if e.Explained && hc.isAsked(diag.API) {
		return
	}
	f := diag.Finding{
		Kind: diag.Unchecked, Severity: diag.SeverityWarning, Kernel: l.Kernel, Launch: l.Number,
		Message: fmt.Sprintf("launch %d, of %s, was not checked: %v", l.Number, l.Kernel, err),
	}
	// The details, such as a compiler's log, may differ from launch to launch.
	reason, _, _ := strings.Cut(err.Error(), ": ")
	if hc.isNew(l.Kernel, reason) && hc.add(f, 0, "") {
		if !isInputError(err) && !isDeviceError(err) {
			err = &diag.Error{Message: "it was not checked", Hint: fmt.Sprintf("to accept that, give --suppress a file with the line \"unchecked kernel=%s\"", l.Kernel)}
		}
		hc.fail(fmt.Errorf("launch %d: %w", l.Number, err))
	}
}

func (hc *hostCheck) noteUnseen(count uint64) {
	message := fmt.Sprintf("not checked: %s of a process that closed cldbg's socket, or that outlived the program", launches(count))
	if hc.add(diag.Finding{Kind: diag.Unchecked, Severity: diag.SeverityWarning, Message: message}, 0, "") {
		hc.fail(&diag.Error{Message: "some launches were not checked", Hint: `to accept that, give --suppress a file with the line "unchecked"`})
	}
}

func (hc *hostCheck) replayOptions(request *launch.Request) pass.Options {
	options := hc.options(request, hc.cmd.Checks)
	if options.Checks != nil { // that a replay was cut short must be known in any case
		options.Checks = append(slices.Clip(options.Checks), diag.Unchecked)
	}
	return options
}

func (hc *hostCheck) check(ctx context.Context, e capture.Entry) error {
	fingerprint := hc.screener.fingerprint(e)
	if hc.screener.done[fingerprint] && hc.cmd.Out == "" {
		return nil
	}
	if reached, isClean := hc.screener.passes(ctx, e); isClean {
		hc.screener.done[fingerprint] = true
		hc.coverage.add(reached, hc.locator.of(hc.sources, e))
		return nil
	}
	request, err := e.Recording.Request(hc.flags)
	if err != nil {
		return err
	}
	options, isOwn := hc.replayOptions(request), e.Outputs != nil && !changesLaunch(hc.flags)
	if isOwn {
		options.Real = &pass.RealLaunch{Outputs: e.Outputs}
	}
	runner, err := hc.replays.open(ctx, e.Command, hc.client(ctx, e.Recording.Device), request, options)
	if err != nil {
		return err
	}
	var report *pass.Report
	if hc.wantsOnlyVerdicts() {
		report, err = pass.SurveyNews(ctx, runner)
	} else {
		report, err = runner.Survey(ctx)
	}
	for _, note := range runner.Notes() {
		if hc.isNew(note) {
			hc.stderr.say("note: %s", note)
		}
	}
	if err != nil {
		return err
	}
	if runner.Launch().Kernel.Verbatim != nil {
		return errors.New("its kernel runs without probes: " + runner.Launch().Kernel.Verbatim.Err.Error())
	}
	hc.screener.screenOf(ctx, e).Surveyed(e.Recording, report)
	isCutShort := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.Unchecked && f.WorkItems > 0 })
	report.Findings = slices.DeleteFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.Unchecked && !hc.isAsked(f.Kind) })
	hc.screener.done[fingerprint], hc.strayed = !isCutShort, hc.strayed || isCutShort
	hc.coverage.add(report.Reached, hc.locator.of(hc.sources, e))
	for i, f := range report.Findings {
		hc.strayed = hc.strayed || f.Kind == diag.OutOfBounds
		hc.report(e, runner.Launch(), f, hc.debugCommand(e.Launch, report.Findings, i))
	}
	if isCutShort {
		return errors.New("only part of it could be replayed")
	}
	if isOwn && options.Real.Departure != nil && e.Faithful && !hc.flags.ChoosesDevice() && hc.replays.alone[e.Command] {
		f, l := *options.Real.Departure, runner.Launch()
		if hc.isNew(f.Kernel, f.Pos) {
			hc.departures = append(hc.departures, departure{e.Command, func() { hc.report(e, l, f, hc.debugCommand(e.Launch, nil, -1)) }})
		}
	}
	if hc.cmd.Out != "" {
		if err := (outFlag{Out: filepath.Join(hc.cmd.Out, e.Launch.Label())}).writeBuffers(ctx, runner); err != nil {
			return err
		}
	}
	isEndless := func(f diag.Finding) bool { return f.Kind == diag.EndlessLoop && !hc.accepted.Accepts(f) }
	// A kernel may wait for the host or for another launch, which its replay lacks.
	if isOwn && slices.ContainsFunc(report.Findings, isEndless) && hc.replays.alone[e.Command] && !hc.ends(ctx, e) {
		hc.replays.stopped = true
		hc.stderr.say("note: ending %s, since its %s does not end", hc.program[0], e.Title())
		return errEndless
	}
	return nil
}

// ends reports whether the program's own launch ends after all, as it may if an optimiser has dropped the loop.
func (hc *hostCheck) ends(ctx context.Context, e capture.Entry) bool {
	const grace = time.Second
	limited, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	return e.Outputs(limited) != nil
}

// report adds a finding of a launch's kernel, unless an earlier launch had it.
func (hc *hostCheck) report(e capture.Entry, l *launch.Launch, f diag.Finding, debug string) {
	if !hc.isNew(f.Kernel, f.Kind, f.Pos) {
		return
	}
	f = e.Launch.Explain(f, l)
	where := fmt.Sprintf("first in launch %d of the program", f.Launch)
	if len(e.Site) > 0 {
		where += fmt.Sprintf(", enqueued in %s", e.Site)
	}
	f.Related = append(f.Related, diag.Note{Pos: l.Kernel.Pos, Message: where})
	f.Pos = hc.sources.Locate(e, f.Pos)
	for i, note := range f.Related {
		f.Related[i].Pos = hc.sources.Locate(e, note.Pos)
	}
	hc.add(f, l.Dims, debug)
}

// isNew reports whether it is asked about these values for the first time.
func (hc *hostCheck) isNew(values ...any) bool {
	key := fmt.Sprintln(values...)
	known := hc.said[key]
	hc.said[key] = true
	return !known
}

// debugCommand returns the shell command that opens the debugger at findings[i] of a launch, or at its start if i is -1.
func (hc *hostCheck) debugCommand(l *history.Launch, findings []diag.Finding, i int) string {
	command, program := hc.cmd.debugCommand(filepath.Join(hc.folder, l.File)), ""
	if hc.folder == "" {
		command, program = hc.cmd.debugCommand(fmt.Sprintf("--launch=%d", l.Number)), " -- "+shell.Join(hc.program)
	}
	if i >= 0 {
		command = commandAt(command, findings, i)
	}
	if command == "" {
		return ""
	}
	return command + program
}

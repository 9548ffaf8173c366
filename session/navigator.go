package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"github.com/cldbg/cldbg/session/internal/launches"
)

// navigator is the cursor and what moves it. A call that fails leaves it as it was.
type navigator struct {
	env         *inspect.Environment
	base        *pass.Runner // with no assignments
	run         *inspect.Run
	cursor      inspect.Position
	previous    *replay.State // where the latest move began
	epoch       uint64
	edition     uint64
	breakpoints breaks.List

	// In a program:
	program *launches.Set
	launch  uint64 // the number of the cursor's
	changed bool   // by "set arg" or "reload"
	parked  breaks.Parked
}

func (n *navigator) evaluator() inspect.Evaluator {
	return inspect.Evaluator{Position: n.cursor, Run: n.run, Previous: n.previous, Env: n.env}
}

func (n *navigator) locator() breaks.Locator { return breaks.NewLocator(n.evaluator()) }

// trigger returns what decides where the cursor's work-item stops.
func (n *navigator) trigger(ctx context.Context) (*breaks.Trigger, error) {
	return n.breakpoints.Trigger(n.evaluator()), n.cursor.History.FindSites(ctx)
}

func (n *navigator) where() Cursor {
	top, _ := n.cursor.Selected(0)
	return Cursor{
		Item: n.run.Launch.WorkItem(n.cursor.History.Item), Step: n.cursor.At.Step, Pos: position(top),
		Function: top.Func.Name, Depth: len(n.cursor.Frames()) - 1, Ended: n.cursor.At.Ended, Cut: n.cursor.At.Ended && n.cursor.History.Cut(),
	}
}

// position returns the call that a frame waits for, or else its step.
func position(f *replay.Frame) diag.Pos { return cmp.Or(f.Call, f.Point).Pos }

// adopt makes runner the launch that is debugged.
func (n *navigator) adopt(runner *pass.Runner) {
	n.base, n.previous = runner, nil
	n.setRun(inspect.NewRun(runner, nil, n.env.Options.Progress))
}

func (n *navigator) setRun(r *inspect.Run) {
	n.run, r.Limits = r, &n.env.Limits
	n.epoch++
}

// jump puts the cursor at a step of a work-item.
func (n *navigator) jump(ctx context.Context, item, step uint64) error {
	to, err := n.run.Focus(ctx, item, step)
	if err == nil {
		to.Frame = n.cursor.Frame
		n.cursor = to
	}
	return err
}

// sync replays the launch if it has changed since the cursor's history was recorded.
func (n *navigator) sync(ctx context.Context) error {
	n.followSurvey()
	if n.cursor.History.Run == n.run {
		return nil
	}
	from := n.cursor
	err := n.jump(ctx, n.cursor.History.Item, n.cursor.At.Step)
	n.cursor.Between = from.Between && len(n.cursor.At.Frames) == len(from.At.Frames)
	return err
}

func (n *navigator) followSurvey() {
	if n.run.Outdated() {
		n.setRun(n.run.Renewed())
	}
}

// survey is Survey for whoever has the turn.
func (n *navigator) survey(ctx context.Context) (*pass.Report, error) {
	report, err := n.run.Surveyed(ctx)
	if err == nil && n.program != nil {
		_, err = n.program.Check(ctx, n.launch)
	}
	if err != nil {
		return nil, err
	}
	return report, n.sync(ctx)
}

// findings returns those of the launch or of the program so far, and the number that each of the launch's has among them.
func (n *navigator) findings() (all []diag.Finding, numbers []int) {
	if report := n.run.Report(); report != nil {
		all = report.Findings
	}
	if n.program != nil {
		return n.program.Findings.In(n.launch, n.program.Explain(n.launch, n.run.Launch, all))
	}
	for i := range all {
		numbers = append(numbers, i+1)
	}
	return all, numbers
}

// renumbered gives the findings at a stop the numbers that the user knows them by.
func (n *navigator) renumbered(hits []Hit) []Hit {
	_, numbers := n.findings()
	hits = slices.Clone(hits)
	for i, hit := range hits {
		if hit.Number > 0 && hit.Number <= len(numbers) {
			hits[i].Number = numbers[hit.Number-1]
		}
	}
	return hits
}

// replaceTrace gives up the recorded histories, which the device would not repeat, and says so in an error.
func (n *navigator) replaceTrace(ctx context.Context) error {
	n.run.Forget()
	item, step := n.cursor.History.Item, n.cursor.At.Step
	to, err := n.run.Focus(ctx, item, 0)
	if err != nil {
		return err
	}
	// Only the first window is sure to come from one run.
	recorded, complete := to.History.Steps()
	if !complete && recorded > 0 {
		recorded--
	}
	if to, err = n.run.Focus(ctx, item, min(step, recorded)); err != nil {
		return err
	}
	n.cursor, n.previous = to, nil
	n.epoch++
	return fmt.Errorf("%w; the trace was replaced by a new run, and the cursor is at step %d of it", pass.ErrDiverged, to.At.Step)
}

// restart forgets what belongs to the run so far: assignments, and watchpoints on the variables of a call.
func (n *navigator) restart() {
	if len(n.run.Edits) > 0 {
		n.setRun(n.run.Edited(n.base, nil))
		n.edition++
	}
	n.breakpoints.EndCalls(n.env.Note)
}

// land jumps to a step, and reports any findings there.
func (n *navigator) land(ctx context.Context, item, step uint64) (*Stop, error) {
	if err := n.jump(ctx, item, step); err != nil {
		return nil, err
	}
	if n.cursor.At.Ended {
		return &Stop{Reason: EndOfItem}, nil
	}
	// Looking for sites may repeat the survey, which going from work-item to work-item should not wait for.
	if n.run.MaySite(n.cursor.At.Point()) {
		if err := n.cursor.History.FindSites(ctx); err != nil {
			return nil, err
		}
	}
	return &Stop{Findings: n.cursor.History.HitsAt(n.cursor.At.Step)}, nil
}

// landFor is land, with the reason for going there.
func (n *navigator) landFor(ctx context.Context, reason Reason, item, step uint64) (*Stop, error) {
	stop, err := n.land(ctx, item, step)
	if err == nil {
		stop.Reason = reason
	}
	return stop, err
}

// seekFinding goes to the earliest wanted finding of a work-item, or returns nil.
func (n *navigator) seekFinding(ctx context.Context, item uint64, wanted func(Hit) bool) (*Stop, error) {
	step, found, err := n.run.History(item).FirstHit(ctx, wanted)
	if !found {
		return nil, err
	}
	return n.landFor(ctx, AtFinding, item, step)
}

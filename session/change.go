package session

import (
	"context"
	"math"

	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"github.com/cldbg/cldbg/session/internal/launches"
)

// execute evaluates an expression at the cursor, and keeps what it assigns.
func (n *navigator) execute(ctx context.Context, v *inspect.Viewpoint, text string) (inspect.Datum, error) {
	if name, source, ok := inspect.ConvenienceAssignment(text); ok {
		d, err := n.execute(ctx, v, source)
		if err == nil {
			n.env.Named[name] = d
		}
		return d, err
	}
	text, afterwards := inspect.ConvenienceSteps(text)
	e, err := n.evaluator().Check(text, n.evaluator().Scope())
	if err != nil {
		return inspect.Datum{}, err
	}
	d, err := v.Result(ctx, e)
	if err == nil && len(v.Writes) > 0 {
		err = n.edit(v)
	}
	for _, assignment := range afterwards {
		if err == nil {
			_, err = n.execute(ctx, n.evaluator().Here(), assignment)
		}
	}
	return d, err
}

// edit makes the assignments of an evaluation part of the launch. The device sees them at the next sync.
func (n *navigator) edit(v *inspect.Viewpoint) error {
	edits, err := n.evaluator().EditsWith(v)
	if err != nil {
		return err
	}
	n.setRun(n.run.Edited(n.base.WithEdits(edits), edits))
	n.edition++
	n.previous, n.cursor.At = n.cursor.At, v.At
	return nil
}

// switchTo carries the breakpoints and the cursor over to another launch of the kernel.
func (n *navigator) switchTo(ctx context.Context, runner *pass.Runner) (*Stop, error) {
	if len(n.run.Edits) > 0 {
		n.env.Note("Earlier assignments are forgotten.")
	}
	move := breaks.Mover{From: n.run.Runner.Table, To: runner.Table, Files: runner.Program.Unit.Files}
	global, place, ended := n.where().Item.Global, n.cursor.At.Place(), n.cursor.At.Ended
	surveyed, recompiled := n.run.Report() != nil, runner.Program != n.base.Program
	n.adopt(runner)
	n.edition, n.changed = n.edition+1, true
	n.breakpoints.Carry(n.locator(), move)
	// Only the survey tells how far assumed buffers must grow.
	if surveyed {
		if _, err := n.run.Surveyed(ctx); err != nil {
			return nil, err
		}
		n.followSurvey()
	}
	var item, step uint64
	if n.run.Launch.Contains(global) {
		item = n.run.Launch.Linear(global)
	}
	if ended {
		step = math.MaxUint64
	} else if target := move.Place(place); len(target) > 0 {
		at, exact, err := n.run.History(item).SeekPlace(ctx, target)
		if err != nil {
			return nil, err
		}
		step = at.Step
		if !exact {
			n.env.Note("The work-item no longer reaches the old place; this is its next step.")
		}
	}
	stop, err := n.land(ctx, item, step)
	if err == nil && recompiled {
		n.env.ForgetPointers()
	}
	return stop, err
}

// enterLaunch makes another launch of the program the one that is debugged. The caller then puts the cursor in it.
func (n *navigator) enterLaunch(ctx context.Context, number uint64) error {
	if number == n.launch {
		n.followSurvey()
		return nil
	}
	opened, err := n.program.Surveyed(ctx, number)
	if err == nil {
		n.enterRun(opened, opened.Run.Runner)
		n.changed = false
	}
	return err
}

// enterRun is enterLaunch for one that is open. base is its runner with no assignments.
func (n *navigator) enterRun(opened launches.Opened, base *pass.Runner) {
	n.launch, n.env.Client, n.base = opened.Number, opened.Client, base
	n.setRun(opened.Run)
	n.parked.Bind(&n.breakpoints, n.locator())
}

// isAltered reports whether the launch is no longer as the program made it.
func (n *navigator) isAltered() bool { return n.changed || len(n.run.Edits) > 0 }

// Package inspect shows one run of a launch as the user names it: it checks and evaluates expressions at a position
// in a work-item's history, prints values, reads buffers, and runs calls on the device. It never moves the cursor.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// The limits of the cache of histories.
const (
	historiesKept = 24      // of work-items with short histories
	LongHistory   = 100_000 // steps; of longer ones, only the cursor's and the latest two are kept
)

// Run is a launch with some assignments, and all that has been learnt about it.
type Run struct {
	symbols
	Runner   *pass.Runner
	Edits    []record.Edit
	progress func(what string)
	survey   *survey
	informed bool // it was made after the survey
	races    []diag.Finding

	Shortcuts Shortcuts
	histories []*History              // latest used last
	focused   *History                // the cursor's, which is never dropped
	Stops     map[string]pass.ItemSet // the work-items that meet some breakpoints, by a key of the caller's
	scopes    map[*record.Point]*Names
	calls     map[string]Datum
	Outputs   map[int][]byte // by argument
	stores    askedStores
}

// askedStores is the latest answer about the stores to some bytes. One question often follows another about the same.
type askedStores struct {
	*record.Stores
	extent replay.Extent
	group  uint64 // for local memory
}

// History is a work-item's, with the steps of the findings that leave no event in it.
type History struct {
	*replay.History
	Run   *Run
	Sites map[uint64][]Hit // by step; nil until they are looked for
}

// survey is run once, by whoever asks first.
type survey struct {
	turn   Turn
	report atomic.Pointer[pass.Report]
}

// NewRun returns a run of which nothing is known yet. edits are those that runner repeats.
func NewRun(runner *pass.Runner, edits []record.Edit, progress func(string)) *Run {
	l := runner.Launch()
	layout := replay.NewLayout(runner.Table, l, func(o *record.Object) []byte { return initialBytes(runner.Table, o) })
	r := &Run{
		Runner: runner, Edits: edits, progress: progress,
		symbols: symbols{Launch: l, Layout: layout},
		survey:  &survey{turn: make(Turn, 1)},
		Stops:   map[string]pass.ItemSet{},
		scopes:  map[*record.Point]*Names{},
		calls:   map[string]Datum{},
		Outputs: map[int][]byte{},
	}
	r.Shortcuts.run = r
	for _, edit := range edits {
		if edit.Place == nil && edit.Object.Space != types.Private {
			r.Layout.Contend(edit.Object)
		}
	}
	return r
}

// noteRaces marks the memory that work-items race for, whose values no single history can tell.
func (r *Run) noteRaces(findings []diag.Finding) {
	r.races = slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.Kind != diag.DataRace })
	for _, race := range r.races {
		for _, o := range r.Runner.Table.AccessedAt(race.Pos) {
			// The group's log tells which bytes of local memory are in doubt.
			if o.Space == types.Global || o.Space == types.Local && !r.Runner.Table.HasBarriers() {
				r.Layout.Contend(o)
			}
		}
	}
}

// Edited returns r with other assignments. What depends on the program and its inputs alone is shared.
func (r *Run) Edited(runner *pass.Runner, edits []record.Edit) *Run {
	edited := NewRun(runner, edits, r.progress)
	edited.scopes, edited.calls = r.scopes, r.calls
	edited.noteRaces(r.races)
	return edited
}

// Outdated reports whether the survey has changed how work-items are traced: by growing
// a buffer, or by finding that they affect each other or have to be stopped.
func (r *Run) Outdated() bool {
	report := r.Report()
	return report != nil && !r.informed && (r.Launch != r.Runner.Launch() || report.Unoptimized || report.Undefined ||
		slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.DataRace || f.Kind == diag.EndlessLoop }))
}

// Renewed returns r with nothing but its survey.
func (r *Run) Renewed() *Run {
	renewed := NewRun(r.Runner, r.Edits, r.progress)
	renewed.survey, renewed.informed = r.survey, true
	renewed.noteRaces(r.Report().Findings)
	return renewed
}

// History returns a work-item's history, from the cache if it is there.
func (r *Run) History(item uint64) *History {
	var h *History
	if i := slices.IndexFunc(r.histories, func(h *History) bool { return h.Item == item }); i >= 0 {
		h = r.histories[i]
		r.histories = slices.Delete(r.histories, i, i+1)
	} else {
		h = &History{Run: r, History: replay.New(r.Layout, r.Runner, item, r.Edits, r.progress)}
	}
	long := 0
	for i, old := range slices.Backward(r.histories) {
		if old == r.focused {
			continue
		}
		old.Trim()
		steps := old.Traced()
		if steps > LongHistory {
			long++
		}
		if steps > LongHistory && long > 1 || len(r.histories)-i >= historiesKept {
			r.histories = slices.Delete(r.histories, i, i+1)
		}
	}
	r.histories = append(r.histories, h)
	return h
}

// Focus returns the position at a step of a work-item, whose history is kept from now on.
func (r *Run) Focus(ctx context.Context, item, step uint64) (Position, error) {
	h := r.History(item)
	at, err := h.At(ctx, step)
	if err == nil {
		r.focused = h
	}
	return Position{History: h, At: at}, err
}

// Forget drops every history, so that each is recorded anew, and from its start.
func (r *Run) Forget() { r.histories, r.Shortcuts.trust = nil, distrusted }

// Surveyed returns the survey's report. It needs no turn of the session.
func (r *Run) Surveyed(ctx context.Context) (*pass.Report, error) {
	if err := r.survey.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer r.survey.turn.Release()
	if report := r.Report(); report != nil {
		return report, nil
	}
	report, err := r.Runner.Survey(ctx)
	if err == nil {
		r.survey.report.Store(report)
	}
	return report, err
}

// Report returns the survey's report, or nil if there is none yet.
func (r *Run) Report() *pass.Report { return r.survey.report.Load() }

// CheckItem returns an error if the launch has no work-item with this linear id.
func (r *Run) CheckItem(item uint64) error {
	if items := r.Launch.Items(); item >= items {
		return fmt.Errorf("no such work-item; the launch has %s", diag.Count(items, "work-item"))
	}
	return nil
}

// Output returns an argument's memory as the launch leaves it, or nil if it has none that the kernel stores to.
func (r *Run) Output(ctx context.Context, arg int) (data []byte, err error) {
	data, known := r.Outputs[arg]
	a := r.Launch.Args[arg]
	if o := r.Runner.Table.Buffer(a.Param); known || a.Memory == nil || o == nil || !r.Layout.Mutable(o) && len(r.Edits) == 0 {
		return data, nil
	}
	if data, err = r.Runner.EditedOutput(ctx, arg); err == nil {
		r.Outputs[arg] = data
	}
	return data, err
}

// Stores returns the stores to some bytes, which the caller must not change. In local memory they are those of item's group.
func (r *Run) Stores(ctx context.Context, x replay.Extent, item uint64) (*record.Stores, error) {
	asked := askedStores{r.stores.Stores, x, 0}
	if x.Object.Space == types.Local {
		asked.group = r.Launch.GroupOf(item)
	}
	if asked == r.stores {
		return asked.Stores, nil
	}
	stores, err := r.Runner.Stores(ctx, record.Span(x), item)
	if err == nil {
		r.stores = askedStores{stores, x, asked.group}
	}
	return stores, err
}

// Final returns some bytes of an argument as the launch leaves them.
func (r *Run) Final(ctx context.Context, x replay.Extent) (replay.Bytes, error) {
	// That spares a run, and a copy of the whole buffer.
	if r.stores.extent == x && r.stores.Final != nil && r.Outputs[x.Object.Arg] == nil {
		return replay.Bytes{Data: r.stores.Final}, nil
	}
	data, err := r.Output(ctx, x.Object.Arg)
	if data == nil {
		return r.Layout.Input(x), err
	}
	return replay.Bytes{Data: data[x.Offset:][:x.Size]}, err
}

// Turn is a lock whose wait can be cancelled.
type Turn chan struct{}

// Take waits for the turn.
func (t Turn) Take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release gives the turn up.
func (t Turn) Release() { <-t }

package session

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

const (
	historiesKept = 24      // of work-items with short histories
	longHistory   = 100_000 // steps; of longer ones, only the cursor's and the latest two are kept
	fieldsBudget  = 1 << 25 // work-items in all cached fields together
	fieldsKept    = 32
)

// run is a launch with some assignments, and all that has been learnt about it.
type run struct {
	runner   *pass.Runner
	launch   *launch.Launch
	layout   *replay.Layout
	edits    []record.Edit
	progress func(what string)
	limits   *PrintLimits // the session's
	survey   *survey
	informed bool // it was made after the survey
	races    []diag.Finding

	histories []*history // latest used last
	focused   *history   // the cursor's, which is never dropped
	stops     map[string]pass.ItemSet
	fields    []cachedField // latest used last
	scopes    map[*record.Point]*names
	calls     map[string]datum
	outputs   map[int][]byte // by argument
}

// history is a work-item's, with the steps of the findings that leave no event in it.
type history struct {
	*replay.History
	sites map[uint64][]Hit // by step; nil until they are looked for
}

// survey is run once, by whoever asks first.
type survey struct {
	turn   turn
	report atomic.Pointer[pass.Report]
}

func newRun(runner *pass.Runner, edits []record.Edit, progress func(string)) *run {
	l := runner.Launch()
	r := &run{
		runner: runner, launch: l, edits: edits, progress: progress,
		layout:  replay.NewLayout(runner.Table, l, func(o *record.Object) []byte { return initialBytes(runner.Table, o) }),
		survey:  &survey{turn: make(turn, 1)},
		stops:   map[string]pass.ItemSet{},
		scopes:  map[*record.Point]*names{},
		calls:   map[string]datum{},
		outputs: map[int][]byte{},
	}
	for _, edit := range edits {
		if edit.Place == nil && edit.Object.Space != types.Private {
			r.layout.Contend(edit.Object)
		}
	}
	return r
}

// noteRaces marks the memory that work-items race for, whose values no single history can tell.
func (r *run) noteRaces(findings []diag.Finding) {
	r.races = slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.Kind != diag.DataRace })
	for _, race := range r.races {
		for _, o := range r.runner.Table.AccessedAt(race.Pos) {
			// The group's log tells which bytes of local memory are in doubt.
			if o.Space == types.Global || o.Space == types.Local && !r.runner.Table.HasBarriers() {
				r.layout.Contend(o)
			}
		}
	}
}

// edited returns r with other assignments. What depends on the program and its inputs alone is shared.
func (r *run) edited(runner *pass.Runner, edits []record.Edit) *run {
	edited := newRun(runner, edits, r.progress)
	edited.scopes, edited.calls = r.scopes, r.calls
	edited.noteRaces(r.races)
	return edited
}

// outdated reports whether the survey has changed how work-items are traced: by growing
// a buffer, or by finding that they affect each other or have to be stopped.
func (r *run) outdated() bool {
	report := r.survey.report.Load()
	return report != nil && !r.informed && (r.launch != r.runner.Launch() || report.Unoptimized ||
		slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.DataRace || f.Kind == diag.EndlessLoop }))
}

// renewed returns r with nothing but its survey.
func (r *run) renewed() *run {
	renewed := newRun(r.runner, r.edits, r.progress)
	renewed.survey, renewed.informed = r.survey, true
	renewed.noteRaces(r.survey.report.Load().Findings)
	return renewed
}

func (r *run) history(item uint64) *history {
	var h *history
	if i := slices.IndexFunc(r.histories, func(h *history) bool { return h.Item == item }); i >= 0 {
		h = r.histories[i]
		r.histories = slices.Delete(r.histories, i, i+1)
	} else {
		h = &history{History: replay.New(r.layout, r.runner, item, r.edits, r.progress)}
	}
	long := 0
	for i, old := range slices.Backward(r.histories) {
		if old == r.focused {
			continue
		}
		old.Trim()
		steps, _ := old.Steps()
		if steps > longHistory {
			long++
		}
		if steps > longHistory && long > 1 || len(r.histories)-i >= historiesKept {
			r.histories = slices.Delete(r.histories, i, i+1)
		}
	}
	r.histories = append(r.histories, h)
	return h
}

// surveyed returns the survey's report. It needs no turn of the session.
func (r *run) surveyed(ctx context.Context) (*pass.Report, error) {
	if err := r.survey.turn.take(ctx); err != nil {
		return nil, err
	}
	defer r.survey.turn.release()
	if report := r.survey.report.Load(); report != nil {
		return report, nil
	}
	report, err := r.runner.Survey(ctx)
	if err == nil {
		r.survey.report.Store(report)
	}
	return report, err
}

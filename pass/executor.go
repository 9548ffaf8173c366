package pass

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// An executor turns plans for one launch into jobs, and runs them. It remembers what the device would not take.
type executor struct {
	Program *clc.Program
	Table   *record.Table

	options   Options
	lints     func() []diag.Finding // of the kernel's source
	edits     []record.Edit
	resources *resources
	shape     *shape // that it has in a Series, or nil

	mu       sync.Mutex
	launch   *launch.Launch
	programs map[programKey]*instrument.Program
	notes    []string
	recipe   recipe // for all builds with probes
	thrift   lower.Thrift
}

// withEdits returns an executor of the same launch that repeats these assignments.
func (x *executor) withEdits(edits []record.Edit) *executor {
	x.mu.Lock()
	defer x.mu.Unlock()
	return &executor{
		Program: x.Program, Table: x.Table, lints: x.lints, options: x.options, edits: slices.Clone(edits), resources: x.resources,
		launch: x.launch, programs: map[programKey]*instrument.Program{}, recipe: x.recipe, thrift: x.thrift,
	}
}

// trustedRecipe returns how probes are built for now.
func (x *executor) trustedRecipe() recipe {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.recipe
}

type programKey struct {
	launch   *launch.Launch
	recorder reflect.Type
	detail   record.Suspects
	thrift   lower.Thrift
}

// isReusable reports whether a recorder's type says all about its program.
// The client keeps builds by their source, so any other costs only its rewriting.
func isReusable(r recorder.Recorder) bool {
	switch r := r.(type) {
	case recorder.Stops:
		return len(r.Conditions) == 0
	case recorder.Across:
		return len(r.Parts) == 0
	}
	return r == nil || reflect.TypeOf(r).Size() == 0
}

// Launch returns the current launch. A survey may grow its assumed buffers.
func (x *executor) Launch() *launch.Launch {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.launch
}

// Notes returns what the user should be told once about how the kernel runs.
func (x *executor) Notes() (notes []string) {
	notes = slices.Clone(x.Launch().Notes())
	if x.Table.ComputesHalf() {
		if profile, err := x.resources.profile(context.Background()); err == nil && profile.EmulatesHalf {
			notes = append(notes, "half is emulated, since this device lacks cl_khr_fp16")
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return append(notes, x.notes...)
}

func (x *executor) note(text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !slices.Contains(x.notes, text) {
		x.notes = append(x.notes, text)
	}
}

// rewrite completes a plan and returns a run of its program.
func (x *executor) rewrite(ctx context.Context, plan instrument.Plan) (run, error) {
	profile, err := x.resources.profile(ctx)
	if err != nil {
		return run{}, err
	}
	plan.Device, plan.Checks, plan.Launch = profile, x.options.planned(), x.Launch()
	var how recipe
	if plan.Recorder != nil {
		x.mu.Lock()
		plan.Edits, plan.Thrift, how = x.edits, x.thrift, x.recipe
		x.mu.Unlock()
	}
	// Only barriers meet the faults that the self-test looks for.
	if plan.Recorder != nil && x.Table.MayHaveBarriers() && !x.options.skipsSelfTest {
		tested, err := testedQuirks(ctx, x.resources.client, x.options.Progress)
		if err != nil {
			return run{}, err
		}
		plan.Device.Quirks |= tested
	}
	key := programKey{plan.Launch, reflect.TypeOf(plan.Recorder), plan.Detail, plan.Thrift}
	reusable := isReusable(plan.Recorder)
	x.mu.Lock()
	program := x.programs[key]
	x.mu.Unlock()
	if program == nil || !reusable {
		if program, err = x.shape.rewrite(x.Table, plan); err != nil {
			return run{}, err
		}
	}
	if reusable {
		x.mu.Lock()
		x.programs[key] = program
		x.mu.Unlock()
	}
	return run{program: program, plan: plan, recipe: how, launch: plan.Launch}, nil
}

// economize makes later plans as lean as one that the device has taken.
func (x *executor) economize(thrift lower.Thrift) {
	if thrift >= lower.SparesPrivate {
		x.note("the device has no room to follow uninitialised values, so they show as zeros")
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.thrift = max(x.thrift, thrift)
}

// distrustOptimizer makes all later builds with probes unoptimised.
func (x *executor) distrustOptimizer() {
	x.note("the driver's optimiser gets cldbg's probes wrong in this kernel, so they are built without it")
	x.mu.Lock()
	defer x.mu.Unlock()
	x.recipe.unoptimized = true
}

// grow gives assumed arguments the room that they were found to need, and reports whether any changed.
func (x *executor) grow(wanted map[int]uint64) (grew bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, arg := range slices.Sorted(maps.Keys(wanted)) {
		if larger, ok := x.launch.Grow(arg, wanted[arg]); ok {
			x.launch, grew = larger, true
		}
	}
	return grew
}

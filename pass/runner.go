package pass

import (
	"context"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
)

// Runner runs the passes of one launch. Its methods may be called from several
// goroutines, which then take turns on the device.
type Runner struct {
	Program *clc.Program
	Table   *instrument.Table

	options Options
	edits   []instrument.Edit
	bench   *bench

	mu       sync.Mutex
	launch   *launch.Launch
	programs map[programKey]*instrument.Program
	notes    []string
	learned  learned
	recipe   recipe // for all builds with probes
	thrift   instrument.Thrift
	result   *run // the latest that ran the whole launch for its outputs
	traced   *run // the latest Trace
	real     *run // of the user's own text
}

// learned is what a survey has shown of the launch.
type learned struct {
	budget   int64 // enough for every work-item that ends
	reach    instrument.Reach
	endless  bool      // some loop never ends
	proven   bool      // and all such loops are stopped by proof
	bitwise  bool      // unset values must be followed bit by bit
	failed   ItemSet   // the work-items with a finding
	baseline *baseline // nil if there is no survey whose outputs others must repeat
}

type programKey struct {
	launch *launch.Launch
	pass   instrument.Pass
	detail instrument.Suspects
	across bool
	thrift instrument.Thrift
}

// Launch returns the current launch. A survey may grow its assumed buffers.
func (r *Runner) Launch() *launch.Launch {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.launch
}

func (r *Runner) known() learned {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.learned
}

// Notes returns what the user should be told once about how the kernel runs.
func (r *Runner) Notes() (notes []string) {
	notes = slices.Clone(r.Launch().Notes())
	if r.Table.ComputesHalf() {
		if profile, err := r.bench.profile(context.Background()); err == nil && profile.EmulatesHalf {
			notes = append(notes, "half is emulated, since this device lacks cl_khr_fp16")
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return append(notes, r.notes...)
}

func (r *Runner) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// WithEdits returns a runner of the same launch that repeats these assignments.
func (r *Runner) WithEdits(edits []instrument.Edit) *Runner {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Runner{
		Program: r.Program, Table: r.Table, options: r.options, edits: slices.Clone(edits), bench: r.bench,
		recipe: r.recipe, thrift: r.thrift,
		launch: r.launch, programs: map[programKey]*instrument.Program{}, learned: learned{reach: r.learned.reach, bitwise: r.learned.bitwise},
	}
}

// Source returns what the device gets for a pass. For a Survey that is the detailed one, which says where each fault is.
func (r *Runner) Source(pass instrument.Pass) (string, error) {
	plan := instrument.Plan{Pass: pass}
	if pass == instrument.Survey {
		plan.Detail = instrument.SuspectFault
	}
	job, err := r.rewrite(context.Background(), plan)
	if err != nil {
		return "", err
	}
	return job.program.Source, nil
}

// rewrite completes a plan and returns a run of its program.
func (r *Runner) rewrite(ctx context.Context, plan instrument.Plan) (run, error) {
	profile, err := r.bench.profile(ctx)
	if err != nil {
		return run{}, err
	}
	plan.Device, plan.Checks, plan.Launch = profile, r.options.planned(), r.Launch()
	var how recipe
	if plan.Pass != instrument.Plain {
		r.mu.Lock()
		plan.Edits, plan.Thrift, how = r.edits, r.thrift, r.recipe
		r.mu.Unlock()
	}
	// Only barriers meet the faults that the self-test looks for.
	if plan.Pass != instrument.Plain && r.Table.MayHaveBarriers() && !r.options.skipsSelfTest {
		tested, err := testedQuirks(ctx, r.bench.client, r.options.Progress)
		if err != nil {
			return run{}, err
		}
		plan.Device.Quirks |= tested
	}
	key := programKey{plan.Launch, plan.Pass, plan.Detail, plan.Across != nil, plan.Thrift}
	// The client keeps builds by their source, so a plan with expressions costs only its rewriting.
	reusable := !plan.Digest && plan.Writers == nil && len(plan.Conditions) == 0 && (plan.Across == nil || plan.Across.Cond == nil)
	r.mu.Lock()
	program := r.programs[key]
	r.mu.Unlock()
	if program == nil || !reusable {
		if program, err = instrument.Rewrite(r.Table, plan); err != nil {
			return run{}, err
		}
	}
	if reusable {
		r.mu.Lock()
		r.programs[key] = program
		r.mu.Unlock()
	}
	return run{program: program, plan: plan, recipe: how, launch: plan.Launch}, nil
}

// economize makes later plans as lean as one that the device has taken.
func (r *Runner) economize(thrift instrument.Thrift) {
	if thrift >= instrument.SparesPrivate {
		r.note("the device has no room to follow uninitialised values, so they show as zeros")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.thrift = max(r.thrift, thrift)
}

// distrustOptimizer makes all later builds with probes unoptimised.
func (r *Runner) distrustOptimizer() {
	r.note("the driver's optimiser gets cldbg's probes wrong in this kernel, so they are built without it")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recipe.unoptimized = true
}

// Plain runs the kernel with no probes, and returns what it printed.
func (r *Runner) Plain(ctx context.Context) (printed string, err error) {
	job, err := r.rewrite(ctx, instrument.Plan{Pass: instrument.Plain})
	if err != nil {
		return "", err
	}
	r.options.Progress("running " + r.Table.Kernel.Name)
	err = r.execute(ctx, &job, func(done finished) error {
		if printed = done.Output; done.OutputCut {
			r.note("the kernel printed more than can be kept, and the rest is lost")
		}
		return nil
	})
	r.keep(&job)
	return printed, err
}

func (r *Runner) keep(job *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result = job
}

// Output returns a buffer or image as the latest Plain, Survey or TraceAll left it.
// If other passes have used the device since, it repeats that one.
func (r *Runner) Output(ctx context.Context, arg int) (data []byte, err error) {
	r.mu.Lock()
	job := r.result
	r.mu.Unlock()
	if job == nil {
		if _, err := r.Survey(ctx); err != nil {
			return nil, err
		}
		return r.Output(ctx, arg)
	}
	return r.read(ctx, job, arg)
}

// RealOutput returns a buffer or image as the user's own text leaves it, built as their program would build it.
// That has no guards, so only a kernel that a survey has found sound should be asked.
func (r *Runner) RealOutput(ctx context.Context, arg int) ([]byte, error) {
	r.mu.Lock()
	job := r.real
	r.mu.Unlock()
	if job == nil || job.launch != r.Launch() {
		job = r.original(recipe{})
		if err := r.runOriginal(ctx, job, nil); err != nil {
			return nil, err
		}
		r.mu.Lock()
		r.real = job
		r.mu.Unlock()
	}
	return r.read(ctx, job, arg)
}

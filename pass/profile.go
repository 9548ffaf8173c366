package pass

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/record"
)

// ErrEndless means that a launch has no counts, since some work-item never ends.
var ErrEndless = errors.New("does not run to its end, so it has no profile")

// A Profiler runs the passes that count what a launch does.
type Profiler struct {
	runner *Runner
	report *Report
	sound  bool // its builds need no guards
}

// NewProfiler returns the profiler of a launch that has been surveyed, which its builds are then compared with.
func NewProfiler(r *Runner, report *Report) (Profiler, error) {
	if known := r.known(); !known.endless {
		return Profiler{r, report, isSound(r, known.baseline)}, nil
	}
	failure := fmt.Errorf("%s %w", r.Table.Kernel.Name, ErrEndless)
	if i := slices.IndexFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.EndlessLoop }); i >= 0 {
		failure = fmt.Errorf("%w: %s: %s", failure, report.Findings[i].Pos, report.Findings[i].Message)
	}
	return Profiler{}, failure
}

// isSound reports whether a survey has shown that the whole launch is defined, and does the same in every run.
func isSound(r *Runner, b *baseline) bool {
	return b != nil && r.options.Checks == nil && !b.comparer.partial && (&verifier{runner: r}).isSound(b.survey)
}

// query runs a profile's build. One without guards that breaks down is the driver's doing, and gets them back.
func (p Profiler) query(ctx context.Context, counter *recorder.Profile, collect func(finished, *run) error) error {
	counter.Sound = p.sound
	err := p.runner.query(ctx, counter, record.Settings{}, collect)
	if !counter.Sound || !breaksDown(err) {
		return err
	}
	counter.Sound = false
	return p.runner.query(ctx, counter, record.Settings{}, collect)
}

// Profile counts the launch, examines its warps, and times the user's own text.
func (p Profiler) Profile(ctx context.Context, warp int) (*profile.Profile, error) {
	counted, err := p.count(ctx)
	if err != nil {
		return nil, err
	}
	e := newExaminer(p, counted, warp)
	if err := e.examine(ctx); err != nil {
		return nil, err
	}
	result := e.Profile(warp)
	result.Warps, result.Examined = profile.WarpsOf(p.runner.Launch(), warp), e.examined
	result.Estimated = result.Estimated || result.Examined < result.Warps
	if e.late {
		result.Notes = append(result.Notes, fmt.Sprintf("comparing lanes was cut short after %s; --timeout sets the limit", p.runner.options.Timeout))
	} else if result.Estimated && result.Examined == result.Warps {
		result.Notes = append(result.Notes, "the counts differ from run to run, as the order of atomics or a race can make them")
	}
	for _, fn := range p.runner.Table.Funcs {
		if fn.Body == nil {
			result.Notes = append(result.Notes, fn.Name+" runs without probes, so nothing in it is counted")
		}
	}
	if counted.Counts.Altered || diag.CountSeverity(p.report.Findings, diag.SeverityError) > 0 {
		result.Notes = append(result.Notes, p.runner.Table.Kernel.Name+` has faults, so these are the counts of a guarded run; "cldbg check" lists them`)
		return result, nil
	}
	if len(p.runner.edits) > 0 {
		return result, nil
	}
	switch elapsed, err := p.time(ctx); {
	case err == nil:
		result.Kernels[0].Timed, result.Kernels[0].Time = 1, elapsed
	case ctx.Err() != nil:
		return nil, err
	default:
		result.Notes = append(result.Notes, "the run without probes failed: "+err.Error())
	}
	return result, nil
}

// time returns the least time of a few runs of the user's own text, or of one that is long.
func (p Profiler) time(ctx context.Context) (least time.Duration, err error) {
	const runs, enough = 5, 10 * time.Millisecond
	if known := time.Duration(p.runner.ownTime.Load()); known > enough {
		return known, nil
	}
	p.runner.options.Progress("timing " + p.runner.Table.Kernel.Name)
	for run, start := 0, time.Now(); run == 0 || run < runs && time.Since(start) < enough; run++ {
		elapsed, err := p.runner.TimeSource(ctx)
		if err != nil {
			return 0, err
		}
		if run == 0 || elapsed < least {
			least = elapsed
		}
	}
	return least, nil
}

// counted is a run that counted the whole launch.
type counted struct {
	profile.Measured
	job     *run
	elapsed time.Duration
}

// isLong reports whether the run took longer than it takes to restore and sum up its outputs.
func (c counted) isLong() bool {
	const perByte = time.Nanosecond // about
	cost := wholeTraceTime
	for i, arg := range c.job.launch.Args {
		if arg.Memory != nil && c.job.program.Writes(i) {
			cost += time.Duration(arg.Size) * perByte
		}
	}
	return c.elapsed > cost
}

// groupsStandAlone reports whether any group does the same without the others, and can be launched so.
func (p Profiler) groupsStandAlone() bool {
	r := p.runner
	independent := !r.Table.Waits() && r.Table.DecidedByAtomics() == nil && r.known().reach != record.WholeLaunch && len(r.edits) == 0
	return independent && !r.Table.NeedsOffset() && !r.Launch().HasUnequalGroups()
}

// mayOverflow reports whether a work-item may count past 32 bits.
func (p Profiler) mayOverflow() bool { return p.runner.known().budget > 1<<30 }

func (p Profiler) count(ctx context.Context) (c counted, err error) {
	totals := &recorder.Totals{}
	totals.Wide = p.mayOverflow()
	counter := &recorder.Profile{Leaves: totals, Sound: p.sound}
	if err := p.learn(ctx, counter, totals); err != nil && !breaksDown(err) {
		return c, err
	}
	err = p.query(ctx, counter, func(done finished, job *run) (err error) {
		c.Layout, c.job, c.elapsed = counter.Layout, job, done.elapsed
		c.Counts, err = totals.Read(done.bulk)
		return err
	})
	return c, err
}

// learn runs the middle group, whose counts most others will have too. That only saves time: any counts would do.
func (p Profiler) learn(ctx context.Context, counter *recorder.Profile, totals *recorder.Totals) error {
	const fewItems = 1 << 10
	r, l, known := p.runner, p.runner.Launch(), p.runner.known()
	if l.Items() <= fewItems || !p.groupsStandAlone() {
		return nil
	}
	job, err := r.rewrite(ctx, instrument.Plan{Recorder: counter, Detail: known.detail()})
	if err != nil {
		return err
	}
	middle := l.Offset
	for d := range middle {
		middle[d] += l.Global[d] / 2
	}
	job.settings = record.Settings{Budget: known.budget, OneGroup: true, Item: l.Linear(middle)}
	return r.execute(ctx, &job, func(done finished) error { return totals.Learn(done.bulk, l.GroupOf(job.settings.Item)) })
}

// TimeCounts returns a function that repeats the run which counts the launch, and gives its time as the device measured it.
func (p Profiler) TimeCounts(ctx context.Context) (func() (time.Duration, error), error) {
	c, err := p.count(ctx)
	return func() (elapsed time.Duration, err error) {
		err = p.runner.execute(ctx, c.job, func(done finished) error {
			elapsed = done.KernelTime
			return nil
		})
		return elapsed, err
	}, err
}

// Steps returns each work-item's number of steps, as a sample in which all are present.
func (p Profiler) Steps(ctx context.Context) (sample *Sample, err error) {
	steps := &recorder.Steps{}
	steps.Wide = p.mayOverflow()
	err = p.query(ctx, &recorder.Profile{Leaves: steps}, func(done finished, job *run) error {
		values, err := done.items(0, 4*job.launch.Items())
		sample = &Sample{
			Where: slices.Repeat([]uint32{record.KnownAnywhere}, int(job.launch.Items())),
			Type:  types.Scalar(types.UInt), Values: values, table: p.runner.Table,
		}
		return err
	})
	return sample, err
}

// StepOf returns the step of v.Item in which it makes the visit v.
func (p Profiler) StepOf(ctx context.Context, v *profile.Visit) (step uint64, err error) {
	l := p.runner.Launch()
	group, lane := l.GroupOf(v.Item), int(l.LaneOf(v.Item))
	lanes := streamsOf(l, group)
	lanes[lane].Done = v.Event
	log := &recorder.Log{Room: (recorder.LogHead + 1) * l.GroupSize()}
	log.Clear(l)
	log.Add(group, lanes, func(*profile.Stream) uint64 { return 1 })
	var logged bool
	err = p.query(ctx, &recorder.Profile{Leaves: log}, func(done finished, _ *run) (err error) {
		step, logged, err = log.FirstStep(done.bulk, lane)
		return err
	})
	if err == nil && !logged {
		err = fmt.Errorf("the work-item does not come to %s in this run; the order of atomics or a race may decide that", v.Pos)
	}
	return step, err
}

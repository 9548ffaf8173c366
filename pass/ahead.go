package pass

// One answer takes several builds, and each nearly always calls for the next. While the driver is slow over one, the next are built beside it.

import (
	"context"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// build builds a job's program, and if that takes long, has those that may follow it built too.
func build(ctx context.Context, x *executor, job run) error {
	client, source := x.resources.client, job.source()
	slow, err := client.SlowBuild(ctx, source)
	if err != nil {
		return err
	}
	if slow > 0 {
		ahead := time.AfterFunc(slow, func() { buildSuccessors(ctx, x, job) })
		defer ahead.Stop()
	}
	return client.Build(ctx, source, job.options())
}

func buildSuccessors(ctx context.Context, x *executor, job run) {
	client := x.resources.client
	d, err := client.Device(ctx)
	if err != nil || !leavesRoom(job.launch, d) {
		return
	}
	var jobs []cl.Job
	for _, next := range successors(x, job, client.Builders()) {
		ahead := next.withoutArguments()
		if next.plan.Recorder != nil {
			x.reshape(&ahead, &next, d)
		}
		jobs = append(jobs, ahead)
	}
	client.BuildAhead(ctx, jobs...)
}

// leavesRoom reports whether a launch, with its shadows and backups, is sure to fit beside the builders, which each take some of the device's memory.
func leavesRoom(l *launch.Launch, d cl.Device) bool {
	const share = 8
	var bytes uint64
	for _, arg := range l.Args {
		bytes += arg.Size
	}
	return bytes <= d.GlobalMemory/share
}

// successors returns the runs that a job leads to, the likeliest first. Those for a kernel with faults only go to builders that would be idle.
func successors(x *executor, job run, builders int) (next []run) {
	surveys, first := []run{job}, firstDetail(x, job.plan.Device)
	switch isSurvey := job.plan.Recorder == (recorder.Survey{}); {
	case job.recipe != recipe{}:
		return nil
	case isSurvey && job.plan.Detail != first:
		return secondOpinions(x, surveys)
	case job.plan.Recorder == (recorder.Trace{}) && job.plan.Detail == 0:
		surveys = surveyLike(x, job, first)
		next = surveys
	case !isSurvey:
		return nil
	}
	compared := newComparer(x)
	if !compared.seesAll() {
		next = append(next, secondOpinions(x, surveys)...)
	}
	if len(compared.freedoms) > 0 && x.options.Real == nil && len(job.plan.Edits) == 0 {
		next = append(next, *x.original(recipe{}))
	}
	if len(next) >= builders {
		return next
	}
	if first == 0 {
		surveys = surveyLike(x, job, record.SuspectFault)
		next = append(next, surveys...)
	}
	next = append(next, secondOpinions(x, surveys)...) // BuildAhead passes over one that is there twice
	return next[:min(len(next), builders)]
}

// surveyLike returns a survey of a job's launch, or none if that cannot be made.
func surveyLike(x *executor, job run, detail record.Suspects) []run {
	job.plan.Recorder, job.plan.Detail = recorder.Survey{}, detail
	var err error
	if job.program, err = instrument.Rewrite(x.Table, job.plan); err != nil {
		return nil
	}
	return []run{job}
}

// secondOpinions returns the builds without optimisation that would confirm the verdicts of surveys.
func secondOpinions(x *executor, surveys []run) (second []run) {
	for _, job := range surveys {
		if x.Table.MayHaveBarriers() && !job.program.Unoptimized {
			job.recipe.unoptimized = true
			second = append(second, job)
		}
	}
	return second
}

package pass

import (
	"context"
	"slices"
	"unsafe"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/record"
)

// Stop is a step to stop at, with a condition that was checked in its scope, or nil.
type Stop = record.Stop

// Sample is where each work-item is at one place, and an expression's value there.
type Sample struct {
	Where  []uint32    // for each work-item; At reads it
	Type   *types.Type // nil without a value
	Values []byte      // Type.Size() bytes for each work-item

	table *record.Table
}

// At reports whether a work-item reached the place. If not, and the sample has no values, point is its first step after the place, or nil if it had ended.
func (s *Sample) At(item uint64) (point *record.Point, present bool) {
	point, present, _ = s.table.Whereabouts(s.Where[item])
	return point, present
}

// Known reports whether a work-item reached the place with a value that was neither uninitialised nor read out of bounds.
func (s *Sample) Known(item uint64) bool {
	_, _, known := s.table.Whereabouts(s.Where[item])
	return known
}

// Stops returns the work-items that meet any of the stops.
func (r *Runner) Stops(ctx context.Context, stops []Stop) (met ItemSet, err error) {
	var asked recorder.Stops
	var settings record.Settings
	for _, stop := range stops {
		if stop.Cond == nil {
			settings.Steps = append(settings.Steps, stop.Point)
		} else {
			asked.Conditions = append(asked.Conditions, stop)
		}
	}
	if len(stops) == 0 {
		return met, nil
	}
	err = r.query(ctx, asked, settings, func(done finished, job *run) (err error) {
		met, err = readItems(done.items, job.launch.Items())
		return err
	})
	return met, err
}

// Writers returns the work-items that store to any byte of a span.
func (r *Runner) Writers(ctx context.Context, span record.Span) (writers ItemSet, err error) {
	err = r.query(ctx, recorder.Writers{Span: span}, record.Settings{}, func(done finished, job *run) (err error) {
		writers, err = readItems(done.items, job.launch.Items())
		return err
	})
	return writers, err
}

// Stores returns the stores to any byte of a span, from one run. In local memory they are those of item's group.
func (r *Runner) Stores(ctx context.Context, span record.Span, item uint64) (stores *record.Stores, err error) {
	err = r.query(ctx, recorder.Writers{Span: span}, record.Settings{Item: item}, func(done finished, job *run) (err error) {
		stores, err = r.readStores(ctx, done, job, span)
		return err
	})
	return stores, err
}

func (r *Runner) readStores(ctx context.Context, done finished, job *run, span record.Span) (*record.Stores, error) {
	stores, err := job.program.ReadStores(span, done.bulk)
	if arg := span.Object.Arg; err == nil && arg >= 0 && job.launch.Args[arg].Memory != nil && job.program.Writes(arg) && len(r.edits) == 0 {
		a := job.launch.Args[arg]
		stores.Final, err = r.resources.client.Read(ctx, r.resources.memory(a), a.Offset+uint64(span.Offset), uint64(span.Size))
	}
	return stores, err
}

// EditedOutput is Output with the assignments that still lie over the buffer when the launch ends.
func (r *Runner) EditedOutput(ctx context.Context, arg int) ([]byte, error) {
	data, err := r.Output(ctx, arg)
	if err != nil || !slices.ContainsFunc(r.edits, func(e record.Edit) bool { return e.Place != nil }) {
		return data, err
	}
	data = slices.Clone(data)
	return data, r.query(ctx, recorder.Stops{}, record.Settings{}, func(done finished, job *run) error {
		return job.plan.Edits.ApplyOverlays(job.program, done.items, arg, data)
	})
}

// Digests returns a hash of each work-item's steps and values. Equal ones mean that two runners compute alike there.
func (r *Runner) Digests(ctx context.Context) (digests []uint32, err error) {
	err = r.query(ctx, recorder.Digest{}, record.Settings{}, func(done finished, job *run) error {
		data, err := done.items(0, 4*job.launch.Items())
		digests = asWords(data)
		return err
	})
	return digests, err
}

// Across finds each work-item at a place, after some earlier visits to it, and evaluates there the parts, if any, that make up a t.
func (r *Runner) Across(ctx context.Context, place record.Place, visits uint64, t *types.Type, parts ...ir.Expr) (*Sample, error) {
	across := recorder.Across{Point: r.Table.Points[place[len(place)-1]], Parts: parts}
	sample := &Sample{Type: t, table: r.Table}
	err := r.query(ctx, across, record.Settings{Place: place, Visits: visits}, func(done finished, job *run) error {
		where, err := done.items(0, 4*job.launch.Items())
		sample.Where = asWords(where)
		if err == nil && len(parts) > 0 {
			sample.Values, err = done.bulk(0, job.launch.Items()*across.Size())
		}
		return err
	})
	return sample, err
}

// asWords saves a copy of what may be 64 MiB. The device is little-endian, like every host that cldbg builds for.
func asWords(data []byte) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}

// query runs a Query with enough budget for every work-item that ends.
func (r *Runner) query(ctx context.Context, question recorder.Recorder, settings record.Settings, collect func(finished, *run) error) error {
	known := r.known()
	job, err := r.rewrite(ctx, instrument.Plan{Recorder: question, Detail: known.detail()})
	if err != nil {
		return err
	}
	hopeless := known.endless && !known.proven
	settings.Budget, settings.GiveUp = max(known.budget, firstBudget), true
	if hopeless {
		settings.Budget, settings.GiveUp = traceBudget, false
	}
	r.options.Progress("asking " + diag.Count(job.launch.Items(), "work-item"))
	for job.settings = settings; ; {
		complete := false
		err := r.execute(ctx, &job, func(done finished) error {
			summary, err := job.program.Summarize(done.out)
			if err != nil {
				return err
			}
			complete = !summary.Dry || hopeless
			if complete {
				return collect(done, &job)
			}
			job.settings.Budget = nextBudget(job.settings.Budget, done.elapsed, r.options.Timeout)
			return nil
		})
		if err == nil && complete {
			var again bool
			again, err = r.vouch(ctx, &job)
			job.recipe.unoptimized, complete = job.recipe.unoptimized || again, !again
		}
		if err != nil || complete {
			return err
		}
	}
}

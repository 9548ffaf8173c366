package explain

// Each side sums up every work-item's steps and values in a digest. The work-items whose
// digests differ are traced on both sides, in order, and their steps are walked together.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// diffTraced is how many work-items that differ only within the tolerance Diff traces, before it goes by the outputs.
const diffTraced = 1024

// DiffResult is how two runs of a launch differ.
type DiffResult struct {
	First  *Difference // nil if no statement that was compared differs
	Output *Pair       // the first element that the runs with probes leave different, if no statement had shown it
	Real   *Pair       // the first element that the user's own text leaves different

	Untraced uint64 // work-items before First that differ in some bit, and were not compared statement by statement
	Stopped  bool   // a loop that did not end was stopped, so what would follow it was not compared
	Faulty   bool   // the kernel has faults, so it was not run without probes
}

// Difference is the first value that differs between two runs of a launch.
type Difference struct {
	Moment inspect.Moment // in the first run
	Pair
	ULPs    uint64            // the distance, for floats that are both numbers
	Control bool              // the runs went different ways after Moment, rather than storing different values
	Next    [2]inspect.Moment // with Control, where each went
	Inputs  []Pair            // what the statement read
}

type differ struct {
	ctx     context.Context
	runs    [2]*inspect.Run
	ulps    uint64
	digests [2][]uint32
	clean   map[uint64]bool // work-items that were compared
	stopped bool            // a loop that did not end was stopped on some side
	faulty  bool            // some side has a fault that only the probes make harmless
}

// Diff finds the first statement and work-item where two runs of a launch differ by more than ulps, and compares their outputs.
// A value that merely came from another work-item is followed to the statement that made it.
func Diff(ctx context.Context, a, b *pass.Runner, ulps uint64) (result DiffResult, err error) {
	d := &differ{ctx: ctx, ulps: ulps, clean: map[uint64]bool{}}
	for i, runner := range []*pass.Runner{a, b} {
		if err := d.start(i, runner); err != nil {
			return result, err
		}
	}
	la, lb := d.runs[0].Launch, d.runs[1].Launch
	if la.Global != lb.Global || len(la.Args) != len(lb.Args) {
		return result, fmt.Errorf("the two sides are different launches: %s and %s", la.Flags(), lb.Flags())
	}
	result.Stopped, result.Faulty = d.stopped, d.faulty
	if !d.faulty {
		if result.Real, err = d.compareRealOutputs(); err != nil {
			return result, err
		}
	}
	if result.First, err = d.search(d.unlike(), diffTraced); result.First != nil || err != nil {
		return result, err
	}
	if result.First, result.Output, err = d.followOutputs(); err != nil {
		return result, err
	}
	for item := range d.unlike() {
		if !d.clean[item] && (result.First == nil || item < result.First.Moment.Item.Linear) {
			result.Untraced++
		}
	}
	return result, nil
}

// start runs one side for its outputs and its digests.
func (d *differ) start(side int, runner *pass.Runner) (err error) {
	// Unlike a plain run, the survey is safe for a wrong kernel, and sizes the assumed buffers.
	report, err := runner.Survey(d.ctx)
	if err != nil {
		return err
	}
	d.stopped = d.stopped || slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.EndlessLoop })
	d.faulty = d.faulty || slices.ContainsFunc(report.Findings, needsProbes)
	d.runs[side] = inspect.NewRun(runner, nil, func(string) {})
	for arg := range runner.Launch().Args {
		if _, err := d.runs[side].Output(d.ctx, arg); err != nil {
			return err
		}
	}
	d.digests[side], err = runner.Digests(d.ctx)
	return err
}

// needsProbes reports whether a finding leaves the result of the user's own text undefined.
func needsProbes(f diag.Finding) bool {
	return len(f.Occurrences) > 0 && f.Kind != diag.Miscompile && f.Kind != diag.NaN
}

// compareRealOutputs returns the first element that the two sides leave different when they are built without probes.
func (d *differ) compareRealOutputs() (*Pair, error) {
	for arg := range d.runs[0].Launch.Args {
		if d.runs[0].Outputs[arg] == nil && d.runs[1].Outputs[arg] == nil {
			continue
		}
		var contents [2][]byte
		for side, r := range d.runs {
			var err error
			if contents[side], err = r.Runner.RealOutput(d.ctx, arg); err != nil {
				return nil, err
			}
		}
		if _, pair := d.firstDiffering(arg, contents); pair != nil {
			return pair, nil
		}
	}
	return nil, nil
}

// unlike yields the work-items that differ in any bit.
func (d *differ) unlike() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for item, digest := range d.digests[0] {
			if digest != d.digests[1][item] && !yield(uint64(item)) {
				return
			}
		}
	}
}

// search compares at most limit work-items, and returns the first difference or nil.
func (d *differ) search(items iter.Seq[uint64], limit int) (found *Difference, err error) {
	for item := range items {
		limit--
		if limit < 0 {
			break
		}
		if found, err = d.compare(item); found != nil || err != nil {
			break
		}
	}
	return found, err
}

// followOutputs returns the first output that differs, and looks for its cause, beginning with the work-items that write such elements.
func (d *differ) followOutputs() (found *Difference, output *Pair, err error) {
	r := d.runs[0]
	var suspects []uint64
	for arg := range r.Launch.Args {
		element, pair := d.firstDiffering(arg, [2][]byte{r.Outputs[arg], d.runs[1].Outputs[arg]})
		if pair == nil {
			continue
		}
		output = cmp.Or(output, pair)
		writers, err := r.Runner.Writers(d.ctx, element)
		if err != nil {
			return nil, nil, err
		}
		if first, ok := writers.Next(0); ok {
			suspects = append(suspects, first)
		}
	}
	if output == nil {
		return nil, nil, nil
	}
	slices.Sort(suspects)
	for _, items := range []iter.Seq[uint64]{slices.Values(suspects), d.unlike()} {
		if found, err = d.search(items, math.MaxInt); found != nil || err != nil {
			break
		}
	}
	return found, output, err
}

// firstDiffering returns the first element that differs between the contents that the two sides give an argument.
func (d *differ) firstDiffering(arg int, contents [2][]byte) (element record.Span, pair *Pair) {
	if contents[0] == nil || contents[1] == nil {
		return element, nil
	}
	var buffers [2]inspect.Buffer
	for side, r := range d.runs {
		buffers[side] = r.DescribeBuffer(r.Runner.Table.Buffer(r.Launch.Args[arg].Param))
	}
	a, b := &buffers[0], &buffers[1]
	alike := types.Identical(a.Stored, b.Stored)
	for i := range min(len(contents[0])/a.Stride, len(contents[1])/b.Stride) {
		x, y := contents[0][i*a.Stride:][:a.Stride], contents[1][i*b.Stride:][:b.Stride]
		if alike && bytes.Equal(x, y) {
			continue
		}
		va, vb := a.Decode(value.New(a.Stored, x)), b.Decode(value.New(b.Stored, y))
		if distance(va, vb) > d.ulps {
			element = record.Span{Object: a.Object, Offset: int64(i * a.Stride), Size: int64(a.Stride)}
			return element, &Pair{Name: fmt.Sprintf("%s[%d]", a.Name, i), A: d.runs[0].Show(inspect.Datum{Value: va}, 0), B: d.runs[1].Show(inspect.Datum{Value: vb}, 0)}
		}
	}
	return element, nil
}

// compare returns the first difference in one work-item, or nil.
func (d *differ) compare(item uint64) (found *Difference, err error) {
	if d.clean[item] {
		return nil, nil
	}
	d.clean[item] = true
	a, err := newSide(d.ctx, d.runs[0], item)
	if err != nil {
		return nil, err
	}
	b, err := newSide(d.ctx, d.runs[1], item)
	if err != nil {
		return nil, err
	}
	parted, err := lockstep(d.ctx, a, b, func(x, y product) bool {
		far := distance(x.value, y.value)
		if far > d.ulps || !sameDestination(a, b, x, y) {
			found = &Difference{Moment: x.moment, Pair: pairOf(a, b, x, y)}
			if far != unrelated && types.Identical(x.value.Type, y.value.Type) {
				found.ULPs = far
			}
		}
		return found != nil
	})
	if parted {
		found = &Difference{Moment: a.branch(), Control: true, Next: [2]inspect.Moment{a.Moment(item, a.at), b.Moment(item, b.at)}}
	}
	if found == nil || err != nil {
		return nil, err
	}
	var read [2][]operand
	if found.Inputs, read, err = operandPairs(d.ctx, a, b, found.Moment.Step); err != nil {
		return nil, err
	}
	for i := range found.Inputs {
		if cause, err := d.upstream(a.history, read[0][i], read[1][i]); cause != nil || err != nil {
			return cause, err
		}
	}
	return found, nil
}

// upstream returns the first difference in the work-item that stored an operand, if the operand already differs.
func (d *differ) upstream(h *inspect.History, x, y operand) (*Difference, error) {
	if x.where.Object == nil || x.where.Object.Space == types.Private || distance(x.value.Value, y.value.Value) <= d.ulps {
		return nil, nil
	}
	record, err := h.LastWrite(d.ctx, x.where.Extents()[0], x.at)
	if record == nil || !record.Shared {
		return nil, err
	}
	return d.compare(record.Item)
}

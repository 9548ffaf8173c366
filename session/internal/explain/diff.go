package explain

// Each side sums up every work-item's steps and values in a digest. The work-items whose
// digests differ are traced on both sides, in order, and their steps are walked together.
// Two versions of a source have no digests in common, so there the search starts from the outputs that differ.

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"github.com/cldbg/cldbg/session/internal/versions"
)

// diffTraced is how many work-items that differ only within the tolerance Diff traces, before it goes by the outputs.
const diffTraced = 1024

// DiffResult is how two runs of a launch differ.
type DiffResult struct {
	First  *Difference // nil if no statement that was compared differs
	Output *Pair       // the first element that the runs with probes leave different, if no statement had shown it
	Real   *Pair       // the first element that the user's own text leaves different

	Untraced uint64 // work-items before First that may differ, and were not compared statement by statement
	Stopped  bool   // a loop that did not end was stopped, so what would follow it was not compared
	TooLong  bool   // only the start of some work-item's history was compared
	Faulty   bool   // the kernel has faults, so it was not run without probes
}

// Difference is the first value that differs between two runs of a launch.
type Difference struct {
	Moment    inspect.Moment // in the first run
	Other     inspect.Moment // in the second
	Unmatched bool           // two versions made the value by different statements; Pos is not valid for one that stores nothing
	Pair
	ULPs    uint64            // the distance, for floats that are both numbers
	Control bool              // the runs went different ways after Moment, rather than storing different values
	Next    [2]inspect.Moment // with Control, where each went
	Inputs  []Pair            // what the statement read
}

type differ struct {
	ctx       context.Context
	runs      [2]*inspect.Run
	args      []int // for each argument of the first run, that of the second
	tolerance compare.Tolerance
	versions  *versionDiffer // nil if the source is the same
	tooLong   bool
	digests   [2][]uint32
	clean     map[uint64]bool // work-items that were compared
	stopped   bool            // a loop that did not end was stopped on some side
	faulty    bool            // some side has a fault that only the probes make harmless
}

// Diff finds the first statement and work-item where two runs of a launch differ by more than a tolerance, and compares their outputs.
// A value that merely came from another work-item is followed to the statement that made it.
func Diff(ctx context.Context, a, b *pass.Runner, tolerance compare.Tolerance) (result DiffResult, err error) {
	d := &differ{ctx: ctx, tolerance: tolerance, clean: map[uint64]bool{}}
	for i, runner := range []*pass.Runner{a, b} {
		if err := d.start(i, runner); err != nil {
			return result, err
		}
		if d.digests[i], err = runner.Digests(ctx); err != nil {
			return result, err
		}
	}
	la, lb := d.runs[0].Launch, d.runs[1].Launch
	if la.Global != lb.Global || len(la.Args) != len(lb.Args) {
		return result, fmt.Errorf("the two sides are different launches: %s and %s", la.Flags(), lb.Flags())
	}
	for arg := range la.Args {
		d.args = append(d.args, arg)
	}
	if result.First, err = d.search(d.unlike(), diffTraced); err != nil {
		return result, err
	}
	if result.First != nil {
		return result, d.finish(&result)
	}
	if result.First, result.Output, err = d.followOutputs(); err != nil {
		return result, err
	}
	result.Untraced = d.untraced(result.First)
	return result, d.finish(&result)
}

// DiffVersions is Diff for two versions of a kernel. open is given the old one's launch, once the sizes of its
// buffers are settled. It returns the new one's runner and, for each old argument, the index of the new.
func DiffVersions(ctx context.Context, old *pass.Runner, open func(*launch.Launch) (*pass.Runner, []int, error), tolerance compare.Tolerance) (result DiffResult, err error) {
	d := &differ{ctx: ctx, tolerance: tolerance, clean: map[uint64]bool{}}
	if err := d.start(0, old); err != nil {
		return result, err
	}
	edited, args, err := open(old.Launch())
	if err == nil {
		err = d.start(1, edited)
	}
	if err != nil {
		return result, err
	}
	params := map[*ir.Var]*ir.Var{}
	for from, to := range args {
		params[old.Table.Kernel.Params[from]] = edited.Table.Kernel.Params[to]
	}
	d.args = args
	d.versions = &versionDiffer{
		differ: d, match: versions.New(old.Table, edited.Table, params), seed: maphash.MakeSeed(), arms: map[*record.Point]map[*record.Point]bool{},
	}
	if result.First, result.Output, err = d.followOutputs(); err != nil {
		return result, err
	}
	if result.Output == nil {
		if result.First, err = d.search(d.unlike(), diffTraced); err != nil {
			return result, err
		}
	}
	if result.First == nil {
		result.Untraced = d.untraced(nil)
	}
	return result, d.finish(&result)
}

// untraced counts the work-items that may differ but were not compared, before a difference if there is one.
func (d *differ) untraced(first *Difference) (count uint64) {
	for item := range d.unlike() {
		if !d.clean[item] && (first == nil || item < first.Moment.Item.Linear) {
			count++
		}
	}
	return count
}

// finish adds what the user's own text leaves, and the limits that were met.
func (d *differ) finish(result *DiffResult) (err error) {
	result.Stopped, result.Faulty, result.TooLong = d.stopped, d.faulty, d.tooLong
	if !d.faulty {
		result.Real, err = d.compareRealOutputs()
	}
	return err
}

// start runs one side for its outputs.
func (d *differ) start(side int, runner *pass.Runner) error {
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
	return nil
}

// needsProbes reports whether a finding leaves the result of the user's own text undefined.
func needsProbes(f diag.Finding) bool {
	return len(f.Occurrences) > 0 && f.Kind != diag.Miscompile && f.Kind != diag.NaN
}

// compareRealOutputs returns the first element that the two sides leave different when they are built without probes.
func (d *differ) compareRealOutputs() (*Pair, error) {
	for arg := range d.args {
		output, err := d.firstDiffering(arg, func(r *inspect.Run, arg int) ([]byte, error) { return r.Runner.RealOutput(d.ctx, arg) })
		if err != nil {
			return nil, err
		}
		if output != nil {
			return &output.Pair, nil
		}
	}
	return nil, nil
}

// unlike yields the work-items that differ in any bit, or all if there are no digests.
func (d *differ) unlike() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for item := range d.runs[0].Launch.Items() {
			if (d.versions != nil || d.digests[0][item] != d.digests[1][item]) && !yield(item) {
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
func (d *differ) followOutputs() (found *Difference, pair *Pair, err error) {
	var first *outputDifference
	var suspects []uint64
	for arg := range d.args {
		output, err := d.firstDiffering(arg, d.probedOutput)
		if err != nil {
			return nil, nil, err
		}
		if output == nil {
			continue
		}
		first = cmp.Or(first, output)
		for side, r := range d.runs {
			if output.writers[side], err = r.Runner.Writers(d.ctx, output.spans[side]); err != nil {
				return nil, nil, err
			}
			if item, ok := output.writers[side].Next(0); ok {
				suspects = append(suspects, item)
			}
		}
	}
	if first == nil {
		return nil, nil, nil
	}
	slices.Sort(suspects)
	if found, err = d.search(slices.Values(suspects), math.MaxInt); found != nil || err != nil {
		return found, &first.Pair, err
	}
	if d.versions == nil {
		found, err = d.search(d.unlike(), math.MaxInt)
		return found, &first.Pair, err
	}
	// With one writer on each side, the stores themselves say more than any other work-item could.
	if max(first.writers[0].Count(), first.writers[1].Count()) > 1 {
		found, err = d.search(d.unlike(), diffTraced)
	}
	if found == nil && err == nil {
		found, err = d.versions.finalStores(first)
	}
	return found, &first.Pair, err
}

func (d *differ) probedOutput(r *inspect.Run, arg int) ([]byte, error) {
	if data := r.Outputs[arg]; data != nil {
		return data, nil
	}
	return r.Launch.Args[arg].Bytes(), nil
}

// outputDifference is an element that the two sides leave different.
type outputDifference struct {
	Pair
	spans   [2]record.Span
	writers [2]pass.ItemSet
}

// firstDiffering returns the first element that differs in an argument of the first side, if either may write to it.
func (d *differ) firstDiffering(arg int, read func(r *inspect.Run, arg int) ([]byte, error)) (*outputDifference, error) {
	indexes := [2]int{arg, d.args[arg]}
	if d.runs[0].Outputs[indexes[0]] == nil && d.runs[1].Outputs[indexes[1]] == nil {
		return nil, nil
	}
	var args [2]launch.Arg
	var contents [2]compare.Data
	for side, r := range d.runs {
		args[side] = r.Launch.Args[indexes[side]]
		if args[side].Memory == nil {
			return nil, nil
		}
		data, err := read(r, indexes[side])
		if err != nil {
			return nil, err
		}
		contents[side] = compare.Contents(args[side], data)
	}
	if !compare.Comparable(contents[0], contents[1]) {
		return nil, fmt.Errorf("%s holds %s on one side and %s on the other, which cannot be compared", args[0].Param.Name, contents[0].Elem, contents[1].Elem)
	}
	result := compare.Buffers(contents[1], contents[0], d.tolerance)
	if result == nil {
		return nil, nil
	}
	i, output := result.First.Index, &outputDifference{}
	var names [2]string
	var values [2]inspect.Value
	for side, r := range d.runs {
		stride := int64(contents[side].Stride)
		output.spans[side] = record.Span{Object: r.Runner.Table.Buffer(args[side].Param), Offset: int64(i) * stride, Size: stride}
		names[side], values[side] = fmt.Sprintf("%s[%d]", args[side].Param.Name, i), r.Show(inspect.Datum{Value: contents[side].At(i)}, 0)
	}
	output.Pair = Pair{Name: joinNames(names[0], names[1]), A: values[0], B: values[1]}
	return output, nil
}

// compare returns the first difference in one work-item, or nil.
func (d *differ) compare(item uint64) (found *Difference, err error) {
	if d.clean[item] {
		return nil, nil
	}
	d.clean[item] = true
	sides, err := newSides(d.ctx, d.runs, [2]uint64{item, item})
	if err != nil {
		return nil, err
	}
	if d.versions != nil {
		return d.versions.compare(sides)
	}
	a, b := sides[0], sides[1]
	parted, err := lockstep(d.ctx, a, b, func(x, y product) bool {
		found = d.valueDifference(a, b, x, y)
		return found != nil
	})
	if parted {
		found = &Difference{Moment: a.branch(), Other: b.branch(), Control: true, Next: [2]inspect.Moment{a.Moment(item, a.at), b.Moment(item, b.at)}}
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

// valueDifference returns how two products differ, in value or in where they go, or nil.
func (d *differ) valueDifference(a, b *side, x, y product) *Difference {
	agree, far := d.tolerance.Values(y.value, x.value)
	if agree && sameDestination(a, b, x, y) {
		return nil
	}
	found := &Difference{Moment: x.moment, Other: y.moment, Pair: pairOf(a, b, x, y)}
	if far != compare.Unrelated && types.Identical(x.value.Type, y.value.Type) {
		found.ULPs = far
	}
	return found
}

// upstream returns the first difference in the work-item that stored an operand, if the operand already differs.
func (d *differ) upstream(h *inspect.History, x, y operand) (*Difference, error) {
	if agree, _ := d.tolerance.Values(y.value.Value, x.value.Value); agree || x.where.Object == nil || x.where.Object.Space == types.Private {
		return nil, nil
	}
	record, err := h.LastWrite(d.ctx, x.where.Extents()[0], x.at)
	if record == nil || !record.Shared {
		return nil, err
	}
	return d.compare(record.Item)
}

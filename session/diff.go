package session

// Each side sums up every work-item's steps and values in a digest. The work-items whose
// digests differ are traced on both sides, in order, and their steps are walked together.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// diffTraced is how many work-items that differ only within the tolerance Diff traces, before it goes by the outputs.
const diffTraced = 1024

type differ struct {
	ctx     context.Context
	runs    [2]*run
	ulps    uint64
	digests [2][]uint32
	clean   map[uint64]bool // work-items that were compared
}

// Diff finds the first statement and work-item where two runs of a launch differ by more than ulps. It returns nil if none does.
// A value that merely came from another work-item is followed to the statement that made it.
// untraced counts the work-items, before that one, that differ in some bit and were not compared statement by statement.
func Diff(ctx context.Context, a, b *pass.Runner, ulps uint64) (found *Difference, untraced uint64, err error) {
	d := &differ{ctx: ctx, ulps: ulps, clean: map[uint64]bool{}}
	for i, runner := range []*pass.Runner{a, b} {
		if err := d.start(i, runner); err != nil {
			return nil, 0, err
		}
	}
	la, lb := d.runs[0].launch, d.runs[1].launch
	if la.Global != lb.Global || len(la.Args) != len(lb.Args) {
		return nil, 0, fmt.Errorf("the two sides are different launches: %s and %s", la.Flags(), lb.Flags())
	}
	if found, err = d.search(d.unlike(), diffTraced); found != nil || err != nil {
		return found, 0, err
	}
	if found, err = d.followOutputs(); err != nil {
		return nil, 0, err
	}
	for item := range d.unlike() {
		if !d.clean[item] && (found == nil || item < found.Moment.Item.Linear) {
			untraced++
		}
	}
	return found, untraced, nil
}

// start runs one side for its outputs and its digests.
func (d *differ) start(side int, runner *pass.Runner) (err error) {
	// Unlike a plain run, the survey is safe for a wrong kernel, and sizes the assumed buffers.
	if _, err := runner.Survey(d.ctx); err != nil {
		return err
	}
	d.runs[side] = newRun(runner, nil, func(string) {})
	for arg := range runner.Launch().Args {
		if _, err := d.runs[side].output(d.ctx, arg); err != nil {
			return err
		}
	}
	d.digests[side], err = runner.Digests(d.ctx)
	return err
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
		if limit--; limit < 0 {
			break
		}
		if found, err = d.compare(item); found != nil || err != nil {
			break
		}
	}
	return found, err
}

// followOutputs looks for the cause of an output that differs, beginning with the work-items that may have written it.
func (d *differ) followOutputs() (*Difference, error) {
	r := d.runs[0]
	var suspects []uint64
	var differing *Pair
	for arg, a := range r.launch.Args {
		index, pair := d.firstDiffering(arg)
		if pair == nil {
			continue
		}
		differing = pair
		writers, err := r.writersOf(d.ctx, a, index)
		if err != nil {
			return nil, err
		}
		suspects = append(suspects, writers...)
	}
	if differing == nil {
		return nil, nil
	}
	slices.Sort(suspects)
	for _, items := range []iter.Seq[uint64]{slices.Values(suspects), d.unlike()} {
		if found, err := d.search(items, math.MaxInt); found != nil || err != nil {
			return found, err
		}
	}
	return nil, fmt.Errorf("%s ends as %s and as %s, yet no statement differs when work-items are traced; a race or the order of atomics may decide it",
		differing.Name, differing.A.Text, differing.B.Text)
}

// firstDiffering returns the first element of an argument that the two runs leave different.
func (d *differ) firstDiffering(arg int) (index uint64, pair *Pair) {
	r, a, b := d.runs[0], d.runs[0].outputs[arg], d.runs[1].outputs[arg]
	if slices.Equal(a, b) {
		return 0, nil
	}
	buffer := r.describeBuffer(r.runner.Table.Buffer(r.launch.Args[arg].Param))
	for i := range min(len(a), len(b)) / buffer.stride {
		x, y := a[i*buffer.stride:][:buffer.stride], b[i*buffer.stride:][:buffer.stride]
		if slices.Equal(x, y) {
			continue
		}
		va, vb := buffer.decode(value.New(buffer.stored, x)), buffer.decode(value.New(buffer.stored, y))
		if distance(va, vb) > d.ulps {
			return uint64(i), &Pair{Name: fmt.Sprintf("%s[%d]", buffer.Name, i), A: r.show(datum{Value: va}, 0), B: r.show(datum{Value: vb}, 0)}
		}
	}
	return 0, nil
}

// writersOf guesses who stores an element of a buffer: by proportion, and by asking the device
// at each statement of the form "buffer[index] = …" whether the index is that element's.
func (r *run) writersOf(ctx context.Context, arg launch.Arg, index uint64) ([]uint64, error) {
	items := r.launch.Items()
	length := max(arg.Image.Pixels(), 1)
	if arg.Kind != launch.Image {
		length = arg.Size / uint64(arg.Elem().Size())
	}
	writers := []uint64{index % items, min(uint64(float64(index)/float64(length)*float64(items)), items-1)}
	var stops []pass.Stop
	for _, point := range r.runner.Table.Points {
		if statement, ok := point.Node.(*ir.ExprStmt); ok && point.Kind == instrument.StepPoint {
			if at := storedIndex(statement.X, arg.Param); at != nil && !assigns(at) {
				ulong := ir.Typed{T: types.Scalar(types.ULong), At: point.Pos}
				stops = append(stops, pass.Stop{Point: point, Cond: &ir.Binary{
					Typed: ir.Typed{T: types.Scalar(types.Int), At: point.Pos}, Op: "==",
					X: &ir.Convert{Typed: ulong, X: at}, Y: &ir.Const{Typed: ulong, Bits: index},
				}})
			}
		}
	}
	if len(stops) == 0 {
		return writers, nil
	}
	set, err := r.runner.Stops(ctx, stops)
	if err != nil {
		return nil, err
	}
	if first, ok := set.Next(0); ok {
		writers = append(writers, first)
	}
	return writers, nil
}

func storedIndex(e ir.Expr, buffer *ir.Var) ir.Expr {
	switch e := e.(type) {
	case *ir.Assign:
		return storedIndex(e.X, buffer)
	case *ir.Member:
		return storedIndex(e.X, buffer)
	case *ir.Swizzle:
		return storedIndex(e.X, buffer)
	case *ir.Index:
		if load, ok := e.X.(*ir.Load); ok {
			if ref, ok := load.X.(*ir.VarRef); ok && ref.Var == buffer {
				return e.Index
			}
		}
	}
	return nil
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
		far := distance(eventDatum(&x.event, x.event.Type).Value, eventDatum(&y.event, y.event.Type).Value)
		if far > d.ulps || x.event.Offset != y.event.Offset {
			if found = (&Difference{Moment: x.moment, Pair: pairOf(a, b, x, y)}); far != math.MaxUint64 {
				found.ULPs = far
			}
		}
		return found != nil
	})
	if parted {
		found = &Difference{Moment: a.branch(), Control: true, Next: [2]Moment{a.moment(item, a.at), b.moment(item, b.at)}}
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
func (d *differ) upstream(h *history, x, y operand) (*Difference, error) {
	if x.where.object == nil || x.where.object.Space == types.Private || len(x.value.Bytes) != len(y.value.Bytes) ||
		distance(x.value.Value, y.value.Value) <= d.ulps {
		return nil, nil
	}
	record, err := h.LastWrite(d.ctx, x.where.extents()[0], x.at)
	if record == nil || !record.Shared {
		return nil, err
	}
	return d.compare(record.Item)
}

// distance returns the most ULPs between the floats in two values, or the greatest number if anything else differs.
// What is not known on both sides does not differ.
func distance(a, b value.Value) (far uint64) {
	if a.Len() > 0 && a.Type.Kind != types.Union && a.Len() == b.Len() {
		for i := range a.Len() {
			far = max(far, distance(a.At(i), b.At(i)))
		}
		return far
	}
	switch kind := a.Type.Kind; {
	case a.State() != value.Known || b.State() != value.Known || kind >= types.Image || a.Same(b) || isNaN(a) && isNaN(b):
		return 0
	case kind == types.Pointer && b.Type.Kind == kind && a.Pointer().Offset == b.Pointer().Offset:
		return 0 // the sides may number their objects differently
	case !kind.IsFloat() || b.Type.Kind != kind || isNaN(a) || isNaN(b):
		return math.MaxUint64
	}
	sign := value.SignBit(a.Type.Kind)
	x, y := a.Bits()&(sign-1), b.Bits()&(sign-1)
	if a.Bits()&sign != b.Bits()&sign {
		return x + y
	}
	return max(x, y) - min(x, y)
}

package capture

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
)

// A reach is what a kernel's source tells of the memory that it touches.
type reach struct {
	kernel       *ir.Func
	facts        *analysis.Facts // nil if some of its code cannot be analysed
	reinterprets bool
	seesGroups   bool // it may notice how work-items are grouped

	steering
	known map[string][]extent // by the launch's shape
}

func reachOf(kernel *ir.Func) *reach {
	r := &reach{kernel: kernel, seesGroups: true, known: map[string][]extent{}}
	if kernel.Err != nil {
		return r
	}
	facts := analysis.Of(kernel, analysis.Extras{})
	if facts.Calls(builtin.Other) || slices.ContainsFunc(facts.Funcs, func(f *ir.Func) bool { return f.Body == nil }) {
		return r
	}
	asksForGroup := func(e ir.Expr) bool {
		call, ok := e.(*ir.Builtin)
		return ok && call.Class == builtin.WorkItem && !call.Op.Is(builtin.GetGlobalID, builtin.GetGlobalSize)
	}
	reinterprets := func(e ir.Expr) bool {
		call, ok := e.(*ir.Builtin)
		return ok && call.Op == builtin.Reinterpret && call.Type().Lane().Kind.IsFloat() != call.Args[0].Type().Lane().Kind.IsFloat()
	}
	r.facts, r.steering = facts, steeringOf(facts)
	r.reinterprets = slices.ContainsFunc(facts.Funcs, func(f *ir.Func) bool { return ir.Has(f.Body, reinterprets) })
	r.seesGroups = facts.Meets(kernel) || facts.Calls(builtin.SubGroup) ||
		slices.ContainsFunc(facts.Funcs, func(f *ir.Func) bool { return ir.Has(f.Body, asksForGroup) })
	return r
}

// An extent is the bytes of an argument that a launch may read, and may write.
type extent struct{ read, written span.Span }

// extents returns that of each argument, which must not be changed.
func (r *reach) extents(l *launch.Recording) []extent {
	const maxShapes = 1024
	shape := l.ShapeKey(func(arg int) bool { return !r.bounds(l.Args[arg].Param) })
	if r.known[shape] == nil {
		if len(r.known) == maxShapes {
			clear(r.known)
		}
		r.known[shape] = r.bound(l)
	}
	return r.known[shape]
}

// bounds reports whether a parameter's value may have a say in the extents.
func (r *reach) bounds(param *ir.Var) bool { return r.byValue[param] && param.Type.Kind.IsInteger() }

// pattern returns that of a launch.
func (r *reach) pattern(l *launch.Recording) history.Pattern {
	if !r.writesAreFixed {
		return history.Pattern{}
	}
	return history.Pattern{Kernel: r, Shape: l.ShapeKey(func(arg int) bool { return !r.byValue[l.Args[arg].Param] }), Oblivious: r.allIsFixed}
}

func (r *reach) bound(l *launch.Recording) []extent {
	ranges := r.ranges(l)
	all := make([]extent, len(l.Args))
	for i, arg := range l.Args {
		whole := span.Span{End: arg.Size}
		switch access := arg.Param.Type.Access; {
		case arg.Kind == launch.Image && access == types.WriteOnly:
			all[i].written = whole
		case arg.Kind == launch.Image && access != types.ReadWrite:
			all[i].read = whole
		case arg.Kind == launch.Image || arg.Kind == launch.Buffer && r.facts == nil:
			all[i] = extent{whole, whole}
		case arg.Kind == launch.Buffer:
			all[i] = r.bufferExtent(arg, ranges)
		}
	}
	return all
}

func (r *reach) bufferExtent(arg launch.Arg, ranges *analysis.Ranges) extent {
	var read, written []span.Span
	for _, access := range r.facts.Accesses {
		if !r.facts.Has(access.Targets, analysis.Buffer{Param: arg.Param}) {
			continue
		}
		touched := elementsOf(access, arg, ranges)
		if access.Reads {
			read = append(read, touched)
		}
		if access.Writes {
			written = append(written, touched)
		}
	}
	return extent{span.Gather(read).Hull(), span.Gather(written).Hull()}
}

// ranges returns nil if the groups are not known.
func (r *reach) ranges(l *launch.Recording) *analysis.Ranges {
	if r.facts == nil {
		return nil
	}
	shape := analysis.Shape{Local: [3]uint64{1, 1, 1}, Groups: [3]uint64{1, 1, 1}, Offset: l.Offset, Args: map[*ir.Var]int64{}}
	for d, size := range l.Global[:l.Dims] {
		if r.seesGroups && (l.Local[d] == 0 || size%l.Local[d] != 0) {
			return nil
		}
		if r.seesGroups {
			shape.Local[d] = l.Local[d]
		}
		shape.Groups[d] = size / shape.Local[d]
	}
	for _, arg := range l.Args {
		if t := arg.Param.Type; t.Kind.IsInteger() {
			shape.Args[arg.Param] = value.New(t, arg.Value).Int()
		}
	}
	return r.facts.Ranges(shape)
}

// elementsOf bounds an access of the form parameter[index], and takes any other to reach the whole buffer.
func elementsOf(access analysis.Access, arg launch.Arg, ranges *analysis.Ranges) span.Span {
	whole := span.Span{End: arg.Size}
	if access.Lvalue == nil || ranges == nil {
		return whole
	}
	// An index into an array within the element may lead out of it.
	indexesArray := func(e ir.Expr) bool {
		index, ok := e.(*ir.Index)
		return ok && index.X.Type().Kind == types.Array
	}
	element, _ := analysis.Root(access.Lvalue).(*ir.Index)
	if element == nil || ranges.Parameter(element.X) != arg.Param || ir.Has(access.Lvalue, indexesArray) {
		return whole
	}
	size := uint64(element.Type().Size())
	bounds, known := ranges.Of(element.Index)
	if !known || size == 0 || bounds.Min < 0 || bounds.Min > bounds.Max || uint64(bounds.Max) >= arg.Size/size {
		return whole
	}
	return span.Span{Start: uint64(bounds.Min) * size, End: uint64(bounds.Max+1) * size}
}

// needed returns how much of a buffer a replay must have. It leaves a margin, in which a miscompiled kernel's stray stores show.
func (e extent) needed(arg launch.Arg) uint64 {
	const least = 16 << 10
	size := uint64(least)
	for size < 2*max(e.read.End, e.written.End) {
		size *= 2
	}
	return min(size, arg.Size)
}

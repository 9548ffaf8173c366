package analysis

import (
	"maps"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Shape is one launch, as far as indices depend on it.
type Shape struct {
	Local, Groups, Offset [3]uint64
	Remainder             [3]uint64          // the size of a dimension's last group if that is smaller, or else 0
	Args                  map[*ir.Var]int64  // the kernel's integer arguments
	Bytes                 map[*ir.Var][]byte // its vectors and structs
	Sizes                 map[*ir.Var]int64  // of the memory that its pointers are given, or less
	FirstOnly             bool               // only the first work-item counts, in a launch of any size
}

// Ranges bounds integer expressions in one launch.
type Ranges struct {
	facts      *Facts
	shape      Shape
	writes     map[*ir.Var]int
	counters   map[*ir.VarRef]*ir.Loop // uses of a loop's counter inside its body
	jumpy      map[*ir.Func]bool       // a jump may pass an initialiser
	known      map[*ir.Var]*Range
	starts     map[*ir.Var][]ir.Expr // initialisers, and arguments
	rooms      map[*ir.Var]int64
	guards     map[ir.Expr][]guard
	reassigned map[*ir.Var]bool        // given a value that need not come from its old one
	steps      map[*ir.Assign]*ir.Loop // what each iteration assigns
	computed   map[ir.Expr]bounded     // once all guards are known
	proven     map[ir.Expr]Range       // by other means
}

type bounded struct {
	Range
	known bool
}

// Ranges prepares to bound expressions.
func (f *Facts) Ranges(shape Shape) *Ranges {
	r := &Ranges{
		facts: f, shape: shape, writes: map[*ir.Var]int{}, counters: map[*ir.VarRef]*ir.Loop{},
		jumpy: map[*ir.Func]bool{}, known: map[*ir.Var]*Range{},
		starts: map[*ir.Var][]ir.Expr{}, rooms: map[*ir.Var]int64{}, guards: map[ir.Expr][]guard{},
		steps: map[*ir.Assign]*ir.Loop{}, reassigned: map[*ir.Var]bool{},
	}
	maps.Copy(r.rooms, shape.Sizes)
	for _, w := range f.writes {
		if v := named(w.to); v != nil && w.to == v {
			r.starts[v] = append(r.starts[v], w.from)
		} else if v != nil {
			r.writes[v]++
			assign, _ := w.from.(*ir.Assign)
			r.reassigned[v] = r.reassigned[v] || assign == nil || assign.Op == ""
		}
	}
	for _, fn := range f.Funcs {
		if fn.Body != nil {
			r.findCounters(fn.Body, fn, map[*ir.Var]*ir.Loop{})
		}
	}
	// Callers come first, since their guards narrow the arguments.
	for _, fn := range slices.Backward(f.Funcs) {
		if fn.Body != nil && !r.jumpy[fn] {
			r.findGuards(fn.Body, nil)
		}
	}
	r.computed = map[ir.Expr]bounded{}
	return r
}

// Narrow adds bounds that were proved by other means.
func (r *Ranges) Narrow(proven map[ir.Expr]Range) {
	r.proven = proven
	clear(r.computed)
	clear(r.known)
}

func (r *Ranges) extents() (extents [axes]int64) {
	for d := range 3 {
		extents[d], extents[localAxes+d] = int64(r.shape.Local[d]), int64(r.shape.Groups[d])
	}
	return extents
}

func loadedVar(e ir.Expr) *ir.Var {
	if load, ok := e.(*ir.Load); ok {
		if ref, ok := load.X.(*ir.VarRef); ok {
			return ref.Var
		}
	}
	return nil
}

// Parameter returns the kernel's pointer parameter that e reads, if it never changes.
func (r *Ranges) Parameter(e ir.Expr) *ir.Var {
	if v := loadedVar(e); v != nil && v.Param && v.Func == r.facts.Kernel && r.fixed(v) {
		return v
	}
	return nil
}

func (r *Ranges) fixed(v *ir.Var) bool { return r.writes[v] == 0 && r.facts.InRegister(v) }

// Of bounds an integer expression.
func (r *Ranges) Of(e ir.Expr) (Range, bool) {
	if !e.Type().Kind.IsInteger() {
		return Range{}, false
	}
	if earlier, ok := r.computed[e]; ok {
		return earlier.Range, earlier.known
	}
	found, ok := r.compute(e)
	found = r.narrowed(found, r.guards[e])
	if !ok || !found.fits(e.Type()) {
		found, ok = typeRange(e.Type())
	}
	if proven, has := r.proven[e]; has && !ok {
		found, ok = proven, true
	} else if has && max(found.Min, proven.Min) <= min(found.Max, proven.Max) {
		found.Min, found.Max = max(found.Min, proven.Min), min(found.Max, proven.Max)
	}
	// Each operator of a long chain asks about all before it.
	if _, chains := e.(*ir.Binary); chains && r.computed != nil {
		r.computed[e] = bounded{found, ok}
	}
	return found, ok
}

func (r *Ranges) compute(e ir.Expr) (Range, bool) {
	switch e := e.(type) {
	case *ir.Const:
		return exactly(int64(e.Bits)), !e.Builtin
	case *ir.Convert:
		return r.Of(e.X)
	case *ir.Load:
		if ref, ok := e.X.(*ir.VarRef); ok {
			return r.variable(ref)
		}
		if pick, ok := e.X.(*ir.Swizzle); ok {
			return r.lane(&ir.Load{Typed: ir.Typed{T: pick.X.Type()}, X: pick.X}, pick.Lanes[0])
		}
	case *ir.Unary:
		x, ok := r.Of(e.X)
		return x.times(exactly(-1)), ok && e.Op == "-"
	case *ir.Cond:
		return r.anyOf([]ir.Expr{e.Then, e.Else})
	case *ir.Binary:
		if e.Op.Compares() || e.Op == "&&" || e.Op == "||" {
			return Range{Max: 1}, true
		}
		x, ok1 := r.Of(e.X)
		y, ok2 := r.Of(e.Y)
		if e.Op == "&" && ok2 && y.Min >= 0 {
			return Range{Max: y.Max}, true
		}
		if ok1 && ok2 {
			return x.Combine(e.Op, y)
		}
	case *ir.Builtin:
		return r.builtin(e)
	}
	return Range{}, false
}

func (r *Ranges) variable(ref *ir.VarRef) (Range, bool) {
	v := ref.Var
	found, seen := r.known[v]
	loop := r.counters[ref]
	if loop == nil && !r.fixed(v) {
		return Range{}, false
	}
	if !seen {
		r.known[v] = nil // in case it names itself
		var bound Range
		ok := false
		if n, given := r.shape.Args[v]; given {
			bound, ok = exactly(n), true
		} else if loop != nil {
			bound, _, ok = r.counted(loop)
		} else if v.Param || !r.jumpy[v.Func] {
			bound, ok = r.anyOf(r.starts[v])
		}
		if ok {
			found, r.known[v] = &bound, &bound
		}
	}
	if found == nil {
		return Range{}, false
	}
	return *found, true
}

// lane bounds one lane of a vector that is written out, or that a variable always holds.
func (r *Ranges) lane(vector ir.Expr, lane int) (Range, bool) {
	if vector.Type().Kind != types.Vector {
		return r.Of(vector)
	}
	if v := loadedVar(vector); v != nil && r.fixed(v) && len(r.starts[v]) == 1 && (v.Param || !r.jumpy[v.Func]) {
		if _, open := r.known[v]; open {
			return Range{}, false // it names itself
		}
		r.known[v] = nil
		defer delete(r.known, v)
		return r.lane(r.starts[v][0], lane)
	}
	if literal, ok := vector.(*ir.VectorLit); ok && len(literal.Parts) == vector.Type().Len && lane < len(literal.Parts) {
		return r.Of(literal.Parts[lane])
	}
	return Range{}, false
}

// anyOf bounds a value that may be any of several.
func (r *Ranges) anyOf(exprs []ir.Expr) (all Range, ok bool) {
	for i, e := range exprs {
		found, known := r.Of(e)
		switch {
		case !known:
			return all, false
		case i == 0:
			all = found
		case found.alike(all):
			all.Min, all.Max = min(all.Min, found.Min), max(all.Max, found.Max)
		default:
			all = Range{Min: min(all.Min, found.Min), Max: max(all.Max, found.Max)}
		}
	}
	return all, len(exprs) > 0
}

func (r *Ranges) builtin(call *ir.Builtin) (Range, bool) {
	args := make([]Range, len(call.Args))
	for i, arg := range call.Args {
		found, ok := r.Of(arg)
		if !ok {
			return Range{}, false
		}
		args[i] = found
	}
	switch call.Op {
	case builtin.Min:
		return Range{Min: min(args[0].Min, args[1].Min), Max: min(args[0].Max, args[1].Max)}, true
	case builtin.Max:
		return Range{Min: max(args[0].Min, args[1].Min), Max: max(args[0].Max, args[1].Max)}, true
	case builtin.Mul24, builtin.Mad24:
		return product24(call, args)
	case builtin.Clamp:
		return Range{Min: args[1].Min, Max: args[2].Max}, args[1].Max <= args[2].Min
	}
	if len(args) != 1 || args[0].Min != args[0].Max || args[0].Min > 2 || args[0].Min < 0 {
		return Range{}, false
	}
	d := args[0].Min
	if r.shape.FirstOnly {
		return r.inFirstItem(call.Op, d)
	}
	size, groups := exactly(int64(r.shape.Local[d])), exactly(int64(r.shape.Groups[d]))
	local, group := Range{Max: size.Max - 1, affine: true}, Range{Max: groups.Max - 1, affine: true}
	local.weights[d], group.weights[localAxes+d] = 1, 1
	ownSize, globalSize := size, size.times(groups)
	if last := int64(r.shape.Remainder[d]); last != 0 {
		ownSize, globalSize = Range{Min: last, Max: size.Max}, globalSize.plus(exactly(last-size.Max))
	}
	found, ok := map[builtin.Op]Range{
		builtin.GetLocalID: local, builtin.GetGroupID: group, builtin.GetLocalSize: ownSize, builtin.GetNumGroups: groups,
		builtin.GetGlobalSize: globalSize,
		builtin.GetGlobalID:   group.times(size).plus(local).plus(exactly(int64(min(r.shape.Offset[d], 2*rangeLimit)))),
	}[call.Op]
	return found, ok
}

func (r *Ranges) inFirstItem(query builtin.Op, d int64) (Range, bool) {
	switch query {
	case builtin.GetLocalID, builtin.GetGroupID:
		return exactly(0), true
	case builtin.GetGlobalID:
		return exactly(int64(r.shape.Offset[d])), true
	case builtin.GetLocalSize, builtin.GetNumGroups, builtin.GetGlobalSize:
		return Range{Min: 1, Max: math.MaxInt32}, true
	}
	return Range{}, false
}

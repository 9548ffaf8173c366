package usage

import (
	"cmp"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// maxRevisits bounds how often functions are entered again for other arguments.
const maxRevisits = 256

// origin is what is known about where a value comes from.
type origin struct {
	param         *Param // the parameter that it is, points into or was loaded from
	inside        bool   // it lies within one element of param
	global, local Dims   // the ids that went into it
	scale         uint64 // it is an id times this, plus anything if shifted; 0 if it is not
	shifted       bool
	constant      bool
	value         uint64 // if constant
}

type walker struct {
	*Kernel
	vars     map[*ir.Var]origin
	results  map[*ir.Func]origin // of the functions entered so far
	current  *ir.Func
	inTest   bool // of a loop
	revisits int
}

func (w *walker) enter(f *ir.Func) {
	if _, again := w.results[f]; !again {
		for _, v := range f.Locals {
			if v.Type.Space == types.Local {
				w.LocalMemory, w.Groups = w.LocalMemory+uint64(v.Type.Size()), true
			}
		}
	}
	w.results[f] = origin{}
	if f.Body == nil {
		w.readText(f.Text)
		return
	}
	caller, inTest := w.current, w.inTest
	w.current, w.inTest = f, false
	w.visit(f.Body)
	w.current, w.inTest = caller, inTest
}

// readText takes what it can from a function that has no tree.
func (w *walker) readText(text string) {
	w.Dims, w.Global, w.Groups = max(w.Dims, 1), true, true
	text = strings.ReplaceAll(text, " ", "")
	for d, call := range []string{"_id(0)", "_id(1)", "_id(2)"} {
		if strings.Contains(text, call) {
			w.Dims = max(w.Dims, d+1)
		}
	}
}

func (w *walker) visit(n ir.Node) {
	switch n := n.(type) {
	case ir.Expr:
		w.expr(n)
	case *ir.Decl:
		for _, v := range n.Vars {
			if v.Init != nil {
				w.vars[v] = w.expr(v.Init)
			}
		}
	case *ir.Return:
		if n.X != nil {
			w.results[w.current] = w.expr(n.X)
		}
	case *ir.Loop:
		ir.Children(n, func(child ir.Node) {
			w.inTest = child == ir.Node(n.Cond)
			w.visit(child)
		})
		w.inTest = false
	default:
		ir.Children(n, w.visit)
	}
}

func (w *walker) expr(e ir.Expr) origin {
	switch e := e.(type) {
	case *ir.Const:
		return origin{constant: e.T.Kind.IsInteger(), value: e.Bits}
	case *ir.VarRef:
		o := w.vars[e.Var]
		o.constant = o.constant && e.Var.Type.Const
		return o
	case *ir.Load:
		o := w.expr(e.X)
		if o.param != nil && e.X.Type().Space != types.Private {
			o.param.Read = true
		}
		return o
	case *ir.Convert:
		o := w.expr(e.X)
		if from := e.X.Type(); o.param != nil && e.T.Kind == types.Pointer && from.Kind == types.Pointer && from.Elem.Size() == 1 {
			w.BytesViewedAs = max(w.BytesViewedAs, uint64(e.T.Elem.Size()))
		}
		return o
	case *ir.Addr:
		return w.expr(e.X)
	case *ir.Swizzle:
		return w.expr(e.X)
	case *ir.Member:
		o := w.expr(e.X)
		o.inside = true
		return o
	case *ir.Deref:
		return w.index(e.X, w.expr(e.X), origin{constant: true})
	case *ir.Index:
		return w.index(e.X, w.expr(e.X), w.expr(e.Index))
	case *ir.Binary:
		return w.binary(e)
	case *ir.Assign:
		return w.assign(e)
	case *ir.Call:
		return w.call(e)
	case *ir.Builtin:
		return w.builtin(e)
	}
	ir.Children(e, w.visit)
	return origin{}
}

func (w *walker) index(x ir.Expr, base, at origin) origin {
	if t := x.Type(); t.Kind == types.Array {
		if at.param != nil && t.Len > 0 {
			at.param.Selects = min(cmp.Or(at.param.Selects, uint64(t.Len)), uint64(t.Len))
		}
		if t.Space == types.Local && at.local != 0 && at.global == 0 && t.Len > 0 {
			w.Tiles = append(w.Tiles, Tile{at.local, max(uint64(t.Len)/max(at.scale, 1), 1), at.shifted && at.scale <= 1})
		}
	} else if base.param != nil && !base.inside {
		base.param.indexBy(at, 1)
	}
	return origin{param: base.param, inside: base.inside}
}

// indexBy notes an access to width elements at once.
func (p *Param) indexBy(at origin, width uint64) {
	const longest = 1 << 16
	switch {
	case at.constant && at.value < longest:
		p.Fixed = max(p.Fixed, (at.value+1)*width)
	case at.scale != 0 && at.scale < longest && (!at.shifted || at.scale > 1):
		p.PerItem = max(p.PerItem, at.scale*width)
	default:
		p.Irregular = true
	}
}

func (w *walker) binary(e *ir.Binary) origin {
	x, y := w.expr(e.X), w.expr(e.Y)
	if e.T.Kind == types.Pointer {
		return w.index(e.X, x, y)
	}
	mixed := origin{param: cmp.Or(x.param, y.param), global: x.global | y.global, local: x.local | y.local, shifted: x.shifted || y.shifted}
	for _, pair := range [][2]origin{{x, y}, {y, x}} {
		own, other := pair[0], pair[1]
		switch e.Op {
		case "<", "<=", ">", ">=":
			if own.param != nil && own.global == 0 {
				own.param.Bounds = cmp.Or(own.param.Bounds, other.global)
				own.param.Counts = own.param.Counts || w.inTest
			}
		case "*":
			if own.param != nil && own.global == 0 && e.T.Lane().Kind.IsInteger() {
				own.param.Stride = own.param.Stride || other.global > 1
				own.param.Spreads = own.param.Spreads || other.global == 1
			}
			if own.constant && other.scale != 0 {
				mixed.scale = other.scale * own.value
			}
		case "+", "-":
			mixed.scale, mixed.shifted = max(mixed.scale, own.scale), true
		}
	}
	if (e.Op == "/" || e.Op == "%") && y.param != nil {
		y.param.Divisor = true
	}
	return mixed
}

func (w *walker) assign(e *ir.Assign) origin {
	value := w.expr(e.Y)
	if v, ok := e.X.(*ir.VarRef); ok {
		if e.Op == "" {
			w.vars[v.Var] = value
		} else if old := w.vars[v.Var]; v.T.Kind == types.Pointer && old.param != nil {
			old.param.Irregular = true
		}
	} else if p := w.expr(e.X).param; p != nil && e.X.Type().Space != types.Private {
		p.Written, p.Read = true, p.Read || e.Op != ""
	}
	return value
}

func (w *walker) call(e *ir.Call) origin {
	fresh := false
	for i, arg := range e.Args {
		o := w.expr(arg)
		if i < len(e.Func.Params) {
			param := e.Func.Params[i]
			fresh = fresh || o.param != nil && o.param != w.vars[param].param
			w.vars[param] = o
		}
	}
	if _, seen := w.results[e.Func]; !seen {
		w.enter(e.Func)
	} else if fresh && w.revisits < maxRevisits {
		w.revisits++
		w.enter(e.Func)
	}
	return w.results[e.Func]
}

func (w *walker) builtin(e *ir.Builtin) origin {
	args := make([]origin, len(e.Args))
	var mixed origin
	for i, arg := range e.Args {
		args[i] = w.expr(arg)
		if p := args[i].param; p != nil && (arg.Type().Kind == types.Pointer || arg.Type().Kind == types.Image) {
			p.passedTo(e, args, i)
		}
		mixed.global, mixed.local = mixed.global|args[i].global, mixed.local|args[i].local
	}
	if concernsGroups(e) {
		w.Groups = true
	}
	if o, ok := w.workItem(e.Op, args); ok {
		return o
	}
	if e.Op == builtin.Convert {
		return args[0]
	}
	if e.Op.Is(builtin.Mad24, builtin.Mul24) && args[1].param != nil && args[0].global > 1 {
		args[1].param.Stride = true
	}
	return mixed
}

func concernsGroups(e *ir.Builtin) bool {
	return e.Class.Meets() || e.Class == builtin.SubGroup || e.Class == builtin.SubGroupBarrier ||
		e.Op.Is(builtin.GetGroupID, builtin.GetNumGroups, builtin.GetLocalID, builtin.GetLocalLinearID, builtin.GetLocalSize, builtin.GetEnqueuedLocalSize)
}

// workItem handles the functions that tell a work-item where it is.
func (w *walker) workItem(op builtin.Op, args []origin) (origin, bool) {
	dim := 0
	if len(args) == 1 && args[0].constant && args[0].value < 3 {
		dim = int(args[0].value)
	}
	var o origin
	switch op {
	case builtin.GetGlobalID, builtin.GetGlobalLinearID:
		o, w.Global = origin{global: 1 << dim, scale: 1}, true
	case builtin.GetGroupID:
		o, w.Global = origin{global: 1 << dim}, true
	case builtin.GetLocalID, builtin.GetLocalLinearID, builtin.GetSubGroupID, builtin.GetSubGroupLocalID:
		o = origin{local: 1 << dim, scale: 1}
	case builtin.GetGlobalSize:
		w.AsksGlobalSize = true
		return o, false
	case builtin.GetWorkDim:
		w.AsksWorkDim = true
		return o, true
	default:
		return o, false
	}
	w.Dims, w.LocalIDs = max(w.Dims, dim+1), w.LocalIDs|o.local
	return o, true
}

func texelKind(pixel *types.Type) types.Kind {
	if kind := pixel.Lane().Kind; kind.IsInteger() {
		return kind
	}
	return types.Float
}

// passedTo notes that p, a pointer or image, is argument i of a built-in function.
func (p *Param) passedTo(e *ir.Builtin, args []origin, i int) {
	switch {
	case e.Query && e.Args[i].Type().Kind == types.Image:
	case e.Class == builtin.ImageRead:
		p.Read, p.Texels = true, texelKind(e.Result)
	case e.Class == builtin.ImageWrite:
		p.Written, p.Texels = true, texelKind(e.Params[len(e.Params)-1])
	case e.Class == builtin.Atomic:
		p.Written, p.Atomic, p.Fixed = true, true, max(p.Fixed, 1)
	case e.Class == builtin.VectorLoad && i == 1:
		p.Read = true
		p.indexBy(args[0], uint64(e.T.Lanes()))
	case e.Class == builtin.VectorStore && i == 2:
		p.Written = true
		p.indexBy(args[1], uint64(e.Args[0].Type().Lanes()))
	default:
		p.Read, p.Irregular = true, true
	}
}

package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var nan = Check{
	Name: "nan", Kinds: []diag.Kind{diag.NaN},
	Doc:    "An operation that makes a NaN from numbers, if that NaN reaches global memory.",
	Attach: attachNaN,
}

// SuspectNaN says that a NaN was stored.
const SuspectNaN record.Suspects = 1 << 2

// maxHalfOrigin is the most that the payload of a half's NaN has room for.
const maxHalfOrigin = 510

type nanCheck struct {
	*lower.Kernel
	tags   bool     // each NaN's payload says what made it
	makers []string // the numbers of their sites
}

func attachNaN(k *lower.Kernel) {
	if !k.Surveys || !k.Selects(diag.NaN) {
		return
	}
	n, state := &nanCheck{Kernel: k, tags: k.Detail&SuspectNaN != 0}, ""
	k.On.Store.Do(n.store)
	k.On.AtomicDone.Do(n.atomic)
	k.On.Narrow.Do(n.narrow)
	k.On.PixelGuard.Do(func(p *lower.Pixel) {
		if p.Kind == record.Writes {
			n.watch(p.Value.Code, p.Color, p.Node)
		}
	})
	if n.tags {
		state = "struct { ulong origin, left, right; } nans[8];" // the operands of recent ones
		k.On.Operate.Do(n.bindOperands)
		k.On.Operated.Do(n.tag)
		k.On.Fetch.Do(func(a lower.Access) { n.disown(a.Value.Code, a.Type.Unqualified(), a.Space) })
		k.On.Widen.Do(n.widen)
		k.On.Finish.Do(func() { k.Runtime.Define("NAN_SITES", strings.Join(append(n.makers, "CLDBG_SILENT"), ", ")) })
	}
	k.Runtime.Define("SUSPECT_NAN", SuspectNaN)
	k.Runtime.Define("NAN_ORIGINS", n.tags)
	k.Runtime.Include(source("nan"), state)
}

// originOf returns the origin of a scalar of t's kind.
func originOf(code string, t *types.Type) string {
	if types.IsHalf(t) {
		code = emit.Call("__builtin_astype", code, "ushort")
	}
	return fmt.Sprintf("cldbg_origin_%s(%s)", t.Lane().Kind, code)
}

// retag gives a variable of t's kind another origin.
func (n *nanCheck) retag(name string, t *types.Type, origin string) {
	if types.IsHalf(t) {
		n.C.Line("%s = %s;", name, n.C.Reinterpret(fmt.Sprintf("cldbg_tag_half(__builtin_astype(%s, ushort), %s)", name, origin), t.Lane()))
	} else {
		n.C.Line("%[1]s = cldbg_tag_%[2]s(%[1]s, %[3]s);", name, t.Lane().Kind, origin)
	}
}

// disown clears the payload of halves that come from outside, where it is too short not to look like an origin by chance.
func (n *nanCheck) disown(name string, t *types.Type, space types.Space) {
	if space != types.Global && space != types.Constant {
		return
	}
	n.C.EachScalar(name, t, types.IsHalf, func(part emit.Leaf, inUnion bool) {
		for _, lane := range emit.Lanes(part.Code, part.Type) {
			if !inUnion {
				n.retag(lane, part.Type, "min("+originOf(lane, part.Type)+", 1u)")
			}
		}
	})
}

// narrow gives the halves that vstore_half keeps in private or local memory the origins of its operand.
func (n *nanCheck) narrow(h *lower.Halves) {
	n.Memory.InSpace(h.Place, types.Global, func() { n.watch(h.Value.Code, h.ValueType, h.Node) })
	if !n.tags || h.Bits == "" || h.Space == types.Global {
		return
	}
	sources := emit.Lanes(h.Value.Code, h.ValueType)
	for i, lane := range emit.Lanes(h.Bits, h.Type) {
		n.C.Line("%[1]s = cldbg_tag_half(%[1]s, %[2]s);", lane, originOf(sources[i], h.ValueType))
	}
}

// widen gives them back to the result of vload_half.
func (n *nanCheck) widen(h *lower.Halves) {
	h.Value = n.Values.Bind(h.Value, h.ValueType)
	if h.Bits == "" {
		n.disown(h.Value.Code, h.ValueType, h.Space)
	} else if h.Space != types.Constant {
		sources := emit.Lanes(h.Bits, h.Type)
		for i, lane := range emit.Lanes(h.Value.Code, h.ValueType) {
			n.retag(lane, h.ValueType, fmt.Sprintf("cldbg_space(%s) == CLDBG_GLOBAL ? 0 : cldbg_origin_half(%s)", h.Object, sources[i]))
		}
	}
}

// inputs returns the operands that are floats, if an operation can make a NaN or lose its payload.
func (n *nanCheck) inputs(o *lower.Operation) (floats []int) {
	_, converts := o.Node.(*ir.Convert)
	call, isCall := o.Node.(*ir.Builtin)
	copies := converts && o.Type.Lane().Kind == o.Exprs[0].Type().Lane().Kind || isCall && call.Op == builtin.Reinterpret
	for i, e := range o.Exprs {
		if types.IsFloat(e.Type()) && types.IsFloat(o.Type) && !copies && !n.C.Static {
			floats = append(floats, i)
		}
	}
	return floats
}

func (n *nanCheck) bindOperands(o *lower.Operation) {
	for _, i := range n.inputs(o) {
		o.Operands[i] = n.Values.Bind(o.Operands[i], o.Exprs[i].Type())
	}
}

// tag gives each NaN in a result the origin of the operands, or if they are numbers, the operation's own site.
func (n *nanCheck) tag(o *lower.Operation) {
	t, inputs := o.Type, n.inputs(o)
	if inputs == nil {
		return
	}
	s := n.Faults.Site(nil, record.Site{Kind: diag.NaN, Node: o.Node, Operands: 2, Describe: func(f record.Failure) record.Description { return n.describe(o, inputs, f) }})
	if s.ID == record.Silent {
		return
	}
	maker := len(n.makers)
	s.Pos, n.makers = o.Node.Pos(), append(n.makers, fmt.Sprint(s.ID))
	if maker+2 == maxHalfOrigin+1 && (n.Table.ComputesHalf() || n.Facts.KeepsHalves()) {
		n.Skip(n.Table.Kernel.Pos, "NaNs of type half: the kernel has too many operations to tell which made them")
	}
	o.Result = n.Values.Snapshot(o.Result, t)
	for lane, code := range emit.Lanes(o.Result.Code, t) {
		own, origin, shown := originOf(code, t), "0u", []string{"0", "0"}
		for i, input := range inputs {
			from := o.Exprs[input].Type()
			if types.IsHalf(t) && !types.IsHalf(from) {
				own = "min(" + own + ", 1u)" // what is left of a wider payload means nothing
			}
			sources := emit.Lanes(o.Operands[input].Code, from)
			if len(sources) == t.Lanes() && !mixesLanes(o.Node) {
				sources = sources[lane : lane+1]
			}
			for _, source := range sources {
				origin = emit.Call("max", origin, originOf(source, from))
			}
			if i < len(shown) {
				shown[i] = emit.Bits(sources[0], from.Lane())
			}
		}
		n.retag(code, t, fmt.Sprintf("cldbg_inherit(c, %s, %s, %d, %t, %s, %s)", own, origin, maker, !n.Faults.Unspoilable(o.Node, o.Node), shown[0], shown[1]))
	}
}

func mixesLanes(e ir.Expr) bool {
	call, ok := e.(*ir.Builtin)
	return ok && call.Op.MixesLanes()
}

func (n *nanCheck) describe(o *lower.Operation, inputs []int, f record.Failure) record.Description {
	message := ir.Text(o.Node) + " makes a NaN"
	var shown []string
	for i, input := range inputs {
		if t := o.Exprs[input].Type(); f.B != 0 && len(inputs) <= 2 && !mixesLanes(o.Node) && t.Lanes() <= o.Type.Lanes() {
			shown = append(shown, findings.Value(n.Legend, t.Lane(), f.Operands[i:]))
		}
	}
	if len(shown) == len(inputs) {
		message += " from " + strings.Join(shown, " and ")
	}
	return record.Description{Message: message, Related: n.NotesAt(f.A, "it is stored to global memory here")}
}

// store looks for NaNs in a value that is stored to global memory.
func (n *nanCheck) store(a lower.Access) {
	if assign, ok := a.Node.(*ir.Assign); ok && assign.Op == "" && ir.IsConstant(assign.Y) {
		return
	}
	if a.Type.Contains(types.IsFloat) {
		n.Memory.InSpace(a.Place, types.Global, func() { n.watch(a.Value.Code, a.Type, a.Node) })
	} else if float := n.punnedAs(a.Place); float != nil {
		n.Memory.InSpace(a.Place, types.Global, func() { n.watchBits(a.Value.Code, a.Type, float, a.Node) })
	}
}

// atomic looks at the operand that an atomic has stored, or added.
func (n *nanCheck) atomic(a lower.Atomic) {
	operand, stored := 1, "true"
	switch op, found := a.Call.Op, a.Value.Code; {
	case op == builtin.AtomicCmpxchg:
		operand, stored = 2, found+" == "+a.Args[1].Code
	case op == builtin.AtomicCompareExchange:
		operand, stored = 2, found
	case op == builtin.AtomicMax:
		stored = found + " < " + a.Args[1].Code
	case op == builtin.AtomicMin:
		stored = found + " > " + a.Args[1].Code
	case !op.HasOperand() || !op.Overwrites() && !types.IsFloat(a.Type):
		return
	}
	float := a.Type
	if !types.IsFloat(float) {
		float = cmp.Or(n.punnedAs(a.Place), floatBehind(a.Call.Args[operand]))
	}
	if float != nil && !ir.IsConstant(a.Call.Args[operand]) {
		n.Memory.InSpace(a.Place, types.Global, func() { n.C.If(stored, func() { n.watchBits(a.Args[operand].Code, a.Type, float, a.Node) }) })
	}
}

// punnedAs returns the type of the floats that a place of integers may overlay, or nil.
func (n *nanCheck) punnedAs(p lower.Place) *types.Type {
	for _, o := range n.Table.ObjectsIn(p.Targets) {
		if o.Space != types.Global || p.Type.Contains(types.IsPointer) {
			continue
		}
		// A struct's own integers overlay nothing, unless in a union.
		own := p.Member != "" && hasLane(o.Type, p.Type.Lane().Kind) && !hasLane(o.Type, types.Union)
		if float := floatIn(o.Type, p.Size()); float != nil && !own {
			return float
		}
	}
	return nil
}

func hasLane(t *types.Type, kind types.Kind) bool {
	return t.Contains(func(part *types.Type) bool { return part.Lane().Kind == kind })
}

// floatBehind returns the type of the float whose bits an integer is, through as_uint or a union, or nil.
func floatBehind(e ir.Expr) *types.Type {
	switch e := e.(type) {
	case *ir.Convert:
		if e.X.Type().Kind.IsInteger() {
			return floatBehind(e.X)
		}
	case *ir.Builtin:
		if e.Op == builtin.Reinterpret {
			return floatIn(e.Args[0].Type(), e.Type().Size())
		}
	case *ir.Load:
		if member, ok := e.X.(*ir.Member); ok && member.X.Type().Kind == types.Union {
			return floatIn(member.X.Type(), e.Type().Size())
		}
	}
	return nil
}

// floatIn returns double or float, if t has one and a size is a multiple of it. A half's payload is too short to tell from data.
func floatIn(t *types.Type, size int) *types.Type {
	for _, kind := range []types.Kind{types.Double, types.Float} {
		if size%kind.Size() == 0 && hasLane(t, kind) {
			return types.Scalar(kind)
		}
	}
	return nil
}

// watchBits takes a value for floats. Integers that only look like a NaN lack an origin, and so are never reported.
func (n *nanCheck) watchBits(code string, t, float *types.Type, node ir.Node) {
	floats := types.ArrayOf(float, t.Lanes()*t.Lane().Size()/float.Size())
	name := n.C.Temp(floats)
	n.C.Line("cldbg_copy((__private uchar *)%s, %s, %d);", name, n.C.Bytes(code, t), floats.Size())
	n.watch(name, floats, node)
}

func (n *nanCheck) watch(code string, t *types.Type, node ir.Node) {
	spot := n.Spot(ir.PosOf(node, n.C.Pos))
	n.C.EachScalar(code, t, types.IsFloat, func(part emit.Leaf, inUnion bool) {
		if inUnion && types.IsHalf(part.Type) {
			return // other data would too often look like an origin
		}
		for _, lane := range emit.Lanes(part.Code, part.Type) {
			n.C.Line("cldbg_store_nan(c, %s, %d);", originOf(lane, part.Type), spot)
		}
	})
}

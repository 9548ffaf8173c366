package check

// What the checks of arithmetic share. A bad result is no finding until it is used.
//
// A quick survey only suspects. One more build then gives each bad result a mask, as an unset value has, and reports
// where it was made once the mask reaches a use. That build follows nothing else, so the two kinds of mask never mix.
// A trace records each bad result as it is made, for the debugger to stop at.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// SuspectResult says that some operation had a bad result, which may or may not have been used.
const SuspectResult record.Suspects = 1 << 12

// Followed lists the kinds whose bad results are followed to their uses.
var Followed = []diag.Kind{diag.Overflow, diag.Conversion, diag.Shift, diag.InvalidArgument}

// The flags of a bad result's origin, as undefined.cl describes them.
const (
	unintended = 0x40
	widened    = 0x80
)

const maxShown = 3 // operands

// followResults is attached before every check, since it switches some of them off.
func followResults(k *lower.Kernel) {
	k.Runtime.Define("SUSPECT_RESULT", SuspectResult)
	if k.Detail&SuspectResult == 0 || k.Reporting != lower.Describes {
		return
	}
	if !k.Surveys {
		k.Runtime.Include(source("undefined"), "")
		return
	}
	costly := []diag.Kind{diag.DataRace, diag.AsyncCopy, diag.Uninitialized, diag.NaN}
	k.Checks = slices.DeleteFunc(diag.CheckKinds(), func(kind diag.Kind) bool { return !k.Selects(kind) || slices.Contains(costly, kind) })
	k.Runtime.Limit("RESULTS", "undefined arithmetic: a work-item has bad results at too many places")
	k.Runtime.DefineAll(map[string]any{"UNINTENDED": unintended, "WIDENED": widened, "MAX_RESULTS": 30})
	k.Runtime.Include(source("undefined"), "uint result_count; struct { uint mild, grave, lane; ulong x, y, z; } results[CLDBG_MAX_RESULTS];")
	k.Marks.Demand = lower.Demand{Private: true, Results: true}
	k.On.Use.Do(func(use lower.Use) {
		k.C.Line("if (%[1]s) cldbg_use_result(c, %[1]s, %t, %d);", k.C.Keep("uint", use.Unset), use.Steers, k.Spot(ir.PosOf(use.Node, k.C.Pos)))
	})
	k.On.Store.Do(func(a lower.Access) {
		if a.Space != types.Private && a.Value.Unset != "" {
			mask := maskOfAll(k, a)
			for _, space := range []types.Space{types.Global, types.Local} {
				k.Memory.InSpace(a.Place, space, func() { k.Use(mask, a.Node, "the value stored") })
			}
		}
	})
	k.On.PixelGuard.Do(func(p *lower.Pixel) { usePixel(k, p) })
	k.On.Builtin.Do(func(b lower.Builtin) {
		if slices.Contains([]builtin.Class{builtin.Printf, builtin.Collective, builtin.SubGroup, builtin.AsyncCopy}, b.Call.Class) {
			for _, arg := range b.Args {
				k.Use(arg.Unset, b.Call, "the argument")
			}
		}
	})
	k.On.Operate.Do(func(o *lower.Operation) { dropByZero(k, o) })
	k.On.Operated.Do(func(o *lower.Operation) {
		switch {
		case o.Result.Unset == "":
		case o.Op == "^":
			o.Result.Unset = emit.Call("cldbg_mixed", o.Result.Unset)
		case widens(o.Node):
			o.Result.Unset = emit.Call("cldbg_widened", o.Result.Unset)
		}
	})
}

// dropByZero discards a bad integer that is multiplied or masked by a sound zero, as code without branches does.
func dropByZero(k *lower.Kernel, o *lower.Operation) {
	if o.Op != "&" && o.Op != "*" || !o.Via.Lane().Kind.IsInteger() || o.Operands[0].Unset == "" && o.Operands[1].Unset == "" {
		return
	}
	x, y := bind(k, o, 0), bind(k, o, 1)
	for i, other := range []lower.Value{y, x} {
		if own := o.Operands[i].Unset; own != "" {
			t := o.Exprs[1-i].Type()
			kept := laneBits(k, fmt.Sprintf("(%s != %s)", other.Code, k.C.Zero(t)), t)
			o.Operands[i].Unset = k.C.Set("uint", fmt.Sprintf("cldbg_lanes(%[1]s, %[1]s & 0xffff & (%s | %s))", own, kept, other.Mask()))
		}
	}
}

// widens reports whether e converts to a larger type, by more than the promotion to int.
func widens(e ir.Expr) bool {
	var from ir.Expr
	explicit := true
	if cast, ok := e.(*ir.Convert); ok {
		from, explicit = cast.X, cast.Explicit
	} else if call, ok := e.(*ir.Builtin); ok && call.Op == builtin.Convert {
		from = call.Args[0]
	} else {
		return false
	}
	size := e.Type().Lane().Size()
	return size > from.Type().Lane().Size() && (explicit || size > types.Int.Size())
}

// watches reports whether a build tests for bad results of a kind. If so, they can begin where may holds.
func watches(k *lower.Kernel, kind diag.Kind, may func(ir.Expr) bool) bool {
	if !k.Selects(kind) || k.Reporting == lower.Ignores || !k.Surveys && k.Detail&SuspectResult == 0 {
		return false
	}
	if follows(k) {
		k.Marks.Demand.Sources = append(k.Marks.Demand.Sources, may)
	}
	return true
}

func follows(k *lower.Kernel) bool { return k.Surveys && k.Detail&SuspectResult != 0 }

// bind makes an operand cheap to repeat.
func bind(k *lower.Kernel, o *lower.Operation, i int) lower.Value {
	o.Operands[i] = k.Values.Bind(o.Operands[i], o.Exprs[i].Type())
	return o.Operands[i]
}

// A hazard is one way in which an operation can have a bad result.
type hazard struct {
	kind     diag.Kind
	node     ir.Expr
	role     any
	bad      string        // the code of a test of numbers of the type tested
	tested   *types.Type   // a scalar stands for every lane of the result
	lanes    int           // of the result
	operands []lower.Value // if one is bad already, nothing new is reported
	depends  []ir.Expr     // what decides it, if not all of node
	meant    bool          // it is part of a hash or a random generator
	shown    []shown
	describe func(shown []values.Value) string
}

// shown is a number or a vector, cheap to repeat, whose bad lane is recorded.
type shown struct {
	source ir.Expr
	code   string
	t      *types.Type
}

// hazardOf returns a hazard of an operation that shows some of its operands.
func hazardOf(k *lower.Kernel, kind diag.Kind, o *lower.Operation, show ...int) hazard {
	h := hazard{kind: kind, node: o.Node, lanes: o.Type.Lanes(), operands: o.Operands}
	for _, i := range show {
		h.tested = o.Exprs[i].Type().Unqualified()
		h.shown = append(h.shown, shown{o.Exprs[i], bind(k, o, i).Code, h.tested})
	}
	return h
}

// test writes the test, and returns the mask that the result gets, if any.
func (h hazard) test(k *lower.Kernel) (mask string) {
	fails := anyLane(h.bad, h.tested)
	allowed := k.Allowed.Allows(h.kind, h.node.Pos())
	switch {
	case allowed && k.Surveys && h.kind != diag.Shift: // the user's own text may still compute something else
		k.C.Line("c->suspects |= %s ? CLDBG_SUSPECT_ALTERED : 0;", fails)
	case allowed:
	case k.Detail&SuspectResult == 0:
		k.C.Line("c->suspects |= %s ? CLDBG_SUSPECT_RESULT : 0;", fails)
	case follows(k):
		mask = k.C.Set("uint", "0")
		k.C.If(fails, func() { h.follow(k, mask) })
	default:
		k.C.If(fails, func() {
			s := h.site(k, diag.SeverityWarning)
			k.C.Line("cldbg_trace_result(c, %d, %d, %s);", s.ID, k.Faults.Suppressors(s.Depends...), h.record(k, laneBits(k, h.bad, h.tested)))
		})
	}
	return mask
}

func (h hazard) follow(k *lower.Kernel, mask string) {
	lanes := laneBits(k, h.bad, h.tested)
	if h.tested.Lanes() != h.lanes {
		lanes = fmt.Sprint(lower.LowBits(h.lanes))
	}
	for _, operand := range h.operands {
		if operand.Unset != "" {
			lanes += " & ~" + operand.Unset
		}
	}
	lanes = k.C.Set("uint", lanes)
	mild, flags := h.site(k, diag.SeverityWarning), unintended
	grave := mild
	switch {
	case h.kind == diag.InvalidArgument:
		flags |= widened
	case h.kind == diag.Shift || h.meant:
		flags = 0
	default:
		grave = h.site(k, diag.SeverityError)
		k.Readers = append(k.Readers, func(s *record.Summary, _ record.Words) {
			if s.Tallies[grave] != nil {
				delete(s.Tallies, mild)
			}
		})
	}
	k.C.If(lanes, func() {
		k.C.Line("%s = cldbg_lanes(cldbg_bad_result(c, %d, %d, %d, %#x, %s), %s);",
			mask, mild.ID, grave.ID, k.Faults.Suppressors(mild.Depends...), flags, h.record(k, lanes), lanes)
	})
}

// record returns the code of the first of some lanes, and of the operands there.
func (h hazard) record(k *lower.Kernel, lanes string) string {
	words := slices.Repeat([]string{"0"}, 1+maxShown)
	if h.tested.Kind == types.Vector {
		words[0] = k.C.Set("uint", emit.Call("cldbg_first_lane", lanes))
	}
	for i, operand := range h.shown {
		code := operand.code
		if operand.t.Kind == types.Vector {
			copied := k.Values.Snapshot(lower.Value{Code: code}, operand.t)
			code = fmt.Sprintf("%s[%s]", k.C.Cast("&"+copied.Code, types.PointerTo(operand.t.Elem)), words[0])
		}
		words[1+i] = emit.Bits(code, operand.t.Lane())
	}
	return strings.Join(words, ", ")
}

// hashes is the cause of all that wraps in hashes and random generators, which are one finding.
type hashes struct{}

func (h hazard) site(k *lower.Kernel, severity diag.Severity) *record.Site {
	if h.depends == nil {
		h.depends = []ir.Expr{h.node}
	}
	s := k.Faults.SiteEvenIfAllowed([...]any{h.role, severity}, record.Site{
		Kind: h.kind, Node: h.node, Operands: maxShown, Depends: h.depends,
		Describe: func(f record.Failure) record.Description { return h.description(k.Legend, severity, f) },
	})
	s.Pos = h.node.Pos()
	return s
}

// description reads a failure: A is the spot of the use, and B the lane with the origin's flags above it.
func (h hazard) description(l *record.Legend, severity diag.Severity, f record.Failure) record.Description {
	lane, flags := f.B&0xff, f.B>>8
	operands := make([]values.Value, len(h.shown))
	for i, operand := range h.shown {
		operands[i] = values.Build(operand.t.Lane(), func(int) (uint64, values.State) { return f.Operands[i], values.Known })
	}
	d := record.Description{Message: h.describe(operands), Severity: severity, BadResult: true, Cause: [...]any{h.kind, h.node.Pos(), severity}}
	for i, operand := range h.shown {
		if !ir.IsConstant(operand.source) {
			d.Operands = append(d.Operands, diag.Operand{Text: ir.Text(operand.source), Value: number(operands[i])})
		}
	}
	if h.tested.Kind == types.Vector {
		d.Message = fmt.Sprintf("in lane %d, %s", lane, d.Message)
	}
	use := "the result is used here"
	switch {
	case h.kind == diag.InvalidArgument:
		d.Severity = diag.SeverityError
	case flags&widened != 0:
		use = "the result is widened, and then used here"
	case severity == diag.SeverityError:
		use = "the result decides an address or a branch here"
	case h.kind == diag.Overflow && flags&unintended == 0 && f.A != 0:
		use, d.Cause = use+"; if it is meant to wrap, compute it in an unsigned type", hashes{}
	}
	d.Related = l.NotesAt(f.A, use)
	return d
}

// number spells a scalar, and a char not as a character.
func number(v values.Value) string {
	if v.Type.Size() == 1 {
		return fmt.Sprint(v.Int())
	}
	return v.String()
}

// anyLane returns the code of whether a test of some t's holds in any lane.
func anyLane(test string, t *types.Type) string {
	if t.Kind == types.Vector {
		return "any(" + test + ")"
	}
	return "(" + test + ")"
}

// laneBits returns the code of a bit for each lane in which it holds.
func laneBits(k *lower.Kernel, test string, t *types.Type) string {
	if t.Kind != types.Vector {
		return "(uint)(" + test + ")"
	}
	truth := types.Truth(t)
	terms := emit.Lanes(k.C.Hold(truth, test), truth)
	for i, lane := range terms {
		terms[i] = fmt.Sprintf("(%s < 0) << %d", lane, i)
	}
	return "(uint)(" + strings.Join(terms, " | ") + ")"
}

package builtin

import (
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// Rounding is the rounding mode that a function's name asks for.
type Rounding uint8

// The rounding modes.
const (
	DefaultRounding Rounding = iota // toward zero for an integer result, to nearest for a float
	ToNearest                       // _rte
	ToZero                          // _rtz
	ToPositive                      // _rtp
	ToNegative                      // _rtn
)

// Suffix returns the mode as it ends a name, such as "_rtz".
func (r Rounding) Suffix() string { return [...]string{"", "_rte", "_rtz", "_rtp", "_rtn"}[r] }

func cutRounding(name string) (string, Rounding) {
	for mode := ToNearest; mode <= ToNegative; mode++ {
		if rest, ok := strings.CutSuffix(name, mode.Suffix()); ok {
			return rest, mode
		}
	}
	return name, DefaultRounding
}

// Conversion is a way to turn a value into one of another type.
type Conversion struct {
	To          *types.Type
	Reinterpret bool // as_
	Saturate    bool
	Rounding    Rounding
}

// Conversion returns what a convert_ or as_ function does. It reports false for any other.
func (f *Func) Conversion() (Conversion, bool) {
	return Conversion{f.Result, f.Op == Reinterpret, f.Saturate, f.Rounding}, f.Op.Is(Convert, Reinterpret)
}

// parseConversion reads a name such as convert_uchar4_sat_rte or as_float.
func parseConversion(name string) (f Func, ok bool) {
	op, target, _ := strings.Cut(name, "_")
	f.Op = Op(op)
	if f.Op == Convert {
		target, f.Rounding = cutRounding(target)
		target, f.Saturate = strings.CutSuffix(target, "_sat")
	}
	to := types.Lookup(target)
	if !f.Op.Is(Convert, Reinterpret) || to == nil || !to.IsNumeric() || to.Kind == types.Bool || to.Atomic {
		return Func{}, false
	}
	f.Result = to
	named := to.Builtin != "" && (f.Op == Convert || to.Size() != types.PointerSize) // only as_size_t and its kin exist
	return f, !named && (!f.Saturate || to.Lane().Kind.IsInteger())
}

func (f *Func) resolveConversion(args []*types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	from := args[0].Unqualified()
	if from.Kind == types.Bool {
		from = types.Promote(from)
	}
	fits := from.IsNumeric() && from.Lanes() == f.Result.Lanes()
	if f.Op == Reinterpret {
		fits = (from.IsNumeric() || from.Kind == types.Pointer) && from.Size() == f.Result.Size()
	}
	return Signature{Params: []*types.Type{from}, Result: f.Result}, fits
}

// Stride returns how many elements one step of a vload's or vstore's offset passes.
func (f *Func) Stride() int {
	if f.Aligned && f.Width == 3 {
		return 4
	}
	return f.Width
}

// parseTransfer reads a name such as vload4 or vstorea_half8_rtz.
func parseTransfer(name string) (f Func, ok bool) {
	f.Op = "vstore"
	if strings.HasPrefix(name, "vload") {
		f.Op = "vload"
	}
	rest, ok := strings.CutPrefix(name, string(f.Op))
	if !ok {
		return Func{}, false
	}
	rest, f.Aligned = strings.CutPrefix(rest, "a")
	rest, f.Half = strings.CutPrefix(rest, "_half")
	if f.Op == "vstore" && f.Half {
		rest, f.Rounding = cutRounding(rest)
	}
	shape := types.Lookup("int" + rest)
	if shape == nil || shape.Builtin != "" || !f.Half && (f.Aligned || rest == "") {
		return Func{}, false
	}
	f.Width = shape.Lanes()
	return f, true
}

func (f *Func) resolveTransfer(args []*types.Type) (Signature, bool) {
	all := family{kinds: numbers(), widths: []int{f.Width}}
	switch stores := f.Op == "vstore"; {
	case f.Half && stores:
		all.kinds, all.forms = only(types.Float, types.Double), "void(T,size_t,half*)"
	case f.Half:
		all.kinds, all.forms = only(types.Float), "T(size_t,const half*)"
	case stores:
		all.forms = "void(T,size_t,S*)"
	default:
		all.forms = "T(size_t,const S*)"
	}
	return choose(all.overloads(), args)
}

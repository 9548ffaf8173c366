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

func cutRounding(name string) (string, Rounding) {
	for i, suffix := range [...]string{"_rte", "_rtz", "_rtp", "_rtn"} {
		if rest, ok := strings.CutSuffix(name, suffix); ok {
			return rest, ToNearest + Rounding(i)
		}
	}
	return name, DefaultRounding
}

// Conversion is what the name of a convert_ or as_ function says.
type Conversion struct {
	To          *types.Type
	Reinterpret bool // as_
	Saturate    bool
	Rounding    Rounding
}

// ParseConversion reads a name such as convert_uchar4_sat_rte or as_float.
func ParseConversion(name string) (Conversion, bool) {
	var c Conversion
	target, converts := strings.CutPrefix(name, "convert_")
	if converts {
		target, c.Rounding = cutRounding(target)
		target, c.Saturate = strings.CutSuffix(target, "_sat")
	} else if target, c.Reinterpret = strings.CutPrefix(name, "as_"); !c.Reinterpret {
		return Conversion{}, false
	}
	c.To = types.Lookup(target)
	if c.To == nil || !c.To.IsNumeric() || c.To.Kind == types.Bool || c.To.Atomic {
		return Conversion{}, false
	}
	named := c.To.Builtin != "" && (converts || c.To.Size() != types.PointerSize) // only as_size_t and its kin exist
	return c, !named && (!c.Saturate || c.To.Lane().Kind.IsInteger())
}

func (c Conversion) resolve(args []*types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	from := args[0].Unqualified()
	if from.Kind == types.Bool {
		from = types.Promote(from)
	}
	fits := from.IsNumeric() && from.Lanes() == c.To.Lanes()
	if c.Reinterpret {
		fits = (from.IsNumeric() || from.Kind == types.Pointer) && from.Size() == c.To.Size()
	}
	return Signature{Params: []*types.Type{from}, Result: c.To}, fits
}

// Transfer is what the name of a vload or vstore function says.
type Transfer struct {
	Store    bool
	Half     bool // memory holds halves, and the value floats or doubles
	Aligned  bool // vloada_half or vstorea_half
	Lanes    int
	Rounding Rounding
}

// Stride returns how many elements one step of the offset argument passes.
func (t Transfer) Stride() int {
	if t.Aligned && t.Lanes == 3 {
		return 4
	}
	return t.Lanes
}

// ParseTransfer reads a name such as vload4 or vstorea_half8_rtz.
func ParseTransfer(name string) (Transfer, bool) {
	var t Transfer
	rest, loads := strings.CutPrefix(name, "vload")
	if !loads {
		if rest, t.Store = strings.CutPrefix(name, "vstore"); !t.Store {
			return Transfer{}, false
		}
	}
	rest, t.Aligned = strings.CutPrefix(rest, "a")
	rest, t.Half = strings.CutPrefix(rest, "_half")
	if t.Store && t.Half {
		rest, t.Rounding = cutRounding(rest)
	}
	shape := types.Lookup("int" + rest)
	if shape == nil || shape.Builtin != "" || !t.Half && (t.Aligned || rest == "") {
		return Transfer{}, false
	}
	t.Lanes = shape.Lanes()
	return t, true
}

func (t Transfer) overloads() []Signature {
	f := family{kinds: numbers(), widths: []int{t.Lanes}}
	switch {
	case t.Half && t.Store:
		f.kinds, f.forms = only(types.Float, types.Double), "void(T,size_t,half*)"
	case t.Half:
		f.kinds, f.forms = only(types.Float), "T(size_t,const half*)"
	case t.Store:
		f.forms = "void(T,size_t,S*)"
	default:
		f.forms = "T(size_t,const S*)"
	}
	return f.overloads()
}

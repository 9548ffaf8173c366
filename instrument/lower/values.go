package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
)

// Value is an expression with no effects, and what travels with its result.
type Value struct {
	Code   string
	Object string // for a pointer, image or sampler: its cldbg_object
	Unset  string // its mask, as unset.cl describes it, or for an aggregate its marks; "" if all is set
	bits   string // if it is unset, which bits are; "" for all
}

// Mask returns the code of v's mask or marks, which is 0 if it has none.
func (v Value) Mask() string { return cmp.Or(v.Unset, "0") }

// companions says what travels with a value.
type companions struct{ object, unset bool }

func companionsOf(all ...Value) (c companions) {
	for _, v := range all {
		c = companions{c.object || v.Object != "", c.unset || v.Unset != ""}
	}
	return c
}

func codes(all []Value) []string {
	list := make([]string, len(all))
	for i, v := range all {
		list[i] = v.Code
	}
	return list
}

// Values holds values in temporaries, and works out the mask of each operation's result.
type Values struct {
	*Unit
	bitwise   bool // integers say which of their bits are unset
	dropsBits bool // some operation may drop unset bits
}

// Bind makes v cheap to repeat.
func (s *Values) Bind(v Value, t *types.Type) Value {
	if s.C.Static || t.Kind == types.Void {
		return v
	}
	v.Code = s.C.Hold(t, v.Code)
	if !t.IsAggregate() {
		v.Unset = s.C.Keep("uint", v.Unset)
	}
	return v
}

// Snapshot copies v into temporaries that later statements leave alone.
func (s *Values) Snapshot(v Value, t *types.Type) Value {
	kept := s.fresh(t, companionsOf(v))
	s.assign(kept, v, t)
	return kept
}

// fresh declares the temporaries of a value.
func (s *Values) fresh(t *types.Type, with companions) (v Value) {
	if t.Kind == types.Void {
		return v
	}
	v.Code = s.C.Temp(t)
	if with.object {
		v.Object = s.C.Scratch("cldbg_object")
	}
	if with.unset && t.IsAggregate() {
		v.Unset = s.C.Temp(types.ArrayOf(types.Scalar(types.UChar), max(t.Size(), 1)))
	} else if with.unset {
		v.Unset = s.C.Scratch("uint")
	}
	if with.unset && s.hasBits(t) {
		v.bits = s.C.Scratch("ulong")
	}
	return v
}

// assign sets whichever parts to has.
func (s *Values) assign(to, from Value, t *types.Type) {
	if to.Object != "" && to.Object != from.Object {
		s.C.Line("%s = %s;", to.Object, cmp.Or(from.Object, nowhere))
	}
	switch {
	case to.Unset == "" || to.Unset == from.Unset:
	case !t.IsAggregate():
		s.C.Line("%s = %s;", to.Unset, from.Mask())
	case from.Unset == "":
		s.C.Line("cldbg_fill(%s, 0, %d);", to.Unset, t.Size())
	default:
		s.C.Line("cldbg_copy(%s, %s, %d);", to.Unset, from.Unset, t.Size())
	}
	if to.bits != "" && to.bits != from.bits {
		s.C.Line("%s = %s;", to.bits, cmp.Or(from.bits, allBits))
	}
	// The other parts may be computed from the old value.
	if to.Code != "" {
		s.C.Line("%s = %s;", to.Code, from.Code)
	}
}

func (s *Values) clear(v Value, t *types.Type) { s.assign(v, Value{Code: s.C.Zero(t)}, t) }

// operate writes an operation between its two events. compute makes the result from the operands that the first leaves.
func (s *Values) operate(o *Operation, compute func(operands []Value) Value) Value {
	s.On.Operate.Raise(o)
	o.Result = compute(o.Operands)
	o.Result.Code, o.Result.Unset = cmp.Or(o.Instead, o.Result.Code), Join(o.Result.Unset, o.Unset)
	s.On.Operated.Raise(o)
	return o.Result
}

// Join returns the mask of what is unset in either of two.
func Join(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return emit.Call("cldbg_join", a, b)
}

// spread carries a mask to a type of another width, where any unset lane makes all unset.
func spread(unset string, from, to *types.Type) string {
	if unset == "" || from.Lanes() == to.Lanes() {
		return unset
	}
	return fmt.Sprintf("cldbg_spread(%s, %d)", unset, to.Lanes())
}

// remask returns a mask with the origin of another, and a term for each lane.
func remask(unset string, count int, lane func(i int) string) string {
	terms := make([]string, count)
	for i := range terms {
		terms[i] = fmt.Sprintf("%s << %d", lane(i), i)
	}
	return emit.Call("cldbg_lanes", unset, strings.Join(terms, " | "))
}

// pick returns the mask of a value whose i-th lane is lane from[i] of another.
func (s *Values) pick(unset string, from ...int) string {
	if unset == "" {
		return ""
	}
	unset = s.C.Keep("uint", unset)
	return remask(unset, len(from), func(i int) string { return fmt.Sprintf("(%s >> %d & 1)", unset, from[i]) })
}

// swizzle picks lanes of v, a t.
func (s *Values) swizzle(v Value, t *types.Type, lanes []int) Value {
	selector := ".s"
	for _, lane := range lanes {
		selector += fmt.Sprintf("%x", min(lane, t.Len-1))
	}
	return Value{Code: v.Code + selector, Unset: s.pick(v.Unset, lanes...)}
}

// AnyOf makes count lanes unset if any of some lanes is.
func (s *Values) AnyOf(unset string, lanes, count int) string {
	return fmt.Sprintf("cldbg_spread(cldbg_lanes(%[1]s, %[1]s & %#x), %d)", s.C.Keep("uint", unset), lanes, count)
}

// selected returns a selector's code, and the mask of what it selects.
func (s *Values) selected(cond Value, t *types.Type, then, otherwise Value) (code, unset string) {
	if !companionsOf(then, otherwise).unset {
		return cond.Code, cond.Unset
	}
	cond = s.Bind(cond, t)
	chosen := []string{"(" + cond.Code + " != 0)"}
	if t.Kind == types.Vector {
		chosen = emit.Lanes(cond.Code, t)
		for i, lane := range chosen {
			chosen[i] = fmt.Sprintf("(uint)((ulong)%s >> %d & 1) << %d", lane, 8*t.Elem.Size()-1, i)
		}
	}
	only := func(arm Value, lanes string) string {
		if arm.Unset == "" {
			return ""
		}
		return fmt.Sprintf("cldbg_lanes(%[1]s, %[1]s & 0xffff & %s)", s.C.Keep("uint", arm.Unset), lanes)
	}
	lanes := s.C.Keep("uint", strings.Join(chosen, " | "))
	return cond.Code, Join(Join(cond.Unset, only(then, lanes)), only(otherwise, "~"+lanes))
}

// builtinMask returns the mask of a built-in's result. It may rebind args.
func (s *Values) builtinMask(e *ir.Builtin, args []Value) (unset string) {
	t := e.Type()
	for i, arg := range args {
		switch from := e.Args[i].Type(); {
		case arg.Unset == "" || from.IsAggregate():
		case e.Op == builtin.Select:
			args[2].Code, unset = s.selected(args[2], e.Args[2].Type(), args[1], args[0])
			return unset
		case e.Op.Is(builtin.Shuffle, builtin.Shuffle2):
			return s.shuffled(e, args)
		case e.Op == builtin.Reinterpret && from.Lanes() != t.Lanes():
			return s.reinterpreted(s.C.Keep("uint", arg.Unset), from.Lane().Size(), t)
		case e.Op == builtin.Cross:
			unset = Join(unset, s.AnyOf(arg.Unset, 0b111, 3))
		case e.Op == builtin.Normalize:
			unset = Join(unset, s.AnyOf(arg.Unset, 0xffff, t.Lanes()))
		default:
			unset = Join(unset, spread(arg.Unset, from, t))
		}
	}
	return unset
}

// LowBits returns a number whose lowest count bits are ones.
func LowBits(count int) int { return 1<<count - 1 }

func (s *Values) reinterpreted(unset string, fromSize int, to *types.Type) string {
	size := to.Lane().Size()
	return remask(unset, to.Lanes(), func(i int) string {
		first, last := i*size/fromSize, (i*size+size-1)/fromSize
		return fmt.Sprintf("(uint)((%s & %#x) != 0)", unset, LowBits(last+1)&^LowBits(first))
	})
}

func (s *Values) shuffled(e *ir.Builtin, args []Value) (unset string) {
	last, count := len(args)-1, e.Args[0].Type().Lanes()
	args[last] = s.Bind(args[last], e.Args[last].Type())
	picks := emit.Lanes(args[last].Code, e.Args[last].Type())
	for source, arg := range args[:last] {
		if kept := s.C.Keep("uint", arg.Unset); kept != "" {
			unset = Join(unset, remask(kept, len(picks), func(i int) string {
				return fmt.Sprintf("((%s & 0xffffu) << %d >> (uint)(%s & %d) & 1)", kept, source*count, picks[i], last*count-1)
			}))
		}
	}
	return Join(unset, args[last].Unset)
}

// The rest follows single bits, as bits.cl describes.

const allBits = "~0ul"

func (s *Values) hasBits(t *types.Type) bool { return s.bitwise && t.Kind.IsInteger() }

// bitsOf returns the unset bits of one lane of an integer, widened as its value would be.
func (s *Values) bitsOf(v Value, t *types.Type, lane int) string {
	if v.Unset == "" {
		return "0ul"
	}
	return fmt.Sprintf("(ulong)(%s)(%s >> %d & 1 ? %s : 0)", s.C.Spell(t.Lane()), v.Unset, lane, cmp.Or(v.bits, allBits))
}

// withBits gives v, an integer, the unset bits that a formula has for each lane. Lanes that have none are set after all.
func (s *Values) withBits(v Value, t *types.Type, formula func(lane int) string) Value {
	unset, lanes := s.C.Keep("uint", v.Unset), "0"
	for lane := range t.Lanes() {
		bits := s.C.Keep("ulong", formula(lane))
		lanes += fmt.Sprintf(" | (uint)((%s)%s != 0) << %d", s.C.Spell(t.Lane()), bits, lane)
		if t.Kind != types.Vector {
			v.bits = bits
		}
	}
	v.Unset = s.C.Set("uint", emit.Call("cldbg_lanes", unset, lanes))
	return v
}

// followsBits reports whether the unset bits of an operator's result can be told, and if so binds the operands for operatorBits.
func (s *Values) followsBits(o *Operation) bool {
	xt, yt := o.Exprs[0].Type(), o.Exprs[1].Type()
	if !companionsOf(o.Operands...).unset || !xt.Lane().Kind.IsInteger() || !yt.Lane().Kind.IsInteger() {
		return false
	}
	scalar := o.Via.Kind != types.Vector
	drops := o.Op == "&" || o.Op == "|" || scalar && (o.Op == "<<" || o.Op == ">>")
	s.dropsBits = s.dropsBits || drops
	follows := s.bitwise && (drops || scalar && slices.Contains([]ir.Op{"^", "+", "-", "*"}, o.Op))
	if follows {
		o.Operands[0], o.Operands[1] = s.Bind(o.Operands[0], xt), s.Bind(o.Operands[1], yt)
	}
	return follows
}

func (s *Values) operatorBits(o *Operation, result Value) Value {
	return s.withBits(result, o.Type, func(lane int) string {
		operand := func(i int) (value, bits string) {
			return "(ulong)" + emit.Lanes(o.Operands[i].Code, o.Exprs[i].Type())[lane], s.bitsOf(o.Operands[i], o.Exprs[i].Type(), lane)
		}
		x, xBits := operand(0)
		y, yBits := operand(1)
		switch o.Op {
		case "&":
			return emit.Call("cldbg_and_bits", x, xBits, y, yBits)
		case "|":
			return emit.Call("cldbg_and_bits", "~"+x, xBits, "~"+y, yBits)
		case "*":
			return emit.Call("cldbg_product_bits", x, xBits, y, yBits)
		case "+", "-":
			return fmt.Sprintf("cldbg_carried(%s | %s)", xBits, yBits)
		case "^":
			return fmt.Sprintf("(%s | %s)", xBits, yBits)
		}
		return fmt.Sprintf("(%s ? %s : (ulong)((%s)%s %s %s))", yBits, allBits, s.C.Spell(o.Via), xBits, o.Op, o.Operands[1].Code)
	})
}

// convertBits follows v's unset bits into the same number of another type.
func (s *Values) convertBits(v, converted Value, from, to *types.Type) Value {
	if v.Unset == "" || !from.Kind.IsInteger() || !to.Kind.IsInteger() || to.Kind == types.Bool {
		return converted
	}
	s.dropsBits = s.dropsBits || to.Size() < from.Size()
	if !s.bitwise {
		return converted
	}
	return s.withBits(converted, to, func(int) string { return s.bitsOf(v, from, 0) })
}

// builtinBits follows them through the built-ins that only move bits.
func (s *Values) builtinBits(e *ir.Builtin, args []Value, result Value) Value {
	t := e.Type()
	if e.Op.Is(builtin.Reinterpret, builtin.Convert) && !e.Saturate {
		return s.convertBits(args[0], result, e.Args[0].Type(), t)
	}
	selects := e.Op == builtin.Bitselect && result.Unset != "" && t.Lane().Kind.IsInteger()
	s.dropsBits = s.dropsBits || selects
	if !selects || !s.bitwise {
		return result
	}
	selector := s.Bind(args[2], t)
	return s.withBits(result, t, func(lane int) string {
		return fmt.Sprintf("(bitselect(%s, %s, (ulong)%s) | %s)",
			s.bitsOf(args[0], t, lane), s.bitsOf(args[1], t, lane), emit.Lanes(selector.Code, t)[lane], s.bitsOf(selector, t, lane))
	})
}

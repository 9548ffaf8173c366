package emit

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Where a device lacks cl_khr_fp16, half becomes clang's _Float16, whose
// operators round correctly. Built-ins on it go through float, or through its bits.

// Types returns the definition of every type spelled so far.
func (w *Writer) Types() string {
	definitions := w.definitions()
	if !w.usesHalf {
		return "#define cldbg_half half\n" + definitions
	}
	halves := "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef half cldbg_half;\n"
	if w.emulatesHalf {
		halves = "typedef _Float16 cldbg_half;\n"
	}
	for _, n := range types.Widths() {
		halves += fmt.Sprintf("typedef cldbg_half cldbg_half%[1]d __attribute__((ext_vector_type(%[1]d)));\n", n)
	}
	return halves + definitions
}

func withLane(t *types.Type, k types.Kind) *types.Type { return types.VectorOf(k, t.Lanes()) }

// Convert converts each lane of code.
func (w *Writer) Convert(code string, to *types.Type) string {
	if to.Kind == types.Vector {
		return Call("__builtin_convertvector", code, w.Spell(to))
	}
	return w.Cast(code, to)
}

// Builtin returns the code that calls a built-in on this device.
func (w *Writer) Builtin(e *ir.Builtin, args []string) string {
	name, result := e.Name, e.Type()
	hasHalf := types.IsHalf(result) || slices.ContainsFunc(e.Args, func(arg ir.Expr) bool { return types.IsHalf(arg.Type()) })
	w.usesHalf = w.usesHalf || hasHalf
	if !hasHalf || !w.emulatesHalf {
		return Call(name, args...)
	}
	through := func(k types.Kind, change func(string, *types.Type) string) []string {
		changed := slices.Clone(args)
		for i, arg := range e.Args {
			if types.IsHalf(arg.Type()) {
				changed[i] = change(args[i], withLane(arg.Type(), k))
			}
		}
		return changed
	}
	switch {
	case e.Op == builtin.Reinterpret:
		return w.Reinterpret(args[0], result)
	case e.Op == builtin.Convert && types.IsHalf(result):
		return w.roundToHalf(e.Rounding.Suffix(), args[0], e.Args[0].Type(), result)
	case e.Op.Is(builtin.Select, builtin.Bitselect, builtin.Shuffle, builtin.Shuffle2):
		return w.Reinterpret(Call(name, through(types.UShort, w.Reinterpret)...), result)
	case e.Op == "nan":
		return w.Reinterpret(fmt.Sprintf("(%[1]s)(%s | (%[1]s)(0x7e00))", w.Spell(withLane(result, types.UShort)), args[0]), result)
	case e.Op == "nextafter":
		return w.nextHalf(through(types.Float, w.Convert), result)
	case e.Class == builtin.ImageRead || e.Class == builtin.ImageWrite:
		name = string(e.Op) + "f"
	}
	floats := through(types.Float, w.Convert)
	if e.Op == "isnormal" {
		floats[0] += " * 0x1p-112f" // so that the least normal half is the least normal float
	}
	// A test of vectors gives a short for each half, but an int for each float.
	isTest := result.Kind == types.Vector && result.Lane().Kind == types.Short && e.Op != builtin.Convert
	if types.IsHalf(result) || isTest {
		return w.Convert(Call(name, floats...), result)
	}
	return Call(name, floats...)
}

// roundToHalf converts with vstore_half, which every device has in each rounding mode.
func (w *Writer) roundToHalf(mode, code string, from, to *types.Type) string {
	if from.Lane().Kind != types.Double {
		// Integers too large for a float's precision are beyond half's range anyway.
		code = w.Convert(code, withLane(from, types.Float))
	}
	return w.Reinterpret(w.StoreHalves(mode, code, to), to)
}

// StoreHalves rounds floats or doubles, as many as t has lanes, and returns the variable that holds the halves' bits.
func (w *Writer) StoreHalves(mode, code string, t *types.Type) string {
	bits := w.Temp(withLane(t, types.UShort))
	w.Line("vstore_half%s%s(%s, 0, (__private half *)&%s);", Width(t), mode, code, bits)
	return bits
}

// nextHalf takes the next float, and rounds it onwards.
func (w *Writer) nextHalf(floats []string, result *types.Type) string {
	t := withLane(result, types.Float)
	from, to := w.Hold(t, floats[0]), w.Hold(t, floats[1])
	next := w.Hold(t, Call("nextafter", from, to))
	up, down := w.Convert(w.roundToHalf("_rtp", next, t, result), t), w.Convert(w.roundToHalf("_rtn", next, t, result), t)
	return w.Convert(Call("select", down, up, Call("isless", from, to)), result)
}

// TwoResults calls a function such as sincos, with the variables that take its two results.
func (w *Writer) TwoResults(e *ir.Builtin, inputs []string, result, output string) {
	second := e.Args[len(inputs)].Type().Elem.Unqualified()
	if !types.IsHalf(second) || !w.emulatesHalf {
		w.Line("%s = %s;", result, w.Builtin(e, append(inputs, "&"+output)))
		return
	}
	t := withLane(second, types.Float)
	held := w.Temp(t)
	w.Line("%s = %s;", result, w.Builtin(e, append(inputs, "&"+held)))
	w.Line("%s = %s;", output, w.Convert(held, second))
	if e.Op == builtin.Fract { // which is never 1
		w.Line("%s = %s;", result, w.Convert(fmt.Sprintf("(%[1]s == (%[2]s)(1.0f) ? (%[2]s)(0x1.ffcp-1f) : %[1]s)", w.Convert(result, t), w.Spell(t)), second))
	}
}

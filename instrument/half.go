package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Where a device lacks cl_khr_fp16, half becomes clang's _Float16, whose
// operators round correctly. Built-ins on it go through float, or through its bits.

func (g *generator) emulatesHalf() bool { return g.plan.Device.EmulatesHalf }

func (g *generator) halfTypes(b *strings.Builder) {
	if !g.names.usesHalf {
		b.WriteString("#define cldbg_half half\n")
		return
	}
	if g.emulatesHalf() {
		b.WriteString("typedef _Float16 cldbg_half;\n")
	} else {
		b.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef half cldbg_half;\n")
	}
	for _, n := range types.Widths() {
		fmt.Fprintf(b, "typedef cldbg_half cldbg_half%[1]d __attribute__((ext_vector_type(%[1]d)));\n", n)
	}
}

func isHalf(t *types.Type) bool { return t.Lane().Kind == types.Half }

func withLane(t *types.Type, k types.Kind) *types.Type { return types.VectorOf(k, t.Lanes()) }

// cast converts each lane of code.
func (g *generator) cast(code string, to *types.Type) string {
	if to.Kind == types.Vector {
		return fmt.Sprintf("__builtin_convertvector(%s, %s)", code, g.names.spell(to))
	}
	return fmt.Sprintf("((%s)%s)", g.names.spell(to), code)
}

// callCode returns the code that calls a built-in on this device.
func (g *generator) callCode(name string, result *types.Type, params []*types.Type, args []string) string {
	call := func(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }
	if !isHalf(result) && !slices.ContainsFunc(params, isHalf) {
		return call(name, args...)
	}
	if g.names.usesHalf = true; !g.emulatesHalf() {
		return call(name, args...)
	}
	through := func(k types.Kind, change func(string, *types.Type) string) []string {
		changed := slices.Clone(args)
		for i, t := range params {
			if isHalf(t) {
				changed[i] = change(args[i], withLane(t, k))
			}
		}
		return changed
	}
	bits := withLane(result, types.UShort)
	switch {
	case strings.HasPrefix(name, "as_"):
		return g.reinterpret(args[0], result)
	case strings.HasPrefix(name, "convert_half"):
		return g.roundToHalf(name, args[0], params[0], result)
	case slices.Contains([]string{"select", "bitselect", "shuffle", "shuffle2"}, name):
		return g.reinterpret(call(name, through(types.UShort, g.reinterpret)...), result)
	case name == "nan":
		return g.reinterpret(fmt.Sprintf("(%[1]s)(%s | (%[1]s)(0x7e00))", g.names.spell(bits), args[0]), result)
	case name == "nextafter":
		return g.nextHalf(through(types.Float, g.cast), result)
	case name == "read_imageh" || name == "write_imageh":
		name = strings.TrimSuffix(name, "h") + "f"
	case name == "isnormal":
		// Scaled so that the least normal half is the least normal float.
		return g.halfTruth(call(name, through(types.Float, g.cast)[0]+" * 0x1p-112f"), result)
	}
	code := call(name, through(types.Float, g.cast)...)
	switch {
	case isHalf(result):
		return g.cast(code, result)
	case result.Lane().Kind == types.Short && !strings.HasPrefix(name, "convert_"):
		return g.halfTruth(code, result)
	}
	return code
}

func (g *generator) halfTruth(code string, result *types.Type) string {
	if result.Kind == types.Vector {
		return g.cast(code, result)
	}
	return code
}

// roundToHalf converts with vstore_half, which every device has in each rounding mode.
func (g *generator) roundToHalf(name, code string, from, to *types.Type) string {
	mode := ""
	if at := strings.Index(name, "_rt"); at >= 0 {
		mode = name[at:]
	}
	if from.Lane().Kind != types.Double {
		// Integers too large for a float's precision are beyond half's range anyway.
		code = g.cast(code, withLane(from, types.Float))
	}
	bits := g.temp(withLane(to, types.UShort))
	g.emit("vstore_half%s%s(%s, 0, (__private half *)&%s);", width(to), mode, code, bits)
	return g.reinterpret(bits, to)
}

// nextHalf takes the next float, and rounds it onwards.
func (g *generator) nextHalf(floats []string, result *types.Type) string {
	t := withLane(result, types.Float)
	from, to := g.bind(value{code: floats[0]}, t).code, g.bind(value{code: floats[1]}, t).code
	next := g.bind(value{code: fmt.Sprintf("nextafter(%s, %s)", from, to)}, t).code
	up, down := g.cast(g.roundToHalf("_rtp", next, t, result), t), g.cast(g.roundToHalf("_rtn", next, t, result), t)
	return g.cast(fmt.Sprintf("select(%s, %s, isless(%s, %s))", down, up, from, to), result)
}

// callWithOutput calls a function such as sincos, with the variables that take its two results.
func (g *generator) callWithOutput(e *ir.Builtin, result string, inputs []string, output string) {
	params := typesOf(e.Args)
	second, held := params[len(inputs)].Elem.Unqualified(), output
	if isHalf(second) && g.emulatesHalf() {
		held = g.temp(withLane(second, types.Float))
	}
	g.emit("%s = %s;", result, g.callCode(e.Name, e.Type(), params, append(inputs, "&"+held)))
	if held != output {
		g.emit("%s = %s;", output, g.cast(held, second))
	}
	if e.Name == "fract" && held != output {
		t := withLane(second, types.Float)
		g.emit("%[1]s = %[2]s;", result, g.cast(fmt.Sprintf("(%[1]s == (%[2]s)(1.0f) ? (%[2]s)(0x1.ffcp-1f) : %[1]s)", g.cast(result, t), g.names.spell(t)), second))
	}
}

func computesHalf(funcs []*ir.Func) (found bool) {
	for _, fn := range funcs {
		found = found || slices.ContainsFunc(slices.Concat(fn.Params, fn.Locals), func(v *ir.Var) bool { return contains(v.Type, isHalf) })
		if fn.Body != nil {
			ir.Walk(fn.Body, func(n ir.Node) bool {
				e, ok := n.(ir.Expr)
				found = found || ok && !ir.IsLvalue(e) && isHalf(e.Type())
				return !found
			})
		}
	}
	return found
}

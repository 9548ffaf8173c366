package check

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var invalidArgument = Check{
	Name: "arguments", Kinds: []diag.Kind{diag.InvalidArgument},
	Doc:    "A call of a built-in function outside what its specification defines.",
	Attach: attachInvalidArgument,
}

type argumentCheck struct{ *lower.Kernel }

func attachInvalidArgument(k *lower.Kernel) {
	c := argumentCheck{k}
	if watches(k, diag.InvalidArgument, func(e ir.Expr) bool { return c.domainOf(e) != nil }) {
		k.On.Operate.Do(c.compute)
	}
	k.On.PixelGuard.Do(c.coordinates)
	if k.Selects(diag.InvalidArgument) && k.Reporting != lower.Ignores {
		k.On.PixelGuard.Do(c.sampler)
		k.On.PixelGuard.Do(c.format)
		k.On.Builtin.Do(c.effect)
		k.On.Atomic.Do(c.atomic)
	}
}

// A domain is what a function of values asks of some of its arguments.
type domain struct {
	args    []int
	outside string // a test, as a format of their code
	message string // a format of their values
}

// domainOf returns the domain of a call, unless it is known to be kept.
func (c argumentCheck) domainOf(e ir.Expr) *domain {
	call, ok := e.(*ir.Builtin)
	if !ok {
		return nil
	}
	last := len(call.Args) - 1
	number := func(text string) string { return c.C.Cast(text, call.Args[last].Type().Lane()) }
	switch {
	case call.Op == builtin.Clamp:
		low, ok1 := c.Ranges.OfLanes(call.Args[1])
		high, ok2 := c.Ranges.OfLanes(call.Args[2])
		if !ok1 || !ok2 || low.Max > high.Min {
			return &domain{[]int{1, 2}, "%s > %s", "has the lower bound %s above the upper bound %s"}
		}
	case call.Op == "smoothstep":
		return &domain{[]int{0, 1}, "!(%s < %s)", "has the first edge %s, which is not below the second, %s"}
	case call.Op == "mix": // a weight that is only rounded past an end does no harm
		return &domain{[]int{2}, "(%[1]s < " + number("-0x1p-10f") + ") | (%[1]s > " + number("0x1.004p0f") + ")", "has the weight %s, which is not between 0 and 1"}
	case call.Variant == builtin.HalfPrecision && call.Op.Is("sin", "cos", "tan"):
		return &domain{[]int{0}, "fabs(%s) > 65536.0f", "has the angle %s, which is not between -65536 and 65536"}
	case call.Variant == builtin.Fast && call.Op == builtin.Normalize && call.Type().Lane().Kind == types.Float:
		return &domain{[]int{0}, "(fabs(%s) >= 0x1p64f)", "overflows as it squares %s"}
	case call.Op.Is("bitfield_insert", "bitfield_extract_signed", "bitfield_extract_unsigned"):
		width := widthOf(call.Type())
		return &domain{[]int{last - 1, last}, fmt.Sprintf("(ulong)%%s + %%s > %d", width), fmt.Sprintf("has the offset %%s and the count %%s, in %d bits", width)}
	}
	return nil
}

func (c argumentCheck) compute(o *lower.Operation) {
	d := c.domainOf(o.Node)
	if d == nil || c.C.Static {
		return
	}
	h := hazardOf(c.Kernel, diag.InvalidArgument, o, d.args...)
	var codes []any
	for _, i := range d.args {
		codes, h.depends = append(codes, o.Operands[i].Code), append(h.depends, o.Exprs[i])
	}
	h.bad = fmt.Sprintf(d.outside, codes...)
	h.describe = func(shown []values.Value) string {
		texts := make([]any, len(shown))
		for i, v := range shown {
			texts[i] = number(v)
		}
		return ir.Text(o.Node) + " " + fmt.Sprintf(d.message, texts...)
	}
	o.Unset = lower.Join(o.Unset, h.test(c.Kernel))
}

// fault returns the statement that reports a call, with a word for its message.
func (c argumentCheck) fault(call ir.Node, role string, depends ir.Expr, spoils lower.Spoils, word string, describe func(word uint64) record.Description) string {
	s := c.Faults.Site(role, record.Site{Kind: diag.InvalidArgument, Node: call, Depends: []ir.Expr{depends}, Describe: func(f record.Failure) record.Description { return describe(f.A) }})
	return c.Faults.Report(s, spoils, word, "0")
}

func (c argumentCheck) sampler(p *lower.Pixel) {
	if p.Sampler.Code == "" {
		return
	}
	call, flags := p.Node.(*ir.Builtin), c.C.Set("uint", p.Sampler.Object+".size")
	repeats := fmt.Sprintf("(%s & CLDBG_ADDRESSING) >= CLDBG_REPEAT", flags)
	linear, normalized := "("+flags+" & CLDBG_LINEAR)", "("+flags+" & CLDBG_NORMALIZED)"
	rules := [][2]string{{repeats + " && !" + normalized, "has a sampler that repeats, which needs CLK_NORMALIZED_COORDS_TRUE"}}
	if !types.IsFloat(p.Expr.Type()) {
		rules = [][2]string{
			{normalized, "has integer coordinates, which need a sampler with CLK_NORMALIZED_COORDS_FALSE"},
			{linear, "has integer coordinates, which need a sampler with CLK_FILTER_NEAREST"},
			{repeats, "has integer coordinates, which need a sampler that does not repeat"},
		}
	} else if !types.IsFloat(call.Type()) {
		rules = append(rules, [2]string{linear, "reads integers, which need a sampler with CLK_FILTER_NEAREST"})
	}
	var broken strings.Builder
	for i, rule := range rules {
		fmt.Fprintf(&broken, "%s ? %d : ", rule[0], i+1)
	}
	which := c.C.Set("uint", broken.String()+"0")
	c.C.Line("if (%s) %s", which, c.fault(call, "sampler", call.Args[1], 0, which, func(word uint64) record.Description {
		d := record.Description{Message: call.Name + " " + rules[min(word-1, uint64(len(rules)-1))][1]}
		if load, ok := call.Args[1].(*ir.Load); ok {
			if ref, named := load.X.(*ir.VarRef); named {
				d.Related, d.Cause = findings.Declared(ref.Var.Name, ref.Var.Pos), [...]any{ref.Var, d.Message}
			}
		}
		return d
	}))
	// Devices give some pixel for the other misuses, but Intel's CPU runtime traps on this one.
	p.Refuse(repeats+" && !"+normalized, fmt.Sprintf("c->spoiled |= %d;", lower.SpoilsMemory))
}

// coordinates refuses those that are not finite, which a device may turn into any address.
func (c argumentCheck) coordinates(p *lower.Pixel) {
	if !types.IsFloat(p.Expr.Type()) {
		return
	}
	tests := emit.Lanes(p.At.Code, p.Expr.Type())[:len(p.Sizes)]
	for i, lane := range tests {
		tests[i] = fmt.Sprintf("(as_uint(%s) << 1 >= 0xff000000u)", lane)
	}
	p.Refuse(strings.Join(tests, " | "), c.fault(p.Node, "coordinates", p.Expr, lower.SpoilsMemory, "0", func(uint64) record.Description {
		return record.Description{Message: fmt.Sprintf("%s has a coordinate that is NaN or infinite, in %s", p.Node.(*ir.Builtin).Name, ir.Text(p.Expr))}
	}))
}

// format reports an access to an image whose channels are not of the function's type.
func (c argumentCheck) format(p *lower.Pixel) {
	call, color := p.Node.(*ir.Builtin), p.Color
	if color == nil {
		color = call.Type()
	}
	for _, o := range c.Table.ObjectsIn(p.Targets) {
		if o.Arg < 0 {
			continue
		}
		format := c.Launch.Args[o.Arg].Image.Format
		if format.Type.Integer() != types.IsFloat(color) && (types.IsFloat(color) || format.Type.Signed() == isSigned(color)) {
			continue
		}
		c.C.Line("if (%s.id == %d) %s", p.Object, o.ID, c.fault(call, "format of "+o.Name, call.Args[0], 0, "0", func(uint64) record.Description {
			message := fmt.Sprintf("%s does not suit %s, whose format is %s", call.Name, o.Name, format)
			return record.Description{Message: message, Related: findings.Declared(o.Name, o.Pos), Cause: message}
		}))
	}
}

// effect checks the arguments of the functions that do more than compute.
func (c argumentCheck) effect(b lower.Builtin) {
	require := func(i int, broken, message string) {
		arg, t := b.Call.Args[i], b.Call.Args[i].Type()
		c.C.Line("if (%s %s) %s", b.Args[i].Code, broken, c.fault(b.Call, fmt.Sprint(i), arg, 0, emit.Bits(b.Args[i].Code, t), func(word uint64) record.Description {
			return record.Description{Message: b.Call.Name + " " + fmt.Sprintf(message, word)}
		}))
	}
	switch b.Call.Op {
	case "async_work_group_strided_copy":
		require(3, "== 0", "has the stride %d")
	case "work_group_broadcast":
		for i := 1; i < len(b.Args); i++ {
			require(i, fmt.Sprintf(">= cldbg_get_local_size(c, %d)", i-1), "has the local id %d, which is outside the group")
		}
	case "sub_group_broadcast":
		require(1, ">= get_sub_group_size()", "has the id %d, which is outside the sub-group")
	case builtin.AtomicWorkItemFence:
		require(0, "== 0", "has the flags %d, which name no memory")
	}
}

// atomic reports one that a generic pointer has led to private memory.
func (c argumentCheck) atomic(a lower.Atomic) {
	if a.Call.Op == builtin.AtomicInit || !a.Targets.Overlaps(c.Facts.In(types.Private)) {
		return
	}
	c.Memory.InSpace(a.Place, types.Private, func() {
		c.C.Line("%s", c.fault(a.Call, "space", a.Call.Args[0], 0, "0", func(uint64) record.Description {
			return record.Description{Message: a.Call.Name + " is given private memory"}
		}))
	})
}

package kernelgen

import (
	"fmt"
	"strings"
)

// Expressions have no side effects, so their order of evaluation cannot matter.

// uint returns an expression of type uint.
func (g *generator) uint(s scope, depth int) string {
	if depth == 0 {
		return g.leaf(s)
	}
	sub := func() string { return g.uint(s, g.IntN(depth)) }
	switch g.IntN(16) {
	case 0:
		return fmt.Sprintf("(%s %s (%s | 1u))", sub(), choose(g, "/", "%"), sub())
	case 1:
		return fmt.Sprintf("(%s ? %s : %s)", g.condition(s, depth-1), sub(), sub())
	case 2:
		return fmt.Sprintf("in[%s %% %du]", sub(), inputs)
	case 3:
		return fmt.Sprintf("table[%s & 3u]", sub())
	case 4:
		return fmt.Sprintf("%s(%s, %s)", choose(g, "min", "max", "rotate", "mul_hi", "hadd", "abs_diff", "MIX"), sub(), sub())
	case 5:
		return fmt.Sprintf("(%s).%s", g.vector(s, depth-1), choose(g, "x", "w", "s1", "hi.x", "wzyx.odd.y"))
	case 6:
		return fmt.Sprintf("(uint)(%s)(%s)", choose(g, "uchar", "short", "char", "ulong", "bool"), sub())
	case 7:
		return fmt.Sprintf("(%s(%s))", choose(g, "~", "-", "popcount", "clz"), sub())
	case 8:
		return fmt.Sprintf("(uint)((global const uchar *)in)[%s %% %du]", sub(), 4*inputs)
	case 9:
		if len(g.pure) > 0 {
			return fmt.Sprintf("%s(%s, %s)", choose(g, g.pure...), sharedArgs, sub())
		}
	case 10:
		return "(uint)" + g.condition(s, depth-1)
	}
	return "(" + operation(sub(), choose(g, "+", "-", "*", "^", "&", "|", ">>", "<<"), sub()) + ")"
}

// operation keeps the count of a shift below the width, since a larger one is a finding.
func operation(x, op, y string) string {
	if strings.HasPrefix(op, "<<") || strings.HasPrefix(op, ">>") {
		y = "(" + y + " & 31u)"
	}
	return x + " " + op + " " + y
}

func (g *generator) leaf(s scope) string {
	switch pick := g.IntN(8); {
	case pick == 0:
		return fmt.Sprintf("%du", g.IntN(32))
	case pick == 1:
		return choose(g, s.agreed...)
	case pick <= 3 || len(s.uints) == 0:
		return choose(g, s.counters...)
	}
	return g.place(s)
}

// place returns an lvalue of type uint.
func (g *generator) place(s scope) string {
	index := func() string { return fmt.Sprintf("[(%s + %du) %% 4u]", choose(g, s.counters...), g.IntN(4)) }
	switch pick := g.IntN(7); {
	case pick == 0 && len(s.vectors) > 0:
		return choose(g, s.vectors...) + choose(g, ".x", ".y", ".s2", ".hi.y")
	case pick == 1 && len(s.records) > 0:
		return choose(g, s.records...) + choose(g, ".count", ".lanes.z", ".list"+index())
	case pick == 2 && len(s.arrays) > 0:
		return choose(g, s.arrays...) + index()
	case pick == 3 && s.writes:
		return "mine" + index()
	}
	return choose(g, s.uints...)
}

// condition returns an int that is 0 or 1, and may differ between work-items.
func (g *generator) condition(s scope, depth int) string {
	switch pick := g.IntN(8); {
	case pick <= 1 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(s, depth-1), choose(g, "&&", "||"), g.condition(s, depth-1))
	case pick == 2:
		return fmt.Sprintf("(%s < %s)", g.factor(s), g.factor(s))
	case pick == 3:
		return fmt.Sprintf("%s(%s > %s)", choose(g, "any", "all"), g.vector(s, 0), g.vector(s, 0))
	}
	return fmt.Sprintf("(%s %% 3u %s 1u)", g.uint(s, depth), choose(g, "<", "==", "!=", ">="))
}

// agreed returns a uint that is the same in the whole group, though not always visibly.
func (g *generator) agreed(s scope) string {
	return fmt.Sprintf("(%s + %du)", choose(g, s.agreed...), g.IntN(6))
}

// vector returns an expression of type uint4.
func (g *generator) vector(s scope, depth int) string {
	if depth == 0 {
		if len(s.vectors) > 0 && g.IntN(3) > 0 {
			return choose(g, s.vectors...) + choose(g, "", "", ".wzyx", ".xxzz")
		}
		return fmt.Sprintf("((uint4)(%s, (uint2)(%s), %s))", g.leaf(s), g.leaf(s), g.leaf(s))
	}
	sub := func() string { return g.vector(s, depth-1) }
	switch g.IntN(7) {
	case 0:
		return fmt.Sprintf("vload4(%s %% %du, in)", g.leaf(s), inputs/4)
	case 1:
		return fmt.Sprintf("(%s > %s ? %s : %s)", sub(), sub(), sub(), sub())
	case 2:
		return fmt.Sprintf("(%s %s (%s | 1u))", sub(), choose(g, "/", "%"), sub())
	case 3:
		return fmt.Sprintf("%s(%s, %s)", choose(g, "min", "shuffle", "add_sat"), sub(), sub())
	case 4:
		return fmt.Sprintf("(%s * %s)", sub(), g.leaf(s))
	}
	return "(" + operation(sub(), choose(g, "+", "-", "^", ">>"), sub()) + ")"
}

// factor returns a float of a small magnitude. It is never a constant: a compiler
// that folds x * 1 + y * z may fuse the other product, or not, as it likes.
func (g *generator) factor(s scope) string {
	switch pick := g.IntN(4); {
	case pick == 0:
		return fmt.Sprintf("(float)((%s + n) %% 7u)", g.leaf(s))
	case pick == 1 && len(s.floats) > 0:
		return fmt.Sprintf("clamp(%s, -9.0f, 9.0f)", choose(g, s.floats...))
	}
	return fmt.Sprintf("real[%s %% %du]", g.leaf(s), inputs)
}

// float returns a sum of products, whose rounding shows whether a multiply and an add were fused.
func (g *generator) float(s scope) string {
	text := g.factor(s) + " * " + g.factor(s)
	for range g.IntN(3) {
		text += choose(g, " + ", " - ") + choose(g, "", "0.3f * ") + g.factor(s)
	}
	return text
}

package sema

import (
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// isIntrinsic reports whether name is the compiler's own business rather than a function's, with operands that may not be values.
func isIntrinsic(name string) bool {
	name, ok := strings.CutPrefix(name, "__builtin_")
	return ok && slices.Contains(strings.Fields(`inf inff huge_val huge_valf nan nanf expect assume types_compatible_p astype
		convertvector offsetof choose_expr constant_p classify_type object_size alloca`), name)
}

// intrinsic checks what looks like a call but is the compiler's own business. It returns nil for any other name.
func (c *callChecker) intrinsic(ident *syntax.Ident, args []syntax.Expr) ir.Expr {
	name, pos := ident.Name, c.at(ident)
	takes := func(n int) {
		if len(args) != n {
			failf(pos, "'%s' takes %s, but is given %d", name, diag.Count(n, "argument"), len(args))
		}
	}
	constant := func(kind types.Kind, bits uint64, text string) ir.Expr {
		return &ir.Const{Typed: typed(types.Scalar(kind), pos), Bits: bits, Text: text}
	}
	switch name {
	case "assert", "assert_r", "assert_r0":
		if c.body == nil || c.debugging() {
			failf(pos, "%s can only stand in a function", name)
		}
		takes(1)
		return &ir.Assert{
			Typed: typed(types.Scalar(types.Void), pos), Cond: c.exprs.condition(args[0]),
			Text: c.source.AssertText(c.tokens[ident.At]), Returns: name != "assert",
		}
	case "__builtin_inff", "__builtin_huge_valf":
		return constant(types.Float, uint64(math.Float32bits(float32(math.Inf(1)))), "INFINITY")
	case "__builtin_inf", "__builtin_huge_val":
		return constant(types.Double, math.Float64bits(math.Inf(1)), "HUGE_VAL")
	case "__builtin_nanf":
		return constant(types.Float, quietNaN32, "NAN")
	case "__builtin_nan":
		return constant(types.Double, quietNaN64, "NAN")
	case "__builtin_expect":
		takes(2)
		return c.casts.assignable(c.exprs.value(args[0]), types.Scalar(types.Long))
	case "__builtin_assume":
		takes(1)
		c.exprs.operandType(args[0])
		return coerce(intConst(0, pos), types.Scalar(types.Void))
	case "__builtin_types_compatible_p":
		takes(2)
		a, _ := c.exprs.operandType(args[0])
		if b, _ := c.exprs.operandType(args[1]); types.Identical(a, b) {
			return intConst(1, pos)
		}
		return intConst(0, pos)
	case "__builtin_astype", "__builtin_convertvector":
		takes(2)
		return c.retype(name, args[0], args[1], pos)
	case "__builtin_offsetof":
		takes(2)
		t, _ := c.exprs.operandType(args[0])
		_, offset := c.offsetOf(t, args[1])
		return &ir.Const{Typed: typed(types.SizeT(), pos), Bits: uint64(offset)}
	}
	return nil
}

const (
	quietNaN32 = 0x7fc00000
	quietNaN64 = 0x7ff8000000000000
)

// retype turns clang's conversion to a named type into the language's as_ or convert_ function.
func (c *callChecker) retype(intrinsic string, operand, target syntax.Expr, pos diag.Pos) ir.Expr {
	name := "convert_"
	if intrinsic == "__builtin_astype" {
		name = "as_"
	}
	t, _ := c.exprs.operandType(target)
	if t.IsNumeric() {
		name += types.VectorOf(t.Lane().Kind, t.Lanes()).String()
	}
	if !builtin.Exists(name) {
		unsupported(pos, "cldbg does not support %s to %s", intrinsic, t)
	}
	return c.callBuiltin(name, []ir.Expr{c.exprs.value(operand)}, pos)
}

// offsetOf follows a path such as a.b[2] into t.
func (c *callChecker) offsetOf(t *types.Type, path syntax.Expr) (*types.Type, int64) {
	c.enter(path.Token())
	defer c.leave()
	var name string
	var offset int64
	switch e := path.(type) {
	case *syntax.Ident:
		name = e.Name
	case *syntax.Member:
		t, offset = c.offsetOf(t, e.X)
		name = e.Name
	case *syntax.Index:
		t, offset = c.offsetOf(t, e.X)
		if t.Kind != types.Array {
			failf(c.at(e), "%s is not an array", t)
		}
		return t.Elem, offset + c.integer(e.Index, "an index")*int64(t.Elem.Size())
	default:
		failf(c.at(path), "expected a member's name")
	}
	for _, field := range findMember(t, name, c.at(path)) {
		t, offset = field.Type, offset+int64(field.Offset)
	}
	return t, offset
}

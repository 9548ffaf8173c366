package sema

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

const (
	maxAttributes    = 64
	maxAlignment     = 1 << 28
	defaultAlignment = 16 // of a bare "aligned", as in clang
	maxGroupSize     = 1<<31 - 1
)

// attributes are those of one declaration. Unknown ones are only passed on.
type attributes struct {
	texts                []string
	aligned              int
	lanes, vectorBytes   int64
	packed, overloadable bool
	required             [3]int
}

func (c *typeChecker) attributes(into *attributes, groups []*syntax.Attributes) {
	for _, group := range groups {
		for _, a := range group.List {
			if len(into.texts) == maxAttributes {
				exceedf(c.pos(a.Pos.Offset), "a declaration has more than %d attributes", maxAttributes)
			}
			// Clipped, since the declarators of one declaration share a start.
			into.texts = append(slices.Clip(into.texts), c.attribute(into, a))
		}
	}
}

// attribute notes a's meaning and returns its text, with no name of the user's left in it.
func (c *typeChecker) attribute(into *attributes, a *syntax.Attribute) string {
	pos, name := c.pos(a.Pos.Offset), strings.TrimSuffix(strings.TrimPrefix(a.Name, "__"), "__")
	args := func(n int) []syntax.Argument {
		if len(a.Args) != n {
			failf(pos, "attribute %s takes %s", name, diag.Count(n, "argument"))
		}
		return a.Args
	}
	switch name {
	case "packed":
		into.packed = true
	case "overloadable":
		into.overloadable = true
	case "aligned":
		n := defaultAlignment
		if len(a.Args) > 0 {
			n = c.alignment(args(1)[0])
		}
		into.aligned = max(into.aligned, n)
		return fmt.Sprintf("aligned(%d)", n)
	case "ext_vector_type":
		into.lanes = c.positive(args(1)[0], "a vector's length")
	case "vector_size":
		into.vectorBytes = c.positive(args(1)[0], "a vector's size")
	case "reqd_work_group_size", "work_group_size_hint":
		var size [3]int
		for i, arg := range args(3) {
			size[i] = int(c.positive(arg, "a work-group's size"))
		}
		if name == "reqd_work_group_size" {
			into.required = size
		}
		return fmt.Sprintf("%s(%d,%d,%d)", name, size[0], size[1], size[2])
	case "intel_reqd_sub_group_size":
		return fmt.Sprintf("%s(%d)", name, c.positive(args(1)[0], "a sub-group's size"))
	case "vec_type_hint":
		t, _ := c.exprs.operandType(args(1)[0])
		return fmt.Sprintf("%s(%s)", name, t.Resolved())
	case "cleanup", "mode", "address_space":
		unsupported(pos, "cldbg does not support the attribute %s", name)
	}
	return token.Spell(c.tokens[a.Pos.Offset:a.EndPos.Offset])
}

func (c *typeChecker) positive(e syntax.Expr, what string) int64 {
	n := c.integer(e, what)
	if n < 1 || n > maxGroupSize {
		failf(c.at(e), "%s cannot be %d", what, n)
	}
	return n
}

func (c *typeChecker) alignment(arg syntax.Expr) int {
	if name, ok := arg.(*syntax.TypeName); ok {
		return c.typeName(name).Align()
	}
	n := c.integer(arg, "an alignment")
	if n < 1 || n > maxAlignment || bits.OnesCount64(uint64(n)) != 1 {
		failf(c.at(arg), "an alignment must be a power of two, up to %d", maxAlignment)
	}
	return int(n)
}

// vectorize applies ext_vector_type or vector_size, if attrs has one.
func (c *typeChecker) vectorize(t *types.Type, attrs attributes, pos diag.Pos) *types.Type {
	if attrs.lanes == 0 && attrs.vectorBytes == 0 {
		return t
	}
	if t.Kind < types.Char || t.Kind > types.Double {
		failf(pos, "a vector cannot have lanes of type %s", t)
	}
	lanes := int(max(attrs.lanes, attrs.vectorBytes/int64(t.Size())))
	if !slices.Contains(types.Widths(), lanes) {
		unsupported(pos, "cldbg does not support vectors of %s", diag.Count(lanes, "lane"))
	}
	return qualifiedLike(types.VectorOf(t.Kind, lanes), t)
}

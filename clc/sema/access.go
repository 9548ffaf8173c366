package sema

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// qualifiedLike returns the type of a t that is part of an object of type whole.
func qualifiedLike(t, whole *types.Type) *types.Type {
	if t.Space == whole.Space && (t.Const || !whole.Const) && (t.Volatile || !whole.Volatile) {
		return t
	}
	part := *t
	part.Space, part.Const, part.Volatile = whole.Space, t.Const || whole.Const, t.Volatile || whole.Volatile
	if t.Kind == types.Array {
		part.Elem = qualifiedLike(t.Elem, whole)
	}
	return &part
}

// partType is qualifiedLike for a part of x, which may be a value and then has no qualifiers.
func partType(t *types.Type, x ir.Expr) *types.Type {
	if (t.Const || t.Volatile) && !ir.IsLvalue(x) {
		return t.Unqualified()
	}
	return qualifiedLike(t, x.Type())
}

func deref(pointer ir.Expr, pos diag.Pos) ir.Expr {
	if pointer.Type().Kind != types.Pointer {
		failf(pos, "%s is not a pointer", pointer.Type())
	}
	return &ir.Deref{Typed: typed(pointer.Type().Elem, pos), X: pointer}
}

func (c *exprChecker) address(x ir.Expr, pos diag.Pos) ir.Expr {
	switch x.(type) {
	case *ir.Swizzle, *ir.Lane:
		failf(pos, "a vector's lane has no address")
	}
	if !ir.IsLvalue(x) {
		failf(pos, "this value of type %s has no address", x.Type())
	}
	checkElement(x.Type(), "a pointer to", pos)
	return &ir.Addr{Typed: typed(c.Pointers.PointerTo(x.Type()), pos), X: x}
}

func (c *exprChecker) index(e *syntax.Index) ir.Expr {
	x, index := c.expr(e.X), c.expr(e.Index)
	pos := x.Pos()
	if x.Type().Kind.IsInteger() && (index.Type().Kind == types.Pointer || index.Type().Kind == types.Array) {
		x, index = index, x
	}
	index = needInteger(c.load(index), "an index")
	switch t := x.Type(); t.Kind {
	case types.Vector:
		return &ir.Lane{Typed: typed(qualifiedLike(t.Elem, t), pos), X: x, Index: index}
	case types.Array:
		return &ir.Index{Typed: typed(t.Elem, pos), X: x, Index: index}
	case types.Pointer:
		needComplete(t.Elem, "the element", pos)
		return &ir.Index{Typed: typed(t.Elem, pos), X: c.load(x), Index: index}
	}
	failf(c.at(e), "%s is not an array, a pointer or a vector", x.Type().Unqualified())
	return nil
}

func (c *exprChecker) member(e *syntax.Member) ir.Expr {
	x, pos := c.expr(e.X), c.at(e)
	// As in GDB, the debugger's "." looks through a pointer.
	if e.Arrow || c.debugging() && x.Type().Kind == types.Pointer {
		x = deref(c.load(x), x.Pos())
	}
	if t := x.Type(); t.Kind == types.Vector {
		lanes := swizzleLanes(e.Name, t.Len)
		if lanes == nil && c.debugging() {
			failf(pos, "Invalid OpenCL vector component accessor %.40s", e.Name) // GDB's words
		} else if lanes == nil {
			failf(pos, "%s has no component '%.40s'", t.Unqualified(), e.Name)
		}
		return &ir.Swizzle{Typed: typed(qualifiedLike(types.VectorOf(t.Elem.Kind, len(lanes)), t), x.Pos()), X: x, Lanes: lanes}
	}
	for _, field := range findMember(x.Type(), e.Name, pos) {
		x = &ir.Member{Typed: typed(partType(field.Type, x), x.Pos()), X: x, Field: field}
	}
	return x
}

// findMember returns the fields that lead to a member of t.
func findMember(t *types.Type, name string, pos diag.Pos) []*types.Field {
	if t.Record == nil {
		err := diag.Errorf(pos, "%s has no member '%s': it is not a struct, a union or a vector", t.Unqualified(), name)
		if t.Kind == types.Pointer {
			err.Hint = "use '->'"
		}
		fail(err)
	}
	needComplete(t, "the object", pos)
	path := t.Record.Find(name)
	if path == nil {
		failSeeing(t.Record.Pos, "it is declared here", diag.Errorf(pos, "%s has no member '%s'", t.Unqualified(), name))
	}
	return path
}

// swizzleLanes returns the lanes of a vector that name picks, or nil.
func swizzleLanes(name string, width int) (lanes []int) {
	half := (width + 1) / 2
	every := func(first, step int) []int {
		for i := range half {
			lanes = append(lanes, first+i*step)
		}
		return lanes
	}
	switch name {
	case "lo":
		return every(0, 1)
	case "hi":
		return every(half, 1)
	case "even":
		return every(0, 2)
	case "odd":
		return every(1, 2)
	}
	letters, alphabet := name, "xyzw"
	switch name[0] {
	case 's', 'S':
		letters, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
	case 'r', 'g', 'b', 'a':
		alphabet = "rgba"
	}
	for _, letter := range letters {
		lane := strings.IndexRune(alphabet, letter)
		if lane < 0 || lane >= width {
			return nil
		}
		lanes = append(lanes, lane)
	}
	if len(lanes) != 1 && !slices.Contains(types.Widths(), len(lanes)) {
		return nil
	}
	return lanes
}

// modifiable checks e as the target of an assignment.
func (c *exprChecker) modifiable(e syntax.Expr) ir.Expr {
	x := c.expr(e)
	t, why := x.Type(), ""
	switch {
	case !ir.IsLvalue(x):
		why = "it is a value, not an object"
	case t.Kind == types.Array && !c.debugging():
		why = "it is an array"
	case t.Kind == types.Image || !isComplete(t):
		why = "it has the type " + t.Unqualified().String()
	case t.Space == types.Constant:
		why = "it is in the constant address space"
	case repeatsLane(x):
		why = "it names a lane twice"
	case c.debugging(): // which may change what the program may not
	case t.Const:
		why = "it is const"
	case c.records[t.Record].hasConst:
		why = "it has a const member"
	case t.Atomic:
		why = "it is atomic; use atomic_store"
	}
	if why != "" {
		failf(x.Pos(), "cannot assign to '%.80s': %s", ir.Text(x), why)
	}
	return x
}

func repeatsLane(x ir.Expr) bool {
	swizzle, ok := x.(*ir.Swizzle)
	if !ok {
		return false
	}
	seen := 0
	for _, lane := range swizzle.Lanes {
		if seen&(1<<lane) != 0 {
			return true
		}
		seen |= 1 << lane
	}
	return false
}

// artificialArray checks the debugger's X@n.
func (c *exprChecker) artificialArray(e *syntax.Binary, pos diag.Pos) ir.Expr {
	if !c.debugging() {
		failf(pos, "stray character '@'")
	}
	x := c.expr(e.X)
	c.address(x, pos)
	needComplete(x.Type(), "the element", pos)
	return &ir.Repeat{Typed: typed(sizedArray(x.Type(), c.repetitions(e.Y), pos), x.Pos()), X: x}
}

// repetitions returns the n of X@n.
func (c *exprChecker) repetitions(e syntax.Expr) int64 {
	const what = "the count after '@'"
	if c.live == nil {
		return c.types.positive(e, what)
	}
	n, err := c.live(needInteger(c.value(e), what))
	if err != nil {
		failf(c.at(e), "%s has no value: %v", what, err)
	}
	if n < 1 || n > maxGroupSize {
		failf(c.at(e), "%s cannot be %d", what, n)
	}
	return n
}

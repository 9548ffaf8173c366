package ir

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Expr is an expression. Parentheses leave no node, and sizeof, vec_step and
// enumerators are already Consts.
//
// VarRef, Deref, Index, String and Compound are lvalues, and so are a Member, a
// Swizzle and a Lane of an lvalue. An lvalue names an object and its type keeps
// the qualifiers and the space. Reading one is always an explicit Load, and an
// array becomes a pointer only through Decay.
type Expr interface {
	Type() *types.Type
	Pos() diag.Pos
}

// Typed is what every expression has.
type Typed struct {
	T  *types.Type
	At diag.Pos // of the operator for Binary and Assign, else of the first token
}

// Type returns the expression's type.
func (t *Typed) Type() *types.Type { return t.T }

// Pos returns where reports about the expression point.
func (t *Typed) Pos() diag.Pos { return t.At }

// Op is an operator, as it is spelled.
type Op string

type (
	// Const is a scalar constant.
	Const struct {
		Typed
		Bits    uint64 // an integer extended to 64 bits by its sign, or a float's own encoding
		Text    string // how the user wrote it, for messages; may be ""
		Builtin bool   // Text is a name that the device knows, and whose value it decides
	}

	// String is a string literal, an array of __constant char.
	String struct {
		Typed
		Value string // without the final zero
	}

	// VarRef names a variable.
	VarRef struct {
		Typed
		Var *Var
	}

	// Deref is *X. p->f is a Member of a Deref.
	Deref struct {
		Typed
		X Expr
	}

	// Index is X[Index], where X is a pointer or an array that has not decayed.
	Index struct {
		Typed
		X, Index Expr
	}

	// Member is X.Field. A member of an anonymous record takes two.
	Member struct {
		Typed
		X     Expr
		Field *types.Field
	}

	// Swizzle picks lanes of a vector. Lane 3 of a 3-vector (from .hi or .odd) is undefined.
	Swizzle struct {
		Typed
		X     Expr
		Lanes []int
	}

	// Lane is X[Index] of a vector.
	Lane struct {
		Typed
		X, Index Expr
	}

	// Compound is a compound literal, (T){…}.
	Compound struct {
		Typed
		Init Expr
	}

	// Load reads the lvalue X, which is not an array.
	Load struct {
		Typed
		X Expr
	}

	// Addr is &X, or with Decay the pointer to the first element of the array X.
	Addr struct {
		Typed
		X     Expr
		Decay bool
	}

	// Convert is a cast or an implicit conversion: between scalars, pointers and
	// integers, to void, from an integer to a sampler or event, or from a scalar
	// of the lane's type to a vector.
	Convert struct {
		Typed
		X        Expr
		Explicit bool
	}

	// Unary is + - ~ or !. X is already promoted, except for !.
	Unary struct {
		Typed
		Op Op
		X  Expr
	}

	// Binary is any binary operator but assignment; "," too. The operands have
	// one type, with these exceptions: "," and the scalar && and || take them as
	// they are; a shift promotes each alone, and may shift a vector by a scalar;
	// and in pointer ± integer the pointer is X.
	Binary struct {
		Typed
		Op   Op
		X, Y Expr
	}

	// Assign is X = Y, with Y converted to X's type, or X Op= Y, with Y converted
	// as in a Binary whose left operand has the type Via. ++X is X += 1.
	Assign struct {
		Typed
		Op      Op // "" or the operator without its "="
		X, Y    Expr
		Via     *types.Type
		Step    bool // written as ++ or --
		Postfix bool // yields the old value
	}

	// Cond is Cond ? Then : Else, with both arms converted to its type.
	// A vector condition evaluates both arms and selects by lane.
	Cond struct {
		Typed
		Cond, Then, Else Expr
	}

	// Call calls one of the program's functions. Args are converted.
	Call struct {
		Typed
		Func *Func
		Args []Expr
	}

	// Builtin calls a function of the language. Args are converted to the chosen
	// overload's parameters; a pointer keeps its own space. PRINT is "printf",
	// whose scalar arguments are promoted, except that a float stays a float.
	Builtin struct {
		Typed
		*builtin.Func
		Args []Expr
	}

	// Assert is assert, assert_r or assert_r0. Its type is void.
	Assert struct {
		Typed
		Cond    Expr
		Text    string // the condition as the user wrote it
		Returns bool   // on failure the function returns, with zero if it has a result
	}

	// VectorLit is (T)(Parts…): scalars of the lane's type and shorter vectors, filling every lane.
	VectorLit struct {
		Typed
		Parts []Expr
	}

	// InitList initialises an array, struct or union. Braces are all explicit and
	// designators resolved; a char array may take a String instead.
	InitList struct {
		Typed
		Elems []InitElem // by rising Index; what is left out is zero
	}

	// StmtExpr is ({ Body; Result; }).
	StmtExpr struct {
		Typed
		Body   *Block // without the last expression
		Result Expr   // or nil
	}

	// Extern is a name that only the debugger's expressions have, such as $1.
	Extern struct {
		Typed
		Name string
	}

	// Repeat is the debugger's X@n: the array lvalue that starts at the lvalue X.
	Repeat struct {
		Typed
		X Expr
	}
)

// InitElem gives the element or field with that index a value of its type.
type InitElem struct {
	Index int
	Value Expr
}

// IsLvalue reports whether e names an object.
func IsLvalue(e Expr) bool {
	switch e := e.(type) {
	case *VarRef, *Deref, *String, *Compound, *Repeat:
		return true
	case *Index:
		return e.X.Type().Kind == types.Pointer || IsLvalue(e.X)
	case *Member:
		return IsLvalue(e.X)
	case *Swizzle:
		return IsLvalue(e.X)
	case *Lane:
		return IsLvalue(e.X)
	}
	return false
}

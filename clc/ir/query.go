package ir

import (
	"slices"

	"github.com/cldbg/cldbg/diag"
)

// Has reports whether n or a node below it is an N that passes a test.
func Has[N Node](n Node, test func(N) bool) (found bool) {
	Walk(n, func(n Node) bool {
		candidate, ok := n.(N)
		found = found || ok && test(candidate)
		return !found
	})
	return found
}

// IsConstant reports whether e is made of literals, by operations that cannot fail.
func IsConstant(e Expr) bool {
	return !Has(e, func(n Node) bool {
		switch n := n.(type) {
		case *Const, *String, *Unary, *VectorLit, *Convert:
			return false
		case *Binary:
			return n.Op.Divides()
		}
		return true
	})
}

// Operator returns the parts of a binary operator or an assignment. For anything else they are empty.
func Operator(e Expr) (op Op, x, y Expr) {
	switch e := e.(type) {
	case *Binary:
		return e.Op, e.X, e.Y
	case *Assign:
		return e.Op, e.X, e.Y
	}
	return "", nil, nil
}

// Divides reports whether op is / or %.
func (op Op) Divides() bool { return op == "/" || op == "%" }

// Compares reports whether op is a comparison.
func (op Op) Compares() bool { return slices.Contains([]Op{"==", "!=", "<", "<=", ">", ">="}, op) }

// PosOf returns where a node is reported. For an assignment that is what it assigns to, unless it divides.
func PosOf(node Node, fallback diag.Pos) diag.Pos {
	switch node := node.(type) {
	case *Assign:
		if !node.Op.Divides() {
			return node.X.Pos()
		}
		return node.Pos()
	case Expr:
		return node.Pos()
	case Stmt:
		return node.Info().Pos
	case *Var:
		return node.Pos
	}
	return fallback
}

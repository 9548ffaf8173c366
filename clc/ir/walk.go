package ir

// Node is a Stmt or an Expr.
type Node any

// Walk calls visit for n and, wherever it returns true, for the nodes below, in source order.
func Walk(n Node, visit func(Node) bool) {
	if n != nil && visit(n) {
		Children(n, func(child Node) { Walk(child, visit) })
	}
}

// Contains reports whether n or any node below it is a T.
func Contains[T Node](n Node) (found bool) {
	Walk(n, func(n Node) bool {
		_, is := n.(T)
		found = found || is
		return !found
	})
	return found
}

// Children calls visit for each node directly below n.
func Children(n Node, visit func(Node)) {
	each := func(nodes ...Node) {
		for _, child := range nodes {
			if child != nil {
				visit(child)
			}
		}
	}
	list := func(exprs []Expr) {
		for _, e := range exprs {
			visit(e)
		}
	}
	switch n := n.(type) {
	case *Block:
		for _, s := range n.List {
			visit(s)
		}
	case *Decl:
		for _, v := range n.Vars {
			each(v.Init)
		}
	case *ExprStmt:
		visit(n.X)
	case *If:
		each(n.Cond, n.Then, n.Else)
	case *Loop:
		each(n.Init, n.Cond, n.Body, n.Post)
	case *Switch:
		each(n.Tag, n.Body)
	case *Case:
		each(n.Body)
	case *Label:
		each(n.Body)
	case *Return:
		each(n.X)
	case *Asm:
		for _, operands := range [][]AsmOperand{n.Outputs, n.Inputs} {
			for _, operand := range operands {
				visit(operand.X)
			}
		}
	case *Deref:
		visit(n.X)
	case *Index:
		each(n.X, n.Index)
	case *Member:
		visit(n.X)
	case *Swizzle:
		visit(n.X)
	case *Lane:
		each(n.X, n.Index)
	case *Compound:
		visit(n.Init)
	case *Load:
		visit(n.X)
	case *Addr:
		visit(n.X)
	case *Convert:
		visit(n.X)
	case *Unary:
		visit(n.X)
	case *Binary:
		each(n.X, n.Y)
	case *Assign:
		each(n.X, n.Y)
	case *Cond:
		each(n.Cond, n.Then, n.Else)
	case *Call:
		list(n.Args)
	case *Builtin:
		list(n.Args)
	case *Assert:
		visit(n.Cond)
	case *VectorLit:
		list(n.Parts)
	case *InitList:
		for _, elem := range n.Elems {
			visit(elem.Value)
		}
	case *StmtExpr:
		each(n.Body, n.Result)
	case *Repeat:
		visit(n.X)
	}
}

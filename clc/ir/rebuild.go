package ir

// Rebuild returns a copy of e with what replace gives for each of its operands.
// An expression with none, a list and a statement expression are returned as they are.
func Rebuild(e Expr, replace func(Expr) Expr) Expr {
	list := func(exprs []Expr) []Expr {
		replaced := make([]Expr, len(exprs))
		for i, e := range exprs {
			replaced[i] = replace(e)
		}
		return replaced
	}
	switch e := e.(type) {
	case *Deref:
		return &Deref{e.Typed, replace(e.X)}
	case *Index:
		return &Index{e.Typed, replace(e.X), replace(e.Index)}
	case *Member:
		return &Member{e.Typed, replace(e.X), e.Field}
	case *Swizzle:
		return &Swizzle{e.Typed, replace(e.X), e.Lanes}
	case *Lane:
		return &Lane{e.Typed, replace(e.X), replace(e.Index)}
	case *Repeat:
		return &Repeat{e.Typed, replace(e.X)}
	case *Load:
		return &Load{e.Typed, replace(e.X)}
	case *Addr:
		return &Addr{e.Typed, replace(e.X), e.Decay}
	case *Convert:
		return &Convert{e.Typed, replace(e.X), e.Explicit}
	case *Unary:
		return &Unary{e.Typed, e.Op, replace(e.X)}
	case *Binary:
		return &Binary{e.Typed, e.Op, replace(e.X), replace(e.Y)}
	case *Cond:
		return &Cond{e.Typed, replace(e.Cond), replace(e.Then), replace(e.Else)}
	case *Call:
		return &Call{e.Typed, e.Func, list(e.Args)}
	case *Builtin:
		return &Builtin{e.Typed, e.Func, list(e.Args)}
	case *VectorLit:
		return &VectorLit{e.Typed, list(e.Parts)}
	}
	return e
}

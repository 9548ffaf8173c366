package syntax

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/token"
)

// expression = assignment { "," assignment }
func (p *parser) expr() Expr {
	x := p.assignment()
	for p.is(",") {
		x = &Binary{At: p.next(), Op: ",", X: x, Y: p.assignment()}
	}
	return x
}

// assignment = conditional [ "=" initializer | assignment-operator assignment ]
func (p *parser) assignment() Expr {
	p.enter()
	x := p.conditional()
	switch op := p.peek().Value; op {
	case "=":
		x = &Binary{At: p.next(), Op: op, X: x, Y: p.initializer()} // braces are for the debugger, as in GDB
	case "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		x = &Binary{At: p.next(), Op: op, X: x, Y: p.assignment()}
	}
	p.leave()
	return x
}

// conditional = binary [ "?" [ expression ] ":" conditional ]
func (p *parser) conditional() Expr {
	x := p.binary(1)
	if !p.is("?") {
		return x
	}
	p.enter()
	cond := &Cond{At: p.next(), Cond: x}
	if !p.is(":") {
		cond.Then = p.expr()
	}
	p.expect(":")
	cond.Else = p.conditional()
	p.leave()
	return cond
}

// precedence leaves room for GDB's "@", which binds less tightly than "+" and more than "<<".
func precedence(op string) int {
	if op == "@" {
		return precedence("+") - 1
	}
	return 2 * ir.Op(op).Precedence()
}

// binary = unary { operator unary }, taking only operators of the lowest precedence or above
func (p *parser) binary(lowest int) Expr {
	x := p.unary()
	for chain := 0; ; chain++ {
		op := p.peek().Value
		level := precedence(op)
		if level < lowest {
			return x
		}
		p.checkDepth(chain, p.at())
		x = &Binary{At: p.next(), Op: op, X: x, Y: p.binary(level + 1)}
	}
}

// unary = prefix-operator unary | "sizeof" ( "(" type-name ")" | unary ) | cast | postfix
func (p *parser) unary() Expr {
	switch op := p.peek().Value; op {
	case "+", "-", "~", "!", "*", "&", "++", "--":
		return &Unary{At: p.next(), Op: op, X: p.operand()}
	case "__extension__":
		p.next()
		return p.operand()
	case "sizeof", "_Alignof", "vec_step":
		return &Unary{At: p.next(), Op: op, X: p.measured()}
	}
	if !p.startsCast() {
		return p.postfix(p.primary())
	}
	cast := p.castType()
	if p.is("{") {
		return p.compound(cast)
	}
	cast.X = p.operand()
	return cast
}

func (p *parser) operand() Expr {
	p.enter()
	x := p.unary()
	p.leave()
	return x
}

func (p *parser) startsCast() bool { return p.is("(") && p.startsType(p.at()+1) }

func (p *parser) castType() *Cast {
	cast := &Cast{At: p.next(), Type: p.typeName()}
	p.expect(")")
	return cast
}

func (p *parser) compound(cast *Cast) Expr {
	cast.X = p.initializer()
	return p.postfix(cast)
}

// measured parses the operand of sizeof and its kin.
func (p *parser) measured() Expr {
	if !p.startsCast() {
		return p.operand()
	}
	cast := p.castType()
	if p.is("{") {
		return p.compound(cast)
	}
	return cast.Type
}

// postfix = primary { "[" expression "]" | "(" arguments ")" | "." name | "->" name | "++" | "--" }
func (p *parser) postfix(x Expr) Expr {
	for {
		switch op := p.peek().Value; op {
		case "[":
			x = &Index{At: p.next(), X: x, Index: p.expr()}
			p.expect("]")
		case "(":
			x = &Call{At: p.next(), Func: x, Args: p.arguments()}
		case ".", "->":
			p.next()
			member := &Member{X: x, Arrow: op == "->"}
			member.At, member.Name = p.identifier()
			x = member
		case "++", "--":
			x = &Postfix{At: p.next(), Op: op, X: x}
		default:
			return x
		}
	}
}

func (p *parser) arguments() (args []Expr) {
	for more := !p.is(")"); more; more = p.accept(",") {
		args = append(args, p.argument())
	}
	p.expect(")")
	return args
}

// argument = type-name | assignment
func (p *parser) argument() Expr {
	if p.startsType(p.at()) {
		return p.typeName()
	}
	return p.assignment()
}

func (p *parser) attributeArgument() Argument {
	if p.is(")") {
		return nil
	}
	return p.argument()
}

// primary = name | literal | string { string } | "(" expression ")" | "(" block ")" | generic | block-literal
func (p *parser) primary() Expr {
	switch t := p.peek(); {
	case t.Type == classIdent:
		if p.namesType(t.Value) {
			p.failf(p.at(), "expected an expression, but '%s' is a type", t.Value)
		}
		return &Ident{At: p.next(), Name: t.Value}
	case t.Type == classString:
		s := &Strings{At: At(p.at())}
		for ; p.peek().Type == classString; s.Count++ {
			p.next()
		}
		return s
	case t.Value == "(":
		return p.parenthesised()
	case t.Value == "_Generic":
		return p.generic()
	case t.Value == "^" && p.Version >= 200:
		return p.blockLiteral()
	}
	if kind := p.token(p.at()).Kind; p.peek().EOF() || kind != token.Number && kind != token.Char {
		p.expected(p.at(), "an expression")
	}
	return &Literal{p.next()}
}

func (p *parser) parenthesised() (x Expr) {
	if at := p.next(); p.is("{") {
		x = &StmtExpr{At: at, Body: p.block()}
	} else {
		x = &Paren{At: at, X: p.expr()}
	}
	p.expect(")")
	return x
}

// generic = "_Generic" "(" assignment { "," ( type-name | "default" ) ":" assignment } ")"
func (p *parser) generic() Expr {
	g := &Generic{At: p.next()}
	p.expect("(")
	g.X = p.assignment()
	for p.accept(",") {
		var choice Choice
		if !p.accept("default") {
			choice.Type = p.typeName()
		}
		p.expect(":")
		choice.X = p.assignment()
		g.Choices = append(g.Choices, choice)
	}
	p.expect(")")
	return g
}

// block-literal = "^" [ result and parameters ] "{" … "}"
func (p *parser) blockLiteral() Expr {
	literal := &BlockLiteral{p.next()}
	for !p.is("{") && !p.is(";") && !p.peek().EOF() {
		p.next()
	}
	end := p.after(p.at())
	p.expect("{")
	p.skipTo(end)
	return literal
}

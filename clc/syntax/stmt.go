package syntax

// block = "{" { local-labels } { declaration | statement } "}"
func (p *parser) block() *Block {
	p.enter()
	scope := p.openScope()
	b := &Block{At: p.expect("{"), Labels: p.localLabels()}
	for !p.is("}") {
		if p.peek().EOF() {
			p.failf(b.Token(), "this '{' is never closed")
		}
		if p.startsDeclaration() {
			b.List = append(b.List, p.declaration(inBlock))
		} else {
			b.List = append(b.List, p.statement())
		}
	}
	b.End = p.next()
	p.closeScope(scope)
	p.leave()
	return b
}

// local-labels = "__label__" name { "," name } ";"
func (p *parser) localLabels() (names []string) {
	for ; p.accept("__label__"); p.expect(";") {
		for more := true; more; more = p.accept(",") {
			_, name := p.identifier()
			names = append(names, name)
		}
	}
	return names
}

// pastAttributes returns the index of the next token that is not part of an
// attribute, since both declarations and statements may start with some.
func (p *parser) pastAttributes() int {
	for i := p.at(); ; {
		switch p.token(i).Text {
		case "__attribute__", "__attribute":
			i = p.after(i + 1)
		case "__extension__":
			i++
		default:
			return i
		}
	}
}

func (p *parser) startsDeclaration() bool {
	i := p.pastAttributes()
	return p.token(i).Is("_Static_assert") || p.startsType(i) && !p.token(i+1).Is(":")
}

func (p *parser) statement() Stmt {
	p.skipTo(p.pastAttributes()) // hints, such as opencl_unroll_hint, that change no result
	t := p.peek()
	if t.Type == classIdent {
		switch class, text := p.classify(p.at() + 1); {
		case text == ":":
			return parse[Label](p)
		case class == classIdent:
			if _, declared := p.names[t.Value]; !declared {
				p.unknownType(p.at())
			}
		}
		return p.exprStmt()
	}
	switch t.Value {
	case "{":
		return p.block()
	case "if":
		return parse[If](p)
	case "while":
		return parse[While](p)
	case "do":
		return parse[Do](p)
	case "for":
		defer p.closeScope(p.openScope())
		return parse[For](p)
	case "switch":
		return parse[Switch](p)
	case "case", "default":
		return parse[Case](p)
	case "break", "continue", "goto":
		return parse[Jump](p)
	case "return":
		return parse[Return](p)
	case "asm":
		return parse[Asm](p)
	}
	return p.exprStmt()
}

// expression-statement = [ expression ] ";"
func (p *parser) exprStmt() *ExprStmt {
	s := &ExprStmt{At: At(p.at())}
	if !p.is(";") {
		s.X = p.expr()
	}
	p.expect(";")
	return s
}

// for-init = declaration | expression-statement
func (p *parser) forInit() Stmt {
	if p.startsDeclaration() {
		return p.declaration(inBlock)
	}
	return p.exprStmt()
}

func (p *parser) body() Body {
	if p.startsDeclaration() {
		p.failf(p.at(), "a declaration here needs braces around it")
	}
	return p.statement()
}

// labelled is empty where a label stands before a declaration or a closing brace.
func (p *parser) labelled() Labelled {
	if p.is("}") || p.startsDeclaration() {
		return &ExprStmt{At: At(p.at() - 1)}
	}
	return p.statement()
}

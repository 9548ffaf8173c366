package syntax

import "slices"

// An old-style definition names its parameters first and declares them before the body: int f(a, b) float b; { … }

// bareParameter reads a parameter that is only a name, and otherwise returns nil.
func (p *parser) bareParameter() *TypeName {
	t, next := *p.peek(), p.token(p.at()+1)
	if t.Type != classIdent || p.namesType(t.Value) || !next.Is(",") && !next.Is(")") {
		return nil
	}
	name := &Name{Pos: t.Pos, Text: t.Value}
	bare := &TypeName{At: p.next(), Specifiers: &Specifiers{Pos: t.Pos}, Declarator: &Declarator{Pos: t.Pos, Name: name}}
	p.bare = append(p.bare, bare)
	return bare
}

// parameterDeclarations gives types to the bare parameters, if all of list is bare and a body follows. The rest are ints.
func (p *parser) parameterDeclarations(list *Suffix) {
	if !slices.Equal(p.bare, list.Parameters()) || len(p.bare) == 0 || !p.is("{") && !p.startsType(p.at()) {
		return
	}
	byName := map[string]*TypeName{}
	for _, param := range p.bare {
		byName[param.Declarator.Name.Text] = param
	}
	for p.bare = nil; !p.is("{"); p.expect(";") {
		specifiers := p.specifiers("'{'")
		for more := true; more; more = p.accept(",") {
			at, declarator := p.at(), parse[Declarator](p)
			name := declarator.Identifier()
			if name == nil || byName[name.Text] == nil {
				p.expected(at, "the name of a parameter")
			}
			byName[name.Text].Specifiers, byName[name.Text].Declarator = specifiers, declarator
		}
	}
}

// refuseBare reports a bare name that no old-style definition has taken: it was meant as a type.
func (p *parser) refuseBare() {
	if len(p.bare) > 0 {
		p.unknownType(p.bare[0].Token())
	}
}

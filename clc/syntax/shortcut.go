package syntax

import "github.com/cldbg/cldbg/clc/token"

// Nearly every declaration in a large program is like "const uint x". Taking
// those without participle's reflection halves the time to parse hashcat's units.

// plainSpecifiers reads { modifier } ( basic | typedef-name ) if no specifier follows, and otherwise returns nil.
func (p *parser) plainSpecifiers() *Specifiers {
	before := p.lex.MakeCheckpoint()
	s := &Specifiers{Pos: p.peek().Pos}
	for p.peek().Type == classModifier {
		s.Before.Words = append(s.Before.Words, p.lex.Next().Value)
	}
	if t := p.lex.Next(); t.Type == classBasic {
		s.Basic = []string{t.Value}
	} else if t.Type == classIdent && p.namesType(t.Value) {
		s.Type = &Name{Pos: t.Pos, Text: t.Value}
	}
	next := p.peek()
	if s.Basic == nil && s.Type == nil || next.Type != classIdent && next.Type != classOther {
		p.lex.LoadCheckpoint(before)
		return nil
	}
	s.EndPos = next.Pos
	return s
}

// declarator reads { "*" } [ name ] { "[" number "]" } itself if nothing of the declarator follows, and otherwise uses the grammar.
func (p *parser) declarator() *Declarator {
	before := p.lex.MakeCheckpoint()
	d := &Declarator{Pos: p.peek().Pos}
	for p.is("*") {
		d.Pointers = append(d.Pointers, &Pointer{Pos: p.lex.Next().Pos})
	}
	if t := p.peek(); t.Type == classIdent {
		d.Name = &Name{Pos: t.Pos, Text: p.lex.Next().Value}
	}
	for p.is("[") && p.token(p.at()+1).Kind == token.Number && p.token(p.at()+2).Is("]") {
		d.Suffixes = append(d.Suffixes, &Suffix{Pos: p.lex.Next().Pos, Array: true, Length: &Literal{p.next()}})
		p.next()
	}
	if p.is("=") || p.is(",") || p.is(";") || p.is(")") {
		return d
	}
	p.lex.LoadCheckpoint(before)
	return parse[Declarator](p)
}

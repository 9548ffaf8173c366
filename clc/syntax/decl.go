package syntax

import (
	"slices"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

const maxSpecifiers = 64

// place is where a declaration stands.
type place uint8

const (
	inFile place = iota
	inBlock
	inRecord
)

// startsType reports whether specifiers begin at token i.
func (p *parser) startsType(i int) bool {
	switch class, text := p.classify(i); class {
	case classIdent:
		return p.namesType(text)
	case classModifier, classBasic:
		return text != "__extension__"
	case classKeyword:
		return slices.Contains([]string{"struct", "union", "enum", "typeof", "_Atomic", "_Alignas", "__attribute__"}, text)
	}
	return false
}

// declaration = static-assert | specifiers [ item { "," item } ] ";" | specifiers declarator block
// item        = declarator [ "=" initializer ]
func (p *parser) declaration(where place) Stmt {
	if p.is("_Static_assert") {
		return parse[StaticAssert](p)
	}
	p.params = 0
	d := &Declaration{At: At(p.at()), Specifiers: p.specifiers("a declaration")}
	defer func() { d.End = p.at() }()
	if p.accept(";") {
		return d
	}
	for more := true; more; more = p.accept(",") {
		item := Item{Declarator: parse[Declarator](p)}
		name := item.Declarator.Identifier()
		if name == nil {
			p.expected(p.at(), "a name")
		}
		if where != inRecord {
			p.declare(name, d.Specifiers.Has("typedef"))
		}
		params := item.Declarator.Function()
		if params != nil && where == inFile {
			p.parameterDeclarations(params)
		}
		p.refuseBare()
		if p.accept("asm") { // a name for the linker or a register
			item.Renamed = true
			p.skipTo(p.after(p.at()))
			p.skipTo(p.pastAttributes())
		}
		if params != nil && p.is("{") && len(d.Items) == 0 {
			if where != inFile {
				p.failf(name.Pos.Offset, "function '%s' is defined inside another; is a '}' missing?", name.Text)
			}
			d.Items, d.Body = []Item{item}, p.functionBody(params)
			return d
		}
		if p.is(":") {
			p.failf(p.at(), "OpenCL C has no bit-fields")
		}
		if p.accept("=") {
			item.Init = p.initializer()
		}
		d.Items = append(d.Items, item)
	}
	p.expect(";")
	return d
}

func (p *parser) functionBody(params *Suffix) *Block {
	defer p.closeScope(p.openScope())
	for _, param := range params.Parameters() {
		p.declare(param.Declarator.Identifier(), false)
	}
	return p.block()
}

// Has reports whether a modifier is among the specifiers.
func (s *Specifiers) Has(word string) bool {
	return slices.Contains(s.Before.Words, word) || slices.Contains(s.Basic, word) || slices.Contains(s.After.Words, word)
}

func (p *parser) specifiers(what string) *Specifiers {
	s := parse[Specifiers](p)
	if s.EndPos.Offset == s.Pos.Offset {
		if p.peek().Type == classIdent {
			p.unknownType(p.at())
		}
		p.expected(p.at(), what)
	}
	if len(s.Before.Words)+len(s.Basic)+len(s.After.Words) > maxSpecifiers {
		p.exceedf(s.Pos.Offset, "a declaration has more than %d specifiers", maxSpecifiers)
	}
	return s
}

func (p *parser) unknownType(at int) {
	name := p.token(at)
	err := diag.Errorf(name.Pos, "unknown type name '%s'", name.Text)
	err.Hint = token.MacroHint(name.Text)
	diag.Fail(err)
}

// type-specifier = record | enum | typeof | typedef-name
func (p *parser) typeSpecifier() TypeSpecifier {
	switch t := p.peek(); t.Value {
	case "struct", "union":
		return parse[Record](p)
	case "enum":
		enum := parse[Enum](p)
		for _, member := range enum.Members {
			p.declare(&member.Name, false)
		}
		return enum
	case "typeof", "_Atomic":
		if t.Type == classKeyword {
			return parse[Typeof](p)
		}
	}
	t := p.peek()
	if t.Type != classIdent {
		return nil
	}
	if p.namesType(t.Value) {
		p.next()
		return &Name{Pos: t.Pos, Text: t.Value}
	}
	if class, text := p.classify(p.at() + 1); class == classIdent || class == classModifier || text == "*" {
		p.unknownType(p.at())
	}
	return nil
}

// enum-base = ":" specifiers, where the colon does not belong to a _Generic
func (p *parser) enumBase() EnumBase {
	if !p.is(":") || !p.startsType(p.at()+1) {
		return nil
	}
	p.next()
	return p.specifiers("a type")
}

// field = declaration, up to a record's closing brace
func (p *parser) field() Field {
	for p.is(";") {
		p.next()
	}
	if p.is("}") || p.peek().EOF() {
		return nil
	}
	return p.declaration(inRecord)
}

// nested = "(" declarator ")", unless the parenthesis opens a list of parameters
func (p *parser) nested() Nested {
	if !p.is("(") || p.token(p.at()+1).Is(")") || p.startsType(p.at()+1) {
		return nil
	}
	p.next()
	inner := parse[Declarator](p)
	p.expect(")")
	return inner
}

// parameter = specifiers declarator | name
func (p *parser) parameter() Parameter {
	p.params++
	if p.params > MaxParameters {
		p.exceedf(p.at(), "a declaration has more than %d parameters", MaxParameters)
	}
	if bare := p.bareParameter(); bare != nil {
		return bare
	}
	return &TypeName{At: At(p.at()), Specifiers: p.specifiers("a parameter"), Declarator: parse[Declarator](p)}
}

// type-name = specifiers declarator, with no name
func (p *parser) typeName() *TypeName {
	t := &TypeName{At: At(p.at()), Specifiers: p.specifiers("a type"), Declarator: parse[Declarator](p)}
	if name := t.Declarator.Identifier(); name != nil {
		p.failf(name.Pos.Offset, "unexpected name '%s' in a type", name.Text)
	}
	return t
}

// initializer = assignment | "{" [ init-item { "," init-item } [ "," ] ] "}"
// init-item   = [ designator { designator } "=" | name ":" ] initializer
func (p *parser) initializer() Expr {
	if !p.is("{") {
		return p.assignment()
	}
	p.enter()
	list := &InitList{At: p.next()}
	for !p.is("}") {
		var item InitItem
		for p.is(".") || p.is("[") {
			item.Path = append(item.Path, p.designator())
		}
		if len(item.Path) == 1 && item.Path[0].Field == "" {
			p.accept("=") // old GNU C leaves it out
		} else if item.Path != nil {
			p.expect("=")
		} else if p.peek().Type == classIdent && p.token(p.at()+1).Is(":") {
			item.Path = []Designator{{}}
			item.Path[0].At, item.Path[0].Field = p.identifier()
			p.next()
		}
		item.Value = p.initializer()
		list.Items = append(list.Items, item)
		if !p.accept(",") {
			break
		}
	}
	p.expect("}")
	p.leave()
	return list
}

// designator = "." name | "[" conditional [ "..." conditional ] "]"
func (p *parser) designator() (d Designator) {
	if p.accept(".") {
		d.At, d.Field = p.identifier()
		return d
	}
	d.At, d.Low = p.next(), p.conditional()
	if p.accept("...") {
		d.High = p.conditional()
	}
	p.expect("]")
	return d
}

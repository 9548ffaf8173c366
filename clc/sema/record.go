package sema

import (
	"math"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// recordFacts sum up a record's members at every depth.
type recordFacts struct {
	depth    int
	hasConst bool
}

// tagged returns the type that a tag already names, or nil. A definition sees only its own block.
func (c *typeChecker) tagged(keyword string, tag *syntax.Name, defining bool) *types.Type {
	if tag == nil {
		return nil
	}
	name := keyword + " " + tag.Text
	entry := c.lookup(name)
	if entry == nil && c.debugging() && !defining {
		failf(c.pos(tag.Pos.Offset), "there is no %s here", name)
	}
	if entry == nil || defining && c.inBlock(name) == nil {
		return nil
	}
	return entry.Type
}

func (c *typeChecker) record(spec *syntax.Record) *types.Type {
	pos := c.pos(spec.Pos.Offset)
	if spec.Tag == nil && !spec.Defined {
		failf(pos, "expected a tag or '{' after '%s'", spec.Keyword)
	}
	t := c.tagged(spec.Keyword, spec.Tag, spec.Defined)
	if t == nil {
		t = &types.Type{Kind: types.Struct, Record: &types.Record{Pos: pos, Union: spec.Keyword == "union"}}
		if t.Record.Union {
			t.Kind = types.Union
		}
		if spec.Tag != nil {
			t.Record.Tag = spec.Tag.Text
			c.bind(ir.Scope{Name: spec.Keyword + " " + spec.Tag.Text, Type: t}, pos)
		}
	}
	if spec.Defined {
		c.defineRecord(t, spec)
	}
	return t
}

func (c *typeChecker) defineRecord(t *types.Type, spec *syntax.Record) {
	r, pos := t.Record, c.pos(spec.Pos.Offset)
	var fields []*types.Field
	for _, member := range spec.Members {
		if d, ok := member.(*syntax.Declaration); ok {
			fields = append(fields, c.fields(d)...)
		} else {
			c.decls.staticAssert(member.(*syntax.StaticAssert))
		}
	}
	var attrs attributes
	c.attributes(&attrs, spec.Attrs)
	c.attributes(&attrs, spec.Tail)
	if r.Complete {
		redefined(t.String(), pos, r.Pos)
	}
	if len(fields) > MaxMembers {
		exceedf(pos, "%s has more than %d members", t, MaxMembers)
	}
	var facts recordFacts
	for i, f := range fields {
		if flexible := f.Type.Len < 0 && i > 0 && i == len(fields)-1; !flexible {
			needComplete(f.Type, "member '"+f.Name+"'", f.Pos)
		}
		c.packing.apply(f, attrs.packed)
		inner := c.records[element(f.Type).Record]
		facts = recordFacts{max(facts.depth, inner.depth+1), facts.hasConst || inner.hasConst || f.Type.Const}
	}
	c.records[r] = facts
	if facts.depth > MaxTypeDepth {
		exceedf(pos, "structs and unions are nested deeper than the limit of %d", MaxTypeDepth)
	}
	distinctMembers(fields, map[string]diag.Pos{})
	r.Pos, r.Fields, r.Packed = pos, fields, attrs.packed
	r.Layout(attrs.aligned)
	if r.Size > MaxObjectSize {
		tooLarge(pos)
	}
}

// element returns what an array of any rank holds, and any other type itself.
func element(t *types.Type) *types.Type {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t
}

func (c *typeChecker) fields(d *syntax.Declaration) (fields []*types.Field) {
	s := c.specifiers(d.Specifiers)
	if inner, ok := s.Type.(*syntax.Record); ok && inner.Tag == nil && len(d.Items) == 0 {
		return []*types.Field{{Pos: c.at(d), Type: s.base, Packed: s.attrs.packed, Aligned: s.attrs.aligned}}
	}
	for _, item := range d.Items {
		name := item.Declarator.Identifier()
		pos := c.pos(name.Pos.Offset)
		t, attrs := c.objectType(s, item.Declarator)
		switch {
		case item.Init != nil:
			failf(pos, "member '%s' cannot have an initialiser", name.Text)
		case t.Space != types.Private:
			failf(pos, "member '%s' cannot have an address space", name.Text)
		case t.Kind == types.Image || t.Kind == types.Sampler:
			failf(pos, "a member cannot have the type %s", t)
		}
		fields = append(fields, &types.Field{Name: name.Text, Pos: pos, Type: t, Packed: attrs.packed, Aligned: attrs.aligned})
	}
	return fields
}

func distinctMembers(fields []*types.Field, seen map[string]diag.Pos) {
	for _, f := range fields {
		if f.Name == "" {
			distinctMembers(f.Type.Record.Fields, seen)
			continue
		}
		if first, taken := seen[f.Name]; taken {
			redefined(f.Name, f.Pos, first)
		}
		seen[f.Name] = f.Pos
	}
}

func (c *typeChecker) enum(spec *syntax.Enum) *types.Type {
	pos, defining := c.pos(spec.Pos.Offset), spec.Members != nil
	if spec.Tag == nil && !defining {
		failf(pos, "expected a tag or '{' after 'enum'")
	}
	t := c.tagged("enum", spec.Tag, defining)
	switch {
	case t == nil:
		t = &types.Type{Kind: types.UInt, Enum: &types.Enum{}}
	case !defining:
		return t
	case t.Enum.Members != nil:
		redefined(t.String(), pos, c.inBlock("enum "+spec.Tag.Text).pos)
	}
	if spec.Base != nil {
		base := c.specifiers(spec.Base.(*syntax.Specifiers)).base
		if !base.Kind.IsInteger() {
			failf(pos, "an enumeration must be held in an integer, not %s", base)
		}
		t = &types.Type{Kind: base.Kind, Enum: t.Enum}
	}
	if defining {
		t = &types.Type{Kind: c.enumerators(t, spec), Enum: t.Enum}
	}
	if spec.Tag != nil {
		t.Enum.Tag = spec.Tag.Text
		c.bind(ir.Scope{Name: "enum " + spec.Tag.Text, Type: t}, pos)
	}
	return t
}

// enumerators declares the members of t and returns the integer that holds them: the one given, or else clang's choice.
func (c *typeChecker) enumerators(t *types.Type, spec *syntax.Enum) types.Kind {
	enum := t.Enum
	var next, low, high int64
	var consts []*ir.Const
	for _, member := range spec.Members {
		if member.Value != nil {
			next = c.integer(member.Value, "an enumerator's value")
		}
		name, pos := member.Name.Text, c.pos(member.Name.Pos.Offset)
		value := &ir.Const{Typed: typed(types.Scalar(holder(types.Int, next, next, true)), pos), Bits: uint64(next), Text: name}
		if spec.Base != nil {
			value.T = types.Scalar(t.Kind)
			if c.fold(convert(&ir.Const{Typed: typed(types.Scalar(types.Long), pos), Bits: value.Bits}, value.T, true, pos), name) != next {
				failf(pos, "the value %d of '%s' does not fit in %s", next, name, value.T)
			}
		}
		c.declare(ir.Scope{Name: name, Const: value}, pos)
		enum.Members, consts = append(enum.Members, types.EnumMember{Name: name, Value: next}), append(consts, value)
		low, high = min(low, next), max(high, next)
		next++
	}
	if spec.Base != nil {
		return t.Kind
	}
	var attrs attributes
	c.attributes(&attrs, spec.Attrs)
	c.attributes(&attrs, spec.Tail)
	narrowest := types.Int
	if attrs.packed {
		narrowest = types.Char
	}
	kind := holder(narrowest, low, high, low < 0)
	for _, value := range consts {
		if value.T.Kind != types.Int {
			value.T = types.Scalar(kind)
		}
	}
	return kind
}

// holder returns the first integer kind, from the width of narrowest up, that holds low and high.
func holder(narrowest types.Kind, low, high int64, signed bool) types.Kind {
	kind := narrowest
	for ; kind < types.Long; kind += 2 {
		most := int64(math.MaxInt64 >> (64 - 8*kind.Size()))
		if signed && low >= -most-1 && high <= most || !signed && high <= 2*most+1 {
			break
		}
	}
	if signed {
		return kind
	}
	return kind.Unsigned()
}

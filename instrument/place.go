package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// place is an lvalue whose effects have been printed, and which is yet to be checked.
type place struct {
	code  string
	t     *types.Type
	space types.Space
	expr  ir.Expr // what the address is computed from
	lanes []int   // if set, only these lanes of the vector are meant
	run   bool    // code is a pointer to t's lanes, which lie unpadded and unaligned

	register *ir.Var
	named    *Object // the object, unless it is reached through a pointer
	object   string
	member   string // the innermost member that it is part of
	targets  analysis.Set
	marked   bool // it may have marks

	pointer string // the pointer that it is reached through, or ""
	element string // that pointer's index, or ""
	stride  int
	align   int  // what the pointer must be aligned to, if that is in doubt
	inside  bool // known to be inside its object

	offset  string // the part of its offset that is not constant, or ""
	at      int
	indexes []arrayIndex
}

// arrayIndex is an index into an array or vector of known length.
type arrayIndex struct {
	code   string
	length int
	node   ir.Expr
	array  ir.Expr
	index  ir.Expr
}

func (p place) size() int {
	if p.run {
		return p.t.Lanes() * p.t.Lane().Size()
	}
	return p.t.Size()
}

// valueType returns the type of what a load gives.
func (p place) valueType() *types.Type {
	if p.lanes != nil {
		return types.VectorOf(p.t.Elem.Kind, len(p.lanes))
	}
	return p.t.Unqualified()
}

func (p place) part(suffix string, t *types.Type, offset int) place {
	p.code, p.t, p.at = p.code+suffix, t, p.at+offset
	return p
}

func (p place) field(field *types.Field) place {
	p = p.part("."+fieldName(field), field.Type, field.Offset)
	p.member = p.code
	return p
}

// where returns the whole offset of a place that has been located.
func (p place) where() string {
	switch {
	case p.offset == "":
		return fmt.Sprint(p.at)
	case p.at == 0:
		return p.offset
	}
	return fmt.Sprintf("(%s + %d)", p.offset, p.at)
}

// packed returns the code of a located place as it is recorded.
func (p place) packed() string { return fmt.Sprintf("cldbg_pack(%s, %s)", p.object, p.where()) }

func (p *place) addOffset(index string, stride int) {
	term := fmt.Sprintf("(ulong)%s * %d", index, stride)
	if p.offset != "" {
		term = p.offset + " + " + term
	}
	p.offset = term
}

func (g *generator) variable(v *ir.Var) place {
	o := g.table.objects[v]
	if !g.facts.InRegister(v) {
		return g.whole(o)
	}
	return place{code: g.lvalueOf(o), t: o.Type, space: o.Space, named: o, register: v, marked: g.isMarked(v)}
}

func (g *generator) whole(o *Object) place {
	p := place{code: g.lvalueOf(o), t: o.Type, space: o.Space, named: o}
	if g.probing {
		p.object, p.marked, p.targets = g.objectOf(o), g.shadows[o.ID].marked, g.facts.Only(o.target)
	}
	return p
}

func (g *generator) place(e ir.Expr) place {
	p := g.placeOf(e)
	p.expr = e
	return p
}

func (g *generator) placeOf(e ir.Expr) place {
	switch e := e.(type) {
	case *ir.VarRef:
		return g.variable(e.Var)
	case *ir.String:
		return g.whole(g.table.objects[e])
	case *ir.Compound:
		return g.compound(e)
	case *ir.Deref:
		return g.through(e.X, g.expr(e.X), value{}, nil)
	case *ir.Member:
		return g.placeOf(e.X).field(e.Field)
	case *ir.Index:
		if e.X.Type().Kind == types.Pointer {
			pointer := g.expr(e.X)
			return g.through(e.X, pointer, g.expr(e.Index), e.Index)
		}
		return g.indexed(g.placeOf(e.X), e, e.X, e.Index)
	case *ir.Lane:
		p := g.placeOf(e.X)
		if p.lanes != nil {
			p = g.spill(g.load(p, e), e.X.Type())
		}
		p.code = fmt.Sprintf("((%s)&%s)", g.lanePointer(p), p.code)
		return g.indexed(p, e, e.X, e.Index)
	case *ir.Swizzle:
		if ir.IsLvalue(e) {
			p, lanes := g.placeOf(e.X), slices.Clone(e.Lanes)
			for i, lane := range lanes {
				if p.lanes != nil {
					lanes[i] = append(p.lanes, p.t.Len)[lane]
				}
			}
			p.lanes = lanes
			return p
		}
	}
	return g.spill(g.expr(e), e.Type())
}

func (g *generator) lanePointer(p place) string {
	lane := *p.t.Elem.In(p.space)
	lane.Volatile = p.t.Volatile
	return g.names.spell(types.PointerTo(&lane))
}

// spill puts a value in a temporary, so that its parts can be picked.
func (g *generator) spill(v value, t *types.Type) place {
	if g.static {
		return place{code: v.code, t: t}
	}
	p := place{code: g.temp(t), t: t, marked: v.unset != ""}
	g.emit("%s = %s;", p.code, v.code)
	marks, traits := "0", 0
	if p.marked {
		marks, traits = g.temp(types.ArrayOf(types.Scalar(types.UChar), 2*t.Size())), traitMarked // with room for set bits
	}
	if g.probing {
		p.object = fmt.Sprintf("cldbg_object_at((ulong)&%s, %d, (ulong)%s, 0, %#x)", p.code, t.Size(), marks, traits)
		g.storeMarks(p, v)
	}
	return p
}

func (g *generator) compound(e *ir.Compound) place {
	o := g.table.objects[e]
	if g.static {
		return place{code: fmt.Sprintf("((%s)%s)", g.names.spell(o.Type), g.constant(e.Init)), t: o.Type}
	}
	g.declareVariable(e)
	g.registerObject(o)
	g.recordEvent(&record{kind: Declare, node: e, pos: e.Pos(), object: o})
	g.initialize(g.whole(o), e.Init, e)
	return g.whole(o)
}

// through returns the place that a pointer points to, or with an index one of those after it.
func (g *generator) through(e ir.Expr, pointer, index value, indexExpr ir.Expr) place {
	elem := e.Type().Elem
	pointer = g.bind(pointer, e.Type())
	g.use(pointer.unset, e, "the address")
	p := place{code: "(*" + pointer.code + ")", t: elem, space: elem.Space, pointer: pointer.code, object: pointer.object, stride: elem.Size(), expr: e}
	if indexExpr != nil {
		index = g.bind(index, indexExpr.Type())
		g.use(index.unset, indexExpr, "the index")
		p.code, p.element = fmt.Sprintf("%s[%s]", pointer.code, index.code), index.code
	}
	if !g.probing || g.static {
		return p
	}
	if p.targets = g.facts.Pointees(e); p.targets.Recast() {
		p.align = elem.Align()
	}
	p.marked = g.unset != nil && p.targets.Overlaps(g.unset.Marked())
	room := g.ranges.Room(e)
	if indexExpr != nil {
		room = g.ranges.RoomAfter(room, indexExpr, p.stride)
	}
	p.inside = room >= int64(max(p.stride, 1))
	return p
}

// below reports whether an index is known to be from 0 up to, but not including, a length.
func (g *generator) below(index ir.Expr, length uint64) bool {
	r, known := g.ranges.Of(index)
	return known && r.Min >= 0 && uint64(r.Max) < length
}

func (g *generator) indexed(p place, node, array, index ir.Expr) place {
	i := g.bind(g.expr(index), index.Type())
	g.use(i.unset, index, "the index")
	length, elem := array.Type().Len, array.Type().Elem
	p.code, p.t = fmt.Sprintf("%s[%s]", p.code, i.code), elem
	if !g.probing || g.static {
		return p
	}
	if analysis.IsOpenEnded(array) {
		p.inside = false
	} else if !g.below(index, uint64(length)) {
		p.indexes = append(slices.Clip(p.indexes), arrayIndex{i.code, length, node, array, index})
	}
	if r, known := g.ranges.Of(index); known && r.Min == r.Max && isConstant(index) {
		p.at += int(r.Min) * elem.Size()
	} else {
		p.addOffset(i.code, elem.Size())
	}
	return p
}

// located resolves a place's object and offset, ready for an access.
func (g *generator) located(p place) place {
	if !g.probing {
		return p
	}
	if p.pointer != "" {
		address := p.pointer
		if p.element != "" {
			p.addOffset(p.element, p.stride)
			address = fmt.Sprintf("(%s + %s)", p.pointer, p.element)
		}
		p.object = g.resolve(p.object, address, p.targets, p.space)
		start := offsetIn(p.object, p.pointer, g.table.unit.Pointers.In(p.space))
		if p.offset != "" {
			start += " + " + p.offset
		}
		p.offset = start
	}
	p.offset = g.keep("ulong", p.offset)
	return p
}

func (g *generator) address(e *ir.Addr) value {
	if s, ok := e.X.(*ir.String); ok && e.Decay && !g.probing {
		return value{code: quote(s.Value)} // printf needs the literal itself
	}
	p := g.place(e.X)
	if e.Decay {
		return value{code: "(&" + p.code + "[0])", object: g.confine(p)}
	}
	return value{code: "(&" + p.code + ")", object: g.confine(p)}
}

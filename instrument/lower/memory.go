package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// Place is an lvalue whose effects have been written, and which is yet to be checked.
type Place struct {
	Code     string
	Type     *types.Type
	Space    types.Space
	Expr     ir.Expr // what the address is computed from
	Unpadded bool    // Code is a pointer to Type's lanes, as for vload

	Named   *record.Object // the object, unless it is reached through a pointer
	Object  string
	Member  string // the innermost member that it is part of
	Targets analysis.Set

	Pointer string // the pointer that it is reached through, or ""
	Align   int    // what the pointer must be aligned to, if that is in doubt
	Inside  bool   // known to be inside its object

	Offset  string // the part of its offset that is not constant, or ""
	At      int
	Indexes []Index // those that may be out of range

	lanes    []int // if set, only these lanes of the vector are meant
	register *ir.Var
	marked   bool   // it may have marks
	element  string // the pointer's index, or ""
	stride   int
}

// Index is an index into an array or vector of known length.
type Index struct {
	Code               string
	Node, Array, Index ir.Expr
}

// Size returns how many bytes an access moves.
func (p Place) Size() int {
	if p.Unpadded {
		return p.Type.Lanes() * p.Type.Lane().Size()
	}
	return p.Type.Size()
}

// Where returns the whole offset of a place that has been located.
func (p Place) Where() string {
	switch {
	case p.Offset == "":
		return fmt.Sprint(p.At)
	case p.At == 0:
		return p.Offset
	}
	return fmt.Sprintf("(%s + %d)", p.Offset, p.At)
}

// Span returns a located place as three arguments: its object, offset and size.
func (p Place) Span() string { return fmt.Sprintf("%s, %s, %d", p.Object, p.Where(), p.Size()) }

// Packed returns the code of a located place as it is recorded.
func (p Place) Packed() string { return emit.Call("cldbg_pack", p.Object, p.Where()) }

// Element returns the place at an index from p's pointer, which may be anywhere.
func (p Place) Element(index string) Place {
	p.Code, p.element, p.Inside = fmt.Sprintf("%s[%s]", p.Pointer, index), index, false
	return p
}

// valueType returns the type of what a load gives.
func (p Place) valueType() *types.Type {
	if p.lanes != nil {
		return types.VectorOf(p.Type.Elem.Kind, len(p.lanes))
	}
	return p.Type.Unqualified()
}

func (p Place) part(suffix string, t *types.Type, offset int) Place {
	p.Code, p.Type, p.At = p.Code+suffix, t, p.At+offset
	return p
}

func (p Place) field(field *types.Field) Place {
	p = p.part("."+emit.FieldName(field), field.Type, field.Offset)
	p.Member = p.Code
	return p
}

func sum(a, b string) string {
	if a == "" || b == "" {
		return cmp.Or(a, b)
	}
	return a + " + " + b
}

func scaled(index string, stride int) string { return fmt.Sprintf("(ulong)%s * %d", index, stride) }

// Memory makes places, and every load and store goes through it.
type Memory struct {
	*Unit
	objects *Objects
	vals    *Values
	marks   *Marks
	vars    *variables
}

func (m *Memory) variable(v *ir.Var) Place {
	o := m.Table.ObjectOf(v)
	if !m.Facts.InRegister(v) {
		return m.whole(o)
	}
	return Place{Code: m.objects.lvalue(o), Type: o.Type, Space: o.Space, Named: o, register: v, marked: m.objects.shadow(v).marked}
}

func (m *Memory) whole(o *record.Object) Place {
	return Place{
		Code: m.objects.lvalue(o), Type: o.Type, Space: o.Space, Named: o,
		Object: m.objects.Of(o), Targets: m.Facts.Only(o.Target), marked: m.objects.shadow(o.Target).marked,
	}
}

// Within returns a located place in an object that any function can name.
func (m *Memory) Within(o *record.Object, offset int, t *types.Type) Place {
	return Place{Type: t, Space: o.Space, Named: o, Object: inContext(o), At: offset, marked: m.objects.Shadows[o.ID].marked}
}

// spill puts a value in a temporary, so that its parts can be picked.
func (m *Memory) spill(v Value, t *types.Type) Place {
	if m.C.Static {
		return Place{Code: v.Code, Type: t}
	}
	p := Place{Code: m.C.Temp(t), Type: t, marked: v.Unset != ""}
	m.C.Line("%s = %s;", p.Code, v.Code)
	marks, traits := "0", 0
	if p.marked {
		marks, traits = m.C.Temp(types.ArrayOf(types.Scalar(types.UChar), 2*t.Size())), traitMarked // with room for set bits
	}
	p.Object = fmt.Sprintf("cldbg_object_at((ulong)&%s, %d, (ulong)%s, 0, %#x)", p.Code, t.Size(), marks, traits)
	m.marks.Store(p, v)
	if !m.objects.tracked {
		p.Object = ""
	}
	return p
}

// Deref returns the place that a pointer points to.
func (m *Memory) Deref(e ir.Expr, pointer Value) Place { return m.through(e, pointer, nil, Value{}) }

// through returns that place, or with an index one of those after it.
func (m *Memory) through(e ir.Expr, pointer Value, indexExpr ir.Expr, index Value) Place {
	elem := e.Type().Elem
	pointer = m.vals.Bind(pointer, e.Type())
	m.Steer(pointer.Unset, e, "the address")
	p := Place{Code: "(*" + pointer.Code + ")", Type: elem, Space: elem.Space, Pointer: pointer.Code, Object: pointer.Object, stride: elem.Size(), Expr: e}
	if indexExpr != nil {
		index = m.vals.Bind(index, indexExpr.Type())
		m.Steer(index.Unset, indexExpr, "the index")
		p = p.Element(index.Code)
	}
	if !m.objects.tracked || m.C.Static {
		return p
	}
	p.Targets = m.Facts.Pointees(e)
	if p.Targets.Recast() {
		p.Align = elem.Align()
	}
	room := m.Ranges.Room(e)
	if indexExpr != nil {
		room = m.Ranges.RoomAfter(room, indexExpr, p.stride)
	}
	p.Inside, p.marked = room >= int64(max(p.stride, 1)), m.marks.flow != nil && p.Targets.Overlaps(m.marks.flow.Marked())
	return p
}

// indexed returns an element of an array or vector.
func (m *Memory) indexed(p Place, at Index, i Value) Place {
	i = m.vals.Bind(i, at.Index.Type())
	m.Steer(i.Unset, at.Index, "the index")
	array := at.Array.Type()
	at.Code, p.Code, p.Type = i.Code, fmt.Sprintf("%s[%s]", p.Code, i.Code), array.Elem
	if !m.objects.tracked || m.C.Static {
		return p
	}
	r, known := m.Ranges.Of(at.Index)
	if analysis.IsOpenEnded(at.Array) {
		p.Inside = false
	} else if !known || r.Min < 0 || uint64(r.Max) >= uint64(array.Len) {
		p.Indexes = append(slices.Clip(p.Indexes), at)
	}
	if known && r.Min == r.Max && ir.IsConstant(at.Index) {
		p.At += int(r.Min) * array.Elem.Size()
	} else {
		p.Offset = sum(p.Offset, scaled(i.Code, array.Elem.Size()))
	}
	return p
}

// lanesOf returns the code of a vector as an array of its lanes.
func (m *Memory) lanesOf(p Place) string {
	lane := *p.Type.Elem.In(p.Space)
	lane.Volatile = p.Type.Volatile
	return m.C.Cast("&"+p.Code, types.PointerTo(&lane))
}

// located resolves a place's object and offset, ready for an access.
func (m *Memory) located(p Place) Place {
	if p.Pointer != "" && m.objects.tracked {
		address := p.Pointer
		if p.element != "" {
			address, p.Offset = fmt.Sprintf("(%s + %s)", p.Pointer, p.element), sum(p.Offset, scaled(p.element, p.stride))
		}
		p.Object = m.objects.Resolve(p, address)
		p.Offset = sum(OffsetIn(p.Object, p.Pointer, m.Table.Unit.Pointers.In(p.Space)), p.Offset)
	}
	p.Offset = m.C.Keep("ulong", p.Offset)
	return p
}

// InSpace writes body for the case that a place lies in a space.
func (m *Memory) InSpace(p Place, space types.Space, body func()) {
	switch p.Space {
	case space:
		body()
	case types.Generic:
		m.C.If(fmt.Sprintf("cldbg_space(%s) == %d", p.Object, space), body)
	}
}

// guarded writes an access behind the checks' conditions. If one holds, a result of type t is zero.
func (m *Memory) guarded(a Access, result Value, t *types.Type, body func(Place)) {
	g := &Guard{Access: a}
	g.Place = m.located(a.Place)
	g.Inside = g.Inside || m.Proof.Inside(a.Node)
	m.On.Guard.Raise(g)
	m.unlessRefused(g, result, t, func() { body(g.Place) })
}

func (m *Memory) unlessRefused(g *Guard, result Value, t *types.Type, body func()) {
	if len(g.refusals) == 0 {
		body()
		return
	}
	if result.Code != "" {
		m.vals.clear(result, t)
	}
	head := "if"
	for _, r := range g.refusals {
		m.C.Line("%s (%s) {", head, r.when)
		m.C.Raw("%s", r.instead)
		head = "} else if"
	}
	m.C.Nest("} else", body)
}

// Load reads a place.
func (m *Memory) Load(p Place, node ir.Node) Value {
	v := Value{Code: p.Code}
	switch {
	case p.register != nil:
		v = m.vars.read(p.register)
	case !m.C.Static:
		m.access(p, func() {
			v = m.vals.fresh(p.valueType(), companions{unset: p.marked})
			m.guarded(Access{Place: p, Node: node, Kind: record.Reads}, v, p.valueType(), func(p Place) { m.read(p, v, node) })
		})
		return v
	}
	if p.lanes != nil {
		return m.vals.swizzle(v, p.Type, p.lanes)
	}
	return v
}

// read writes a load that has passed its checks.
func (m *Memory) read(p Place, into Value, node ir.Node) {
	t, whole := p.Type.Unqualified(), into
	if p.lanes != nil {
		whole = m.vals.fresh(t, companions{unset: p.marked})
	}
	switch {
	case p.Unpadded && t.Kind == types.Vector:
		m.C.Line("%s = vload%d(0, %s);", whole.Code, t.Len, p.Code)
	case p.Unpadded:
		m.C.Line("%s = *%s;", whole.Code, p.Code)
	default:
		m.C.Line("%s = %s;", whole.Code, p.Code)
	}
	m.On.Fetch.Raise(Access{p, node, record.Reads, whole})
	m.marks.load(p, whole)
	if p.lanes != nil {
		m.vals.assign(into, m.vals.swizzle(whole, t, p.lanes), p.valueType())
	}
	m.eachPart(p, into, func(part Place, v Value) { m.On.Load.Raise(Access{part, node, record.Reads, v}) })
}

// Peek reads code that names a place with no checks and no events, for a probe's own use.
func (m *Memory) Peek(p Place, code string) Value {
	v := m.vals.fresh(p.Type, companions{unset: p.marked})
	m.C.Line("%s = %s;", v.Code, code)
	m.marks.load(p, v)
	return v
}

// Store writes a place and returns the value of the assignment.
func (m *Memory) Store(p Place, v Value, node ir.Node) Value {
	t := p.valueType()
	switch {
	case p.lanes != nil:
		v = m.vals.Snapshot(v, t)
	case p.register != nil:
		m.vals.assign(m.vars.held(p.register), v, t)
		v = m.vars.read(p.register)
		recorded := m.products.recorded(v, t, node)
		m.piece(func() { m.stored(p, recorded, node) })
		return v
	default:
		v = m.vals.Bind(v, t)
	}
	m.access(p, func() {
		m.guarded(Access{p, node, record.Writes, v}, Value{}, nil, func(p Place) { m.write(p, v, node) })
	})
	return v
}

// write writes a store that has passed its checks.
func (m *Memory) write(p Place, v Value, node ir.Node) {
	m.eachPart(p, v, func(part Place, v Value) {
		switch {
		case part.Unpadded && part.Type.Kind == types.Vector:
			m.C.Line("vstore%d(%s, 0, %s);", part.Type.Len, v.Code, part.Code)
		case part.Unpadded:
			m.C.Line("*%s = %s;", part.Code, v.Code)
		default:
			m.C.Line("%s = %s;", part.Code, v.Code)
		}
		m.stored(part, v, node)
	})
}

// stored tells the marks and the probes of a store.
func (m *Memory) stored(p Place, v Value, node ir.Node) {
	m.marks.Store(p, v)
	m.On.Store.Raise(Access{p, node, record.Writes, v})
}

// eachPart visits a place with its value, or each lane of a swizzle with that lane's.
func (m *Memory) eachPart(p Place, v Value, visit func(Place, Value)) {
	if p.lanes == nil {
		visit(p, v)
		return
	}
	for i, code := range emit.Lanes(v.Code, p.valueType()) {
		lane := p.lanes[i]
		if lane >= p.Type.Len {
			continue
		}
		part := p.part(fmt.Sprintf(".s%x", lane), p.Type.Elem, lane*p.Type.Elem.Size())
		part.lanes = nil
		if p.Space != types.Private {
			// A compiler may store a lane by rewriting the whole vector, over others' lanes.
			part.Code = fmt.Sprintf("%s[%d]", m.lanesOf(p), lane)
		}
		visit(part, Value{Code: code, Unset: m.vals.pick(v.Unset, i)})
	}
}

func isWritablePointer(e ir.Expr) bool {
	return types.IsPointer(e.Type()) && e.Type().Elem.Space != types.Constant
}

// unseen runs code that the probes cannot see into, which may change whatever its pointers point to.
func (m *Memory) unseen(node ir.Expr, exprs []ir.Expr, args []Value, call func() Value) Value {
	var pointers []Place
	for i, e := range exprs {
		if isWritablePointer(e) && m.objects.tracked {
			args[i] = m.vals.Bind(args[i], e.Type())
			pointers = append(pointers, m.located(m.Deref(e, args[i])))
		}
	}
	result := call()
	for _, p := range pointers {
		if p.marked {
			m.C.Line("cldbg_store_marks(c, %[1]s, 0, %[1]s.size, 0);", p.Object)
		}
		if !p.Type.Const {
			m.On.Clobber.Raise(Access{Place: p, Node: node, Kind: record.Writes})
		}
	}
	return result
}

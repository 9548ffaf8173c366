package sema

import (
	"cmp"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// initChecker matches initialisers with the parts of an object.
type initChecker struct {
	*checker
	repeats int // the expressions that range designators have repeated
}

// A list in braces is read with a cursor: a stack of the aggregates that it is
// inside. A value that does not fit an aggregate member enters it, a full
// aggregate is left, and a designator starts again from the braces' own object.

// MaxRepeats limits the expressions that range designators produce in one program.
const MaxRepeats = 1 << 20

// draft is an aggregate's initialiser, while designators may still change it.
type draft struct {
	t     *types.Type
	pos   diag.Pos
	parts []part
	find  map[int]int // from a member's index to its part; made once parts come out of order
	next  int         // the member at the cursor
}

// part is a member's value: an expression or a draft.
type part struct {
	index int
	value ir.Expr
	inner *draft
}

func (c *initChecker) initializer(e syntax.Expr, t *types.Type) ir.Expr {
	return c.part(e, t.Unqualified()).finish()
}

func (c *initChecker) part(e syntax.Expr, t *types.Type) part {
	list, braced := e.(*syntax.InitList)
	if !braced {
		if x := c.verbatim.unknownCall(e, t); x != nil {
			return part{value: x}
		}
		return part{value: c.whole(c.exprs.expr(e), t)}
	}
	c.enter(e.Token())
	defer c.leave()
	if !t.IsAggregate() {
		return part{value: c.bracedValue(list, t)}
	}
	if len(list.Items) == 1 && list.Items[0].Path == nil && isCharArray(t) {
		if text, ok := list.Items[0].Value.(*syntax.Strings); ok {
			return c.part(text, t)
		}
	}
	cursor := []*draft{{t: t, pos: c.at(e)}}
	for _, item := range list.Items {
		cursor = c.item(cursor, item)
	}
	return part{inner: cursor[0]}
}

func isCharArray(t *types.Type) bool {
	return t.Kind == types.Array && (t.Elem.Kind == types.Char || t.Elem.Kind == types.UChar)
}

// fills reports whether x initialises all of a t, and not just its first member.
func fills(x ir.Expr, t *types.Type) bool {
	if _, isString := x.(*ir.String); isString && isCharArray(t) {
		return true
	}
	return !t.IsAggregate() || t.Record != nil && t.Record == x.Type().Record
}

func (c *initChecker) whole(x ir.Expr, t *types.Type) ir.Expr {
	if t.Kind != types.Array {
		return c.casts.assignable(c.exprs.load(x), t)
	}
	if !fills(x, t) {
		failf(x.Pos(), "an array's initialiser must be a list in braces")
	}
	if text := x.(*ir.String); t.Len >= 0 && len(text.Value) > t.Len {
		return stringOf(text.Value[:t.Len], text.At)
	}
	return x
}

// bracedValue reads braces around a scalar or a vector's lanes.
func (c *initChecker) bracedValue(list *syntax.InitList, t *types.Type) ir.Expr {
	pos := c.at(list)
	if len(list.Items) == 0 {
		return c.casts.assignable(intConst(0, pos), t)
	}
	var values []ir.Expr
	for _, item := range list.Items {
		if item.Path != nil {
			failf(c.at(item.Path[0]), "%s has no members to designate", t)
		}
		if _, braced := item.Value.(*syntax.InitList); braced {
			values = append(values, c.initializer(item.Value, t.Lane()))
		} else {
			values = append(values, c.exprs.value(item.Value))
		}
	}
	if t.Kind == types.Vector && (len(values) > 1 || !isNull(values[0])) {
		return c.casts.vectorOf(t, values, pos)
	}
	if len(values) > 1 {
		c.excess(values[1].Pos(), t)
	}
	return c.casts.assignable(values[0], t)
}

// excess meets a value that has no place. Compilers drop it, but in an argument it is a slip.
func (c *initChecker) excess(pos diag.Pos, t *types.Type) {
	if c.debugging() {
		failf(pos, "too many values for %s", t)
	}
}

// item stores one value of a list and returns the cursor after it.
func (c *initChecker) item(cursor []*draft, item syntax.InitItem) []*draft {
	if item.Path == nil {
		for top(cursor).full() {
			if len(cursor) == 1 {
				c.excess(c.at(item.Value), cursor[0].t)
				return cursor
			}
			cursor = cursor[:len(cursor)-1]
			top(cursor).advance()
		}
		return c.store(cursor, item.Value)
	}
	return c.designate(cursor[:1], item.Path, item.Value)
}

func (c *initChecker) designate(cursor []*draft, path []syntax.Designator, value syntax.Expr) []*draft {
	d, pos := path[0], c.at(path[0])
	rest := func(cursor []*draft) []*draft {
		if len(path) == 1 {
			return c.store(cursor, value)
		}
		return c.designate(descend(cursor, pos), path[1:], value)
	}
	t := top(cursor).t
	if d.Field != "" {
		for i, field := range findMember(t, d.Field, pos) {
			if i > 0 {
				cursor = descend(cursor, pos)
			}
			top(cursor).next = slices.Index(top(cursor).t.Record.Fields, field)
		}
		return rest(cursor)
	}
	if t.Kind != types.Array {
		failf(pos, "%s is not an array", t)
	}
	array, low := top(cursor), c.designatedIndex(d.Low, t)
	array.next = low
	if d.High == nil {
		return rest(cursor)
	}
	high := c.designatedIndex(d.High, t)
	if high < low {
		failf(pos, "the range is empty")
	}
	c.ranges++
	after := cursor
	for i := low; i <= high; i++ {
		c.repeat(d.Token())
		array.next = i
		after = rest(cursor)
	}
	c.ranges--
	return after
}

func (c *initChecker) repeat(token int) {
	c.repeats++
	if c.repeats > MaxRepeats {
		exceedf(c.pos(token), "range designators and ?: repeat more than %d values", MaxRepeats)
	}
}

func (c *initChecker) designatedIndex(e syntax.Expr, array *types.Type) int {
	n := c.integer(e, "a designator's index")
	if n < 0 || n >= MaxObjectSize || array.Len >= 0 && n >= int64(array.Len) {
		failf(c.at(e), "index %d is outside %s", n, array)
	}
	return int(n)
}

func (c *initChecker) store(cursor []*draft, e syntax.Expr) []*draft {
	var p part
	if _, braced := e.(*syntax.InitList); braced {
		p = c.part(e, top(cursor).member(c.at(e)))
	} else {
		x := c.exprs.expr(e)
		for !fills(x, top(cursor).member(x.Pos())) {
			cursor = descend(cursor, x.Pos())
		}
		p.value = c.whole(x, top(cursor).member(x.Pos()))
	}
	d := top(cursor)
	p.index = d.next
	*d.current() = p
	d.advance()
	return cursor
}

func top(cursor []*draft) *draft { return cursor[len(cursor)-1] }

// descend moves the cursor to the start of the member that it is at.
func descend(cursor []*draft, pos diag.Pos) []*draft {
	d := top(cursor)
	t := d.member(pos)
	if !t.IsAggregate() {
		failf(pos, "%s has no members to designate", t)
	}
	p := d.current()
	if p.inner == nil {
		p.value, p.inner = nil, &draft{t: t, pos: pos}
	}
	p.inner.next = 0
	return append(cursor, p.inner)
}

func (d *draft) capacity() int {
	switch {
	case d.t.Record != nil:
		return len(d.t.Record.Fields)
	case d.t.Len < 0:
		return math.MaxInt
	}
	return d.t.Len
}

func (d *draft) full() bool { return d.next >= d.capacity() }

func (d *draft) advance() {
	d.next++
	if d.t.Kind == types.Union {
		d.next = d.capacity()
	}
}

// member returns the type of the member at the cursor.
func (d *draft) member(pos diag.Pos) *types.Type {
	if d.full() {
		failf(pos, "%s is empty, so it takes no value", d.t)
	}
	if d.t.Record == nil {
		return d.t.Elem
	}
	t := d.t.Record.Fields[d.next].Type
	needComplete(t, "the initialised member", pos)
	return t.Unqualified()
}

// current returns the part at the cursor, adding it if need be.
func (d *draft) current() *part {
	n := len(d.parts)
	switch {
	case n > 0 && d.parts[n-1].index == d.next:
		return &d.parts[n-1]
	case d.t.Kind == types.Union:
		d.parts, n = nil, 0
	case d.find == nil && n > 0 && d.next < d.parts[n-1].index:
		d.find = make(map[int]int, n)
		for i, p := range d.parts {
			d.find[p.index] = i
		}
	}
	if d.find != nil {
		if i, ok := d.find[d.next]; ok {
			return &d.parts[i]
		}
		d.find[d.next] = n
	}
	d.parts = append(d.parts, part{index: d.next})
	return &d.parts[n]
}

func (p part) finish() ir.Expr {
	d := p.inner
	if d == nil {
		return p.value
	}
	slices.SortFunc(d.parts, func(a, b part) int { return cmp.Compare(a.index, b.index) })
	list, length := &ir.InitList{Typed: typed(d.t, d.pos), Elems: make([]ir.InitElem, len(d.parts))}, 0
	for i, member := range d.parts {
		list.Elems[i], length = ir.InitElem{Index: member.index, Value: member.finish()}, member.index+1
	}
	if d.t.Len < 0 {
		list.T = sizedArray(d.t.Elem, int64(length), d.pos)
	}
	return list
}

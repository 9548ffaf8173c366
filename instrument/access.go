package instrument

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Every load and store comes through this file, which calls on each check in turn.

func (g *generator) registerValue(v *ir.Var) value {
	held := g.passedWith(v)
	if g.probing && !g.static && analysis.Refers(v.Type) && held.object == "" {
		held.object = g.objectOf(g.fixedObject(v))
	}
	return held
}

// load reads a place. A bad load gives zero.
func (g *generator) load(p place, node ir.Node) value {
	if g.static || p.register != nil {
		v := value{code: p.code}
		if p.register != nil {
			v = g.registerValue(p.register)
		}
		if p.lanes != nil {
			return g.swizzle(v, p.t, p.lanes)
		}
		return v
	}
	loaded := g.newValue(p.valueType(), false, p.marked)
	g.guarded(p, node, accessRead, loaded, func(p place) { g.read(p, loaded, node) })
	return loaded
}

// read prints a load that has passed its checks.
func (g *generator) read(p place, into value, node ir.Node) {
	t, whole := p.t.Unqualified(), into
	if p.lanes != nil {
		whole = g.newValue(t, false, p.marked)
	}
	if p.run && t.Kind == types.Vector {
		g.emit("%s = vload%d(0, %s);", whole.code, t.Len, p.code)
	} else if p.run {
		g.emit("%s = *%s;", whole.code, p.code)
	} else {
		g.emit("%s = %s;", whole.code, p.code)
	}
	g.disown(whole.code, t, p.space)
	g.loadMarks(p, whole)
	if p.lanes != nil {
		g.assignValue(into, g.swizzle(whole, t, p.lanes), p.valueType())
	}
	if !g.probing {
		return
	}
	g.eachPart(p, into, func(part place, v value) {
		g.race(part, node, sharedAccess{kind: accessRead})
		if part.space != types.Private {
			g.recordAccess(Load, part, v, node)
		}
	})
}

// store writes a place and returns the value of the assignment. A bad store is dropped.
func (g *generator) store(p place, v value, node ir.Node) value {
	t := p.valueType()
	switch {
	case p.lanes != nil:
		v = g.snapshot(v, t)
	case p.register != nil:
		g.assignValue(g.passedWith(p.register), v, t)
		v = g.registerValue(p.register)
		g.recordAccess(Store, p, v, node)
		return v
	default:
		v = g.bind(v, t)
	}
	g.guarded(p, node, accessWrite, value{}, func(p place) { g.write(p, v, node) })
	return v
}

// write prints a store that has passed its checks.
func (g *generator) write(p place, v value, node ir.Node) {
	g.eachPart(p, v, func(part place, v value) {
		switch {
		case part.run && part.t.Kind == types.Vector:
			g.emit("vstore%d(%s, 0, %s);", part.t.Len, v.code, part.code)
		case part.run:
			g.emit("*%s = %s;", part.code, v.code)
		default:
			g.emit("%s = %s;", part.code, v.code)
		}
		g.stored(part, v, node)
	})
}

// stored tells the checks and the trace of a store.
func (g *generator) stored(p place, v value, node ir.Node) {
	if !g.probing {
		return
	}
	g.storeUnset(p, v, node)
	g.race(p, node, sharedAccess{kind: accessWrite, stored: v.code, t: p.t})
	g.watchNaN(p, v, node)
	g.recordAccess(Store, p, v, node)
}

// eachPart visits a place with its value, or each lane of a swizzle with that lane's.
func (g *generator) eachPart(p place, v value, visit func(place, value)) {
	if p.lanes == nil {
		visit(p, v)
		return
	}
	for i, code := range laneCodes(v.code, p.valueType()) {
		lane := p.lanes[i]
		if lane >= p.t.Len {
			continue
		}
		part := p.part(fmt.Sprintf(".s%x", lane), p.t.Elem, lane*p.t.Elem.Size())
		if part.lanes = nil; p.space != types.Private {
			// A compiler may store a lane by rewriting the whole vector, over others' lanes.
			part.code = fmt.Sprintf("((%s)&%s)[%d]", g.lanePointer(p), p.code, lane)
		}
		visit(part, value{code: code, unset: g.pickUnset(v.unset, []string{fmt.Sprint(i)})})
	}
}

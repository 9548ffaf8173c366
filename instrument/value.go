package instrument

import (
	"cmp"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// value is an expression with no effects, and what travels with its result.
type value struct {
	code   string
	object string // for a pointer, image or sampler: its cldbg_object
	unset  string // its unset lanes, or for an aggregate its marks; "" if all is set
	holes  string // if it is unset, which bits are; "" for all
}

const nowhere = "cldbg_nowhere()"

// keep evaluates code into a helper, unless it is as cheap to repeat.
func (g *generator) keep(typeName, code string) string {
	if code == "" || isSimple(code) {
		return code
	}
	name := g.helper(typeName)
	g.emit("%s = %s;", name, code)
	return name
}

// bind makes v cheap to repeat.
func (g *generator) bind(v value, t *types.Type) value {
	if g.static || t.Kind == types.Void {
		return v
	}
	if !isSimple(v.code) {
		name := g.temp(t)
		g.emit("%s = %s;", name, v.code)
		v.code = name
	}
	if !t.IsAggregate() {
		v.unset = g.keep("uint", v.unset)
	}
	return v
}

// snapshot copies v into temporaries that later statements leave alone.
func (g *generator) snapshot(v value, t *types.Type) value {
	kept := g.newValue(t, v.object != "", v.unset != "")
	g.assignValue(kept, v, t)
	return kept
}

func (g *generator) newValue(t *types.Type, object, unset bool) (v value) {
	if t.Kind == types.Void {
		return v
	}
	v.code = g.temp(t)
	if object {
		v.object = g.helper("cldbg_object")
	}
	if unset && t.IsAggregate() {
		v.unset = g.temp(types.ArrayOf(types.Scalar(types.UChar), max(t.Size(), 1)))
	} else if unset {
		v.unset = g.helper("uint")
	}
	if unset && g.hasHoles(t) {
		v.holes = g.helper("ulong")
	}
	return v
}

// assignValue sets whichever parts to has.
func (g *generator) assignValue(to, from value, t *types.Type) {
	if to.object != "" && to.object != from.object {
		g.emit("%s = %s;", to.object, cmp.Or(from.object, nowhere))
	}
	switch {
	case to.unset == "" || to.unset == from.unset:
	case !t.IsAggregate():
		g.emit("%s = %s;", to.unset, cmp.Or(from.unset, "0"))
	case from.unset == "":
		g.emit("cldbg_fill(%s, 0, %d);", to.unset, t.Size())
	default:
		g.emit("cldbg_copy(%s, %s, %d);", to.unset, from.unset, t.Size())
	}
	if to.holes != "" && to.holes != from.holes {
		g.emit("%s = %s;", to.holes, cmp.Or(from.holes, allHoles))
	}
	// The other parts may be computed from the old value.
	if to.code != "" {
		g.emit("%s = %s;", to.code, from.code)
	}
}

func (g *generator) zero(t *types.Type) value {
	if t.IsAggregate() {
		return value{code: "(" + g.names.spell(t) + "){}"}
	}
	return value{code: "(" + g.names.spell(t) + ")(0)"}
}

// isSimple reports whether code is a name or a number.
func isSimple(code string) bool { return !strings.ContainsAny(code, " ([*&+-~!") }

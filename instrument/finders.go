package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/types"
)

// A pointer that has passed through memory or an integer has lost its object, which is looked up by its address.

// isRegistered reports whether the context must hold a private object while its function runs.
func (g *generator) isRegistered(o *Object) bool {
	edited := slices.ContainsFunc(g.plan.Edits, func(e Edit) bool { return e.Object.ID == o.ID })
	return g.probing && o.Space == types.Private && (edited || g.facts.Has(g.facts.Escaped(), o.target))
}

// register makes the function's variables known to loose pointers, or forgets them.
func (g *generator) register(live bool) {
	for _, v := range slices.Concat(g.fn.Params, g.fn.Locals) {
		if o := g.table.objects[v]; live {
			g.registerObject(o)
		} else if g.isRegistered(o) {
			g.emit("c->o%d.size = 0;", o.ID)
		}
	}
}

func (g *generator) registerObject(o *Object) {
	if g.isRegistered(o) {
		g.emit("c->o%d = %s;", o.ID, g.objectOf(o))
	}
}

// anywhere returns the cldbg_object of o in any function. If it is private, it must be registered.
func (g *generator) anywhere(o *Object) string {
	if o.Space == types.Private {
		return contextObject(o)
	}
	return g.objectOf(o)
}

// resolve returns the object of a pointer, looking its address up if it may have lost it.
func (g *generator) resolve(object, address string, targets analysis.Set, space types.Space) string {
	if object != "" && !targets.Loose() {
		return object
	}
	return g.find(object, address, space)
}

func (g *generator) find(object, address string, space types.Space) string {
	if !slices.Contains(g.finders, space) {
		g.finders = append(g.finders, space)
	}
	return g.keep("cldbg_object", fmt.Sprintf("cldbg_find_%s(c, %s, (ulong)%s)", space, cmp.Or(object, nowhere), address))
}

// defineFinders prints the functions that resolve and packPointer use. An address just past an object counts only if it is in no other.
func (g *generator) defineFinders() {
	if g.probing {
		g.globals = append(g.globals, pointerProbes())
	}
	for _, o := range g.table.Objects[1:] {
		if g.isRegistered(o) {
			g.fields = append(g.fields, fmt.Sprintf("cldbg_object o%d;", o.ID))
		}
	}
	for _, space := range g.finders {
		var tests [2]strings.Builder
		var candidates []string
		for t := range g.facts.Each(g.facts.Escaped()) {
			if !g.facts.Has(g.facts.In(space), t) {
				continue
			}
			o := g.table.objects[t]
			object := g.anywhere(o)
			if space == types.Generic {
				object = fmt.Sprintf("cldbg_moved(%[1]s, %[1]s.base, (ulong)(void *)(__%s void *)%[1]s.base)", object, o.Space)
			}
			candidates = append(candidates, object)
			fmt.Fprintf(&tests[0], "  o = %s;\n  if (address - o.base < o.size) return o;\n", object)
			fmt.Fprintf(&tests[1], "  o = %s;\n  if (address - o.base == o.size && o.size) return o;\n", object)
		}
		last := nowhere
		if len(candidates) == 1 {
			last = candidates[0]
		}
		g.globals = append(g.globals, fmt.Sprintf(
			"static cldbg_object cldbg_find_%s(CLDBG_C, cldbg_object o, ulong address) {\n  if (o.id) return o;\n%s%s  return %s;\n}",
			space, &tests[0], &tests[1], last))
	}
}

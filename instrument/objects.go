package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// recastAlign is given to objects that are reached through casts, so that an
// offset which passes the alignment check is also a good address.
const recastAlign = 128

// nameOf returns a name that no other object and no macro has.
func (g *generator) nameOf(t analysis.Target) string {
	o := g.table.objects[t]
	if o.Var == nil {
		return fmt.Sprintf("literal_%d", o.ID)
	}
	return fmt.Sprintf("%s_%d", o.Name, o.ID)
}

// lvalueOf names an object inside a function.
func (g *generator) lvalueOf(o *Object) string {
	if o.Space == types.Local {
		return "(*c->" + g.nameOf(o.target) + ")"
	}
	return g.nameOf(o.target)
}

func (g *generator) declaration(t analysis.Target) string {
	o, aligned := g.table.objects[t], 0
	if o.Var != nil {
		aligned = o.Var.Aligned
	}
	if g.probing && g.facts.Has(g.facts.Recast(), t) {
		aligned = max(aligned, min(recastAlign, 1<<log2(max(o.Type.Size(), 1))), o.Type.Align())
	}
	return g.names.declare(o.Type, g.nameOf(t)) + attributes(false, aligned)
}

func localVariables(facts *analysis.Facts) (locals []*ir.Var) {
	for t := range facts.Each(facts.In(types.Local)) {
		if v, ok := t.(*ir.Var); ok {
			locals = append(locals, v)
		}
	}
	return locals
}

// statics prints the strings and variables that exist once for the whole program.
func (g *generator) statics() {
	g.begin(g.table.Kernel)
	g.static = true
	for _, t := range g.facts.Targets {
		if s, ok := t.(*ir.String); ok {
			g.globals = append(g.globals, fmt.Sprintf("%s = %s;", g.declaration(s), quote(s.Value)))
		}
	}
	for _, v := range g.facts.Statics {
		if v.Type.Kind == types.Sampler {
			continue
		}
		text := g.declaration(v)
		if v.Init != nil {
			text += " = " + g.constant(v.Init)
		}
		g.globals = append(g.globals, text+";")
	}
}

// declareVariable declares a private variable or literal. Zeros keep the compiler from exploiting a read of an unset one.
func (g *generator) declareVariable(t analysis.Target) {
	o := g.table.objects[t]
	if o.Space != types.Private || o.Var != nil && o.Var.Static || o.Type.Kind == types.Sampler {
		return
	}
	// A device may lack a type such as queue_t, which need not matter while the variable is unused.
	if o.Type.Kind == types.Opaque && !isEvent(o.Type) && o.Var != nil && o.Var.Init == nil && !mentions(g.fn.Body, o.Var, func(ir.Node) bool { return true }) {
		return
	}
	text := g.declaration(t)
	if g.probing {
		text += g.zeroed(o.Type)
	}
	g.declarations = append(g.declarations, text+";")
	if v := o.Var; v != nil && g.facts.InRegister(v) {
		held := g.passedWith(v)
		if held.object != "" {
			g.declarations = append(g.declarations, "cldbg_object "+held.object+" = {0};")
		}
		if held.unset != "" {
			g.declarations = append(g.declarations, fmt.Sprintf("uint %s = %s;", held.unset, g.allUnset(o)))
		}
		if held.holes != "" {
			g.declarations = append(g.declarations, fmt.Sprintf("ulong %s = %s;", held.holes, allHoles))
		}
	}
	g.declareMarks(t)
}

// mentions reports whether n has a use of v that passes a test.
func mentions(n ir.Node, v *ir.Var, test func(ir.Node) bool) (found bool) {
	ir.Walk(n, func(n ir.Node) bool {
		ref, ok := n.(*ir.VarRef)
		found = found || ok && ref.Var == v && test(ref)
		return !found
	})
	return found
}

// isData reports whether values of t can be copied, zeroed and recorded.
func (g *generator) isData(t *types.Type) bool {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t.Kind < types.Image || isEvent(t) && g.probing
}

// carriesObject reports whether a variable needs a companion to say what it refers to.
func (g *generator) carriesObject(v *ir.Var) bool {
	return g.probing && analysis.Refers(v.Type) && g.facts.InRegister(v) && g.fixedObject(v) == nil
}

// fixedObject returns the only object that a register can refer to, if every function can name it.
func (g *generator) fixedObject(v *ir.Var) *Object {
	held := g.facts.Held(v)
	if held.Loose() || held.Confined() || v.Type.Kind == types.Sampler || v.Type.Kind == types.Pointer && v.Type.Elem.Space == types.Generic {
		return nil
	}
	targets := slices.Collect(g.facts.Each(held))
	if len(targets) != 1 || analysis.SpaceOf(targets[0]) == types.Private {
		return nil
	}
	return g.table.objects[targets[0]]
}

// objectOf returns the cldbg_object of o, which if private belongs to the current function.
func (g *generator) objectOf(o *Object) string {
	if !g.probing || g.static {
		return ""
	}
	s := g.shadows[o.ID]
	if s.slot != 0 {
		return contextObject(o)
	}
	marks := "0"
	if s.marked || s.hasMarks {
		marks = "(ulong)" + g.nameOf(o.target) + "_marks"
	}
	return fmt.Sprintf("cldbg_object_at((ulong)&%s, %d, %s, %d, %#x)", g.nameOf(o.target), g.size(o), marks, o.ID, g.traits(o))
}

func contextObject(o *Object) string { return fmt.Sprintf("c->o%d", o.ID) }

// describeShared builds the cldbg_object of an argument or a shared variable, in the entry point.
func (g *generator) describeShared(o *Object) string {
	slot := g.shadows[o.ID].slot
	base, size := "(ulong)&"+g.nameOf(o.Var), fmt.Sprint(g.size(o))
	if o.Arg >= 0 {
		base, size = "(ulong)"+g.nameOf(o.Var), fmt.Sprintf("cldbg_params[%d]", slot)
		if o.Var.Type.Kind != types.Pointer {
			base = "0"
		}
	}
	return fmt.Sprintf("cldbg_object_at(%s, %s, cldbg_params[%d], %d, %#x)", base, size, slot+1, o.ID, g.traits(o))
}

// sampler turns a constant into a sampler, which only a program-scope variable can portably hold.
func (g *generator) sampler(bits ir.Expr) value {
	code := g.staticCode(bits)
	if g.samplers[code] == "" {
		g.samplers[code] = fmt.Sprintf("cldbg_sampler%d", len(g.samplers))
		g.globals = append(g.globals, fmt.Sprintf("__constant sampler_t %s = %s;", g.samplers[code], code))
	}
	v := value{code: g.samplers[code]}
	if g.probing {
		v.object = "cldbg_object_at(0, " + code + ", 0, 0, 0)"
	}
	return v
}

func (o *Object) declaredHere() diag.Note {
	return diag.Note{Pos: o.Pos, Message: o.Name + " is declared here"}
}

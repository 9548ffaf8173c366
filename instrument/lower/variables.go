package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
)

// variables declares a function's variables, parameters and result, with the companions that each needs.
type variables struct {
	*Unit
	objects *Objects
	vals    *Values
	marks   *Marks
}

// held names a register or a parameter, and its companions.
func (s *variables) held(v *ir.Var) Value {
	held := Value{Code: s.objects.Name(v)}
	if s.objects.tracked && analysis.Refers(v.Type) && s.Facts.InRegister(v) && s.objects.fixed(v) == nil {
		held.Object = held.Code + "_object"
	}
	if s.objects.shadow(v).marked && !s.C.Static {
		held.Unset = held.Code + "_unset"
		if s.vals.hasBits(v.Type) {
			held.bits = held.Code + "_bits"
		}
	}
	return held
}

// read returns the value of a register.
func (s *variables) read(v *ir.Var) Value {
	held := s.held(v)
	if analysis.Refers(v.Type) && held.Object == "" {
		held.Object = s.objects.Of(s.objects.fixed(v))
	}
	return held
}

// returned names the fields of the context that accompany fn's result.
func (s *variables) returned(fn *ir.Func) (v Value) {
	if s.objects.tracked && fn.Result.Kind == types.Pointer {
		v.Object = "c->result_object"
	}
	switch m := s.marks; {
	case m.flow == nil || !m.flow.Returns(fn):
	case fn.Result.IsAggregate():
		v.Unset, m.resultSize = "c->result_marks", max(m.resultSize, fn.Result.Size(), 1)
	case s.vals.hasBits(fn.Result):
		v.Unset, v.bits = "c->result_unset", "c->result_bits"
	default:
		v.Unset = "c->result_unset"
	}
	return v
}

// parameters declares what a function takes for one parameter, and arguments returns what a call passes for it.
func (s *variables) parameters(v *ir.Var) []string {
	held, t, mask := s.held(v), v.Type, "uint "
	if t.Kind == types.Sampler {
		t = t.Unqualified()
	} else if t.IsAggregate() {
		mask = "__private const uchar *"
	}
	s.declareMarks(v)
	texts := held.each(s.C.Declare(t, held.Code), "cldbg_object "+held.Object, mask+held.Unset, "ulong "+held.bits)
	s.C.Parameter(emit.Variable{Name: held.Code, Declaration: texts[0], Storage: s.storage(v)})
	for i, name := range held.names()[1:] {
		s.C.Parameter(emit.Variable{Name: name, Declaration: texts[1+i], Storage: emit.Register})
	}
	return texts
}

func (s *variables) storage(t analysis.Target) emit.Storage {
	v, isVar := t.(*ir.Var)
	switch typ := s.Table.ObjectOf(t).Type; {
	case typ.Kind == types.Image || typ.Kind == types.Sampler:
		return emit.Handle
	case !s.C.IsData(typ):
		return emit.Unknown
	case isVar && s.Facts.InRegister(v):
		return emit.Register
	}
	return emit.InMemory
}

func (v Value) names() []string { return v.each(v.Code, v.Object, v.Unset, v.bits) }

func (s *variables) arguments(param *ir.Var, arg Value) []string {
	return s.held(param).each(arg.Code, cmp.Or(arg.Object, nowhere), arg.Mask(), cmp.Or(arg.bits, allBits))
}

// each returns the texts for those parts that v has.
func (v Value) each(code, object, unset, bits string) []string {
	texts := []string{code}
	for _, part := range [][2]string{{v.Object, object}, {v.Unset, unset}, {v.bits, bits}} {
		if part[0] != "" {
			texts = append(texts, part[1])
		}
	}
	return texts
}

// declare declares a private variable or literal.
func (s *variables) declare(t analysis.Target) {
	o := s.Table.ObjectOf(t)
	v := o.Var
	if o.Space != types.Private || v != nil && v.Static || o.Type.Kind == types.Sampler {
		return
	}
	// A device may lack a type such as queue_t, which need not matter while the variable is unused.
	mayLack := o.Type.Kind == types.Opaque && !types.IsEvent(o.Type) && v != nil && v.Init == nil
	if mayLack && !ir.Has(s.C.Func.Body, func(ref *ir.VarRef) bool { return ref.Var == v }) {
		return
	}
	own := emit.Variable{Name: s.objects.Name(t), Declaration: s.objects.declaration(t), Storage: s.storage(t)}
	if s.objects.tracked {
		own.Initializer = s.C.Zeroed(o.Type) // or the compiler would exploit a read of an unset one
	}
	s.C.Define(own)
	if v != nil && s.Facts.InRegister(v) {
		companion := func(typeName, name, value string) {
			if name != "" {
				s.C.Define(emit.Variable{Name: name, Declaration: typeName + " " + name, Initializer: " = " + value, Storage: emit.Register})
			}
		}
		held := s.held(v)
		companion("cldbg_object", held.Object, "{0}")
		companion("uint", held.Unset, wholly(s.objects.shadow(v).origin, o.Type))
		companion("ulong", held.bits, allBits)
	}
	s.declareMarks(t)
}

func (s *variables) declareMarks(t analysis.Target) {
	if v, isVar := t.(*ir.Var); s.objects.shadow(t).hasMarks && (!isVar || !s.Facts.InRegister(v)) {
		name := s.objects.Name(t) + "_marks"
		declaration := fmt.Sprintf("uchar %s[%d]", name, s.marks.bytes(s.Table.ObjectOf(t)))
		s.C.Define(emit.Variable{Name: name, Declaration: declaration, Initializer: " = {0}", Storage: emit.InMemory})
	}
}

// unset marks variables as they come into being.
func (s *variables) unset(all ...*ir.Var) {
	for _, v := range all {
		switch o, origin := s.Table.ObjectOf(v), s.objects.shadow(v).origin; {
		case origin == 0:
		case s.Facts.InRegister(v):
			held := s.held(v)
			s.vals.assign(Value{Unset: held.Unset, bits: held.bits}, Value{Unset: wholly(origin, v.Type)}, v.Type)
		default:
			if s.vals.bitwise {
				s.C.Line("cldbg_fill(%s_marks, 0, %d);", s.objects.Name(v), s.marks.bytes(o))
			}
			s.C.Line("cldbg_fill(%s_marks, %d, %d);", s.objects.Name(v), origin, s.marks.count(o))
		}
	}
}

// unsetResult marks the result of a function that has come to its closing brace.
func (s *variables) unsetResult(fn *ir.Func, result Value) {
	switch {
	case result.Unset == "" || !analysis.MayLackResult(fn):
	case fn.Result.IsAggregate():
		s.C.Line("cldbg_fill(%s, %d, %d);", result.Unset, NoResult, fn.Result.Size())
	default:
		s.C.Line("%s = %s;", result.Unset, wholly(NoResult, fn.Result))
	}
}

// touch uses each of a function's variables that lie in memory once more.
func (s *variables) touch(fn *ir.Func) {
	for _, v := range slices.Concat(fn.Params, fn.Locals) {
		if v.Type.Space != types.Private || v.Static || s.Facts.InRegister(v) || !s.C.IsData(v.Type) || v.Type.Size() == 0 {
			continue
		}
		s.C.Everyone("(void)*(volatile __private uchar *)&%s;", s.objects.Name(v))
		if s.objects.shadow(v).hasMarks {
			s.C.Everyone("(void)*(volatile __private uchar *)&%s_marks;", s.objects.Name(v))
		}
	}
}

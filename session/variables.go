package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// names is what can be named at a step. As in GDB, that includes the variables
// which the enclosing blocks declare further down, unless they would hide something.
type names struct {
	scope     *ir.Scope
	variables []*ir.Var // of the function, in order of declaration
	unborn    []*ir.Var // those declared further down
}

func (r *run) names(point *record.Point) *names {
	if n := r.scopes[point]; n != nil {
		return n
	}
	n := &names{scope: point.Scope}
	taken := map[string]bool{}
	for entry := point.Scope; entry != nil; entry = entry.Outer {
		if v := entry.Var; v != nil && v.Func == point.Func && !taken[entry.Name] {
			n.variables = append(n.variables, v)
		}
		taken[entry.Name] = true
	}
	slices.Reverse(n.variables)
	for _, v := range declaredAround(point.Func.Body, point.Node) {
		if !taken[v.Name] {
			taken[v.Name] = true
			n.scope = &ir.Scope{Outer: n.scope, Name: v.Name, Var: v}
			n.variables, n.unborn = append(n.variables, v), append(n.unborn, v)
		}
	}
	r.scopes[point] = n
	return n
}

// declaredAround returns the variables of the blocks and loops below root that hold target, innermost first.
func declaredAround(root, target ir.Node) (all []*ir.Var) {
	var holds func(ir.Node) bool
	holds = func(n ir.Node) bool {
		found := n == target
		ir.Children(n, func(child ir.Node) { found = found || holds(child) })
		if found {
			ir.Children(n, func(child ir.Node) {
				if decl, ok := child.(*ir.Decl); ok {
					all = append(all, decl.Vars...)
				}
			})
		}
		return found
	}
	holds(root)
	return all
}

// variables returns a frame's parameters, or its locals.
func (s *Session) variables(f *replay.Frame, params bool) (all []Variable) {
	visible := s.run.names(f.Point)
	for _, v := range visible.variables {
		if v.Param != params {
			continue
		}
		variable := Variable{Name: v.Name, Expr: v.Name, Pos: v.Pos}
		d := datum{Value: value.Missing(v.Type, value.Unset)}
		if o := s.run.runner.Table.Variable(v); o != nil {
			if o.Space != types.Private || o.Init != nil || !slices.Contains(visible.unborn, v) {
				where := location{object: o, typ: v.Type}
				d = where.read(s.at)
				variable.Changed = s.previous != nil && !where.read(s.previous).Same(d.Value)
			}
		} else if v.Init != nil {
			d.Value = value.Missing(v.Type, value.Unknown)
			if known, err := s.inFrame(f).offline().eval(context.Background(), &ir.VarRef{Typed: ir.Typed{T: v.Type}, Var: v}); err == nil {
				d = known
			}
		}
		variable.Value, variable.Parts = s.run.show(d, 0), s.run.parts(d.Value)
		all = append(all, variable)
	}
	return all
}

func (v *viewpoint) offline() *viewpoint {
	v.session = nil
	return v
}

// Variables returns the parameters and locals of any frame.
func (s *Session) Variables(level int) (args, locals []Variable, err error) {
	args, err = look(context.Background(), s, func() ([]Variable, error) {
		f, err := s.selected(level)
		if err != nil {
			return nil, err
		}
		locals = s.variables(f, false)
		return s.variables(f, true), nil
	})
	return args, locals, err
}

// LocalsOfType returns the selected frame's locals whose type, lane type or element type is the named one.
func (s *Session) LocalsOfType(name string) ([]Variable, error) {
	return look(context.Background(), s, func() ([]Variable, error) {
		wanted, err := s.run.runner.Program.TypeName(name, s.scope())
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(s.variables(s.current(), false), func(v Variable) bool { return !madeOf(v.Type, wanted) }), nil
	})
}

func madeOf(t, wanted *types.Type) bool {
	// size_t and a typedef pick out only what was declared with them.
	if types.Identical(t, wanted) && t.Builtin == wanted.Builtin && (wanted.Name == "" || t.Name == wanted.Name) {
		return true
	}
	return (t.Kind == types.Array || t.Kind == types.Vector) && madeOf(t.Elem, wanted)
}

// Names returns the variables, functions and types that can be named here, sorted, for completion.
func (s *Session) Names() []string {
	all, _ := look(context.Background(), s, func() (all []string, _ error) {
		for _, entry := range []*ir.Scope{s.scope(), s.run.runner.Program.Unit.Scope} {
			for ; entry != nil; entry = entry.Outer {
				if entry.Name != "" && !strings.Contains(entry.Name, " ") {
					all = append(all, entry.Name)
				}
			}
		}
		slices.Sort(all)
		return slices.Compact(all), nil
	})
	return all
}

// parts counts a value's children. A pointer's are the elements from it to the end of its object.
func (r *run) parts(v value.Value) int {
	if v.Type.Kind != types.Pointer {
		return v.Len()
	}
	o, err := r.object(v.Pointer())
	size := int64(v.Type.Elem.Size())
	if err != nil || v.State() != value.Known || v.Type.Elem.Kind == types.Void || size == 0 || v.Pointer().Offset < 0 {
		return 0
	}
	return int(max(r.layout.Size(o)-v.Pointer().Offset, 0) / size)
}

// Children returns up to count members, elements or lanes of expr, from start; for a pointer, what it points to.
func (s *Session) Children(ctx context.Context, level int, expr string, start, count int) ([]Variable, error) {
	return look(ctx, s, func() (all []Variable, err error) {
		whole, err := s.evaluate(ctx, level, expr)
		if err != nil {
			return nil, err
		}
		if strings.ContainsAny(expr, " !%&*+,-/:<=>?@^|~") || strings.HasPrefix(expr, "(") {
			expr = "(" + expr + ")"
		}
		for i := max(start, 0); i < s.run.parts(whole.Value) && len(all) < count; i++ {
			all = append(all, s.children(whole, expr, i)...)
		}
		return all, nil
	})
}

// children returns part i of a value, which for an anonymous record is all its members.
func (s *Session) children(whole datum, expr string, i int) (all []Variable) {
	t := whole.Type
	name, suffix := fmt.Sprintf("[%d]", i), ""
	var part datum
	if t.Kind == types.Pointer {
		o, _ := s.run.object(whole.Pointer())
		part = location{object: o, offset: whole.Pointer().Offset + int64(i*t.Elem.Size()), typ: t.Elem}.read(s.at)
	} else {
		part = datum{whole.At(i), whole.doubt}
	}
	switch {
	case t.Kind == types.Vector:
		name, suffix = laneName(t, i), "."
	case t.Record != nil:
		if name, suffix = t.Record.Fields[i].Name, "."; name == "" {
			for j := range part.Len() {
				all = append(all, s.children(part, expr, j)...)
			}
			return all
		}
	}
	return []Variable{{Name: name, Expr: expr + suffix + name, Value: s.run.show(part, 0), Parts: s.run.parts(part.Value)}}
}

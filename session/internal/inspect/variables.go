package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Variable is a named value.
type Variable struct {
	Name string
	Value
	Expr    string   // an expression that gives it; pass it to Children, Across or Why
	Pos     diag.Pos // of the declaration
	Changed bool     // it differs from what it was before the latest move, or from the previous work-item
	Parts   int      // how many Children it has
}

// Names is what can be named at a step. As in GDB, that includes the variables
// which the enclosing blocks declare further down, unless they would hide something.
type Names struct {
	Scope     *ir.Scope
	variables []*ir.Var // of the function, in order of declaration
	unborn    []*ir.Var // those declared further down
}

// Names returns what can be named at a step.
func (r *Run) Names(point *record.Point) *Names {
	if n := r.scopes[point]; n != nil {
		return n
	}
	n := &Names{Scope: point.Scope}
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
			n.Scope = &ir.Scope{Outer: n.Scope, Name: v.Name, Var: v}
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

// Variables returns a frame's parameters, or its locals.
func (ev Evaluator) Variables(f *replay.Frame, params bool) (all []Variable) {
	visible := ev.Run.Names(f.Point)
	for _, v := range visible.variables {
		if v.Param != params {
			continue
		}
		variable := Variable{Name: v.Name, Expr: v.Name, Pos: v.Pos}
		d := Datum{Value: value.Missing(v.Type, value.Unset)}
		if o := ev.Run.Runner.Table.Variable(v); o != nil {
			if o.Space != types.Private || o.Init != nil || !slices.Contains(visible.unborn, v) {
				where := Location{Object: o, Type: v.Type}
				d = where.Read(ev.At)
				variable.Changed = ev.Previous != nil && !where.Read(ev.Previous).Same(d.Value)
			}
		} else if v.Init != nil {
			d.Value = value.Missing(v.Type, value.Unknown)
			if known, err := ev.InFrame(f).Offline().Eval(context.Background(), &ir.VarRef{Typed: ir.Typed{T: v.Type}, Var: v}); err == nil {
				d = known
			}
		}
		variable.Value, variable.Parts = ev.Run.Show(d, 0), ev.Run.parts(d.Value)
		all = append(all, variable)
	}
	return all
}

// LocalsOfType returns the locals that are made of the named type.
func (ev Evaluator) LocalsOfType(name string) ([]Variable, error) {
	wanted, err := ev.Run.Runner.Program.TypeName(name, ev.Scope())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ev.Variables(ev.Current(), false), func(v Variable) bool { return !madeOf(v.Type, wanted) }), nil
}

func madeOf(t, wanted *types.Type) bool {
	// size_t and a typedef pick out only what was declared with them.
	if types.Identical(t, wanted) && t.Builtin == wanted.Builtin && (wanted.Name == "" || t.Name == wanted.Name) {
		return true
	}
	return (t.Kind == types.Array || t.Kind == types.Vector) && madeOf(t.Elem, wanted)
}

// Identifiers returns all that can be named here, sorted.
func (ev Evaluator) Identifiers() (all []string) {
	for _, entry := range []*ir.Scope{ev.Scope(), ev.Run.Runner.Program.Unit.Scope} {
		for ; entry != nil; entry = entry.Outer {
			if entry.Name != "" && !strings.Contains(entry.Name, " ") {
				all = append(all, entry.Name)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// parts counts a value's children. A pointer's are the elements from it to the end of its object.
func (sy *symbols) parts(v value.Value) int {
	if v.Type.Kind != types.Pointer {
		return v.Len()
	}
	o, err := sy.object(v.Pointer())
	size := int64(v.Type.Elem.Size())
	if err != nil || v.State() != value.Known || v.Type.Elem.Kind == types.Void || size == 0 || v.Pointer().Offset < 0 {
		return 0
	}
	return int(max(sy.Layout.Size(o)-v.Pointer().Offset, 0) / size)
}

// Children returns up to count parts of a value, from start.
func (ev Evaluator) Children(ctx context.Context, level int, expr string, start, count int) (all []Variable, err error) {
	f, e, err := ev.checkInFrame(level, expr)
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(expr, " !%&*+,-/:<=>?@^|~") || strings.HasPrefix(expr, "(") {
		expr = "(" + expr + ")"
	}
	// Of an array that may be a whole buffer, only the page is read.
	if where, err := ev.InFrame(f).Locate(ctx, e); err == nil && isInBuffer(ev.Run, where) {
		for i := max(start, 0); i < where.Type.Len && len(all) < count; i++ {
			t, offset := value.Part(where.Type, i)
			part := Location{Object: where.Object, Offset: where.Offset + int64(offset), Type: t}.Read(ev.At)
			all = append(all, ev.Run.variable(fmt.Sprintf("[%d]", i), expr, part))
		}
		return all, nil
	}
	whole, err := ev.InFrame(f).Eval(ctx, e)
	if err != nil {
		return nil, err
	}
	for i := max(start, 0); i < ev.Run.parts(whole.Value) && len(all) < count; i++ {
		all = append(all, ev.child(whole, expr, i)...)
	}
	return all, nil
}

// child returns part i of a value, which for an anonymous record is all its members.
func (ev Evaluator) child(whole Datum, expr string, i int) (all []Variable) {
	t := whole.Type
	name, suffix := fmt.Sprintf("[%d]", i), ""
	var part Datum
	if t.Kind == types.Pointer {
		o, _ := ev.Run.object(whole.Pointer())
		part = Location{Object: o, Offset: whole.Pointer().Offset + int64(i*t.Elem.Size()), Type: t.Elem}.Read(ev.At)
	} else {
		part = Datum{Value: whole.At(i), Doubt: whole.Doubt}
	}
	switch {
	case t.Kind == types.Vector:
		name, suffix = laneName(t, i), "."
	case t.Record != nil:
		name, suffix = t.Record.Fields[i].Name, "."
		if name == "" {
			for j := range part.Len() {
				all = append(all, ev.child(part, expr, j)...)
			}
			return all
		}
	}
	return []Variable{ev.Run.variable(name, expr+suffix, part)}
}

// variable describes a part, whose expression is its name after a prefix.
func (sy *symbols) variable(name, prefix string, part Datum) Variable {
	return Variable{Name: name, Expr: prefix + name, Value: sy.Show(part, 0), Parts: sy.parts(part.Value)}
}

// isInBuffer reports whether a location is an array within an argument's memory.
func isInBuffer(r *Run, where Location) bool {
	return where.Type.Kind == types.Array && where.Object.Arg >= 0 && r.Layout.Inside(where.Extents()[0])
}

// Members names the members of a struct or union, or of one that expr points to.
func (ev Evaluator) Members(expr string) ([]string, error) {
	e, err := ev.Check(expr, ev.Scope())
	if err != nil {
		return nil, err
	}
	return memberNames(e.Type()), nil
}

func memberNames(t *types.Type) (names []string) {
	for t.Elem != nil {
		t = t.Elem
	}
	if t.Record == nil {
		return nil
	}
	for _, field := range t.Record.Fields {
		if field.Name == "" {
			names = append(names, memberNames(field.Type)...)
		} else {
			names = append(names, field.Name)
		}
	}
	return names
}

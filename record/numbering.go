package record

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// NewTable numbers the steps and objects of a kernel.
func NewTable(unit *ir.Unit, kernel *ir.Func) (*Table, error) {
	if kernel.Body == nil {
		if kernel.Err != nil {
			return nil, kernel.Err
		}
		return nil, diag.Errorf(kernel.Pos, "kernel %s has no body", kernel.Name)
	}
	facts := analysis.Of(kernel, analysis.Extras{})
	t := &Table{
		Kernel: kernel, Funcs: facts.Funcs, Objects: []*Object{{Arg: -1, Name: "no object"}},
		points: map[pointKey]*Point{}, objects: map[analysis.Target]*Object{}, Unit: unit, Facts: facts,
	}
	t.addObjects(facts)
	for _, v := range unit.Globals {
		t.addObject(v, v.Type.Space == types.Global && facts.Has(facts.Written(), v))
	}
	for _, fn := range facts.Funcs {
		if fn.Body != nil {
			(&numbering{table: t, fn: fn}).stmt(fn.Body)
		}
	}
	return t, nil
}

// Extended returns t with the objects that the debugger's own expressions add.
func (t *Table) Extended(extras analysis.Extras) *Table {
	facts := analysis.Of(t.Kernel, extras)
	wider := *t
	wider.Objects, wider.objects, wider.Facts = slices.Clone(t.Objects), maps.Clone(t.objects), facts
	wider.addObjects(facts)
	return &wider
}

func (t *Table) addObjects(facts *analysis.Facts) {
	for _, target := range facts.Targets {
		t.addObject(target, facts.Has(facts.Written(), target))
	}
}

func (t *Table) addObject(target analysis.Target, written bool) {
	if t.objects[target] != nil {
		return
	}
	o := &Object{ID: len(t.Objects), Arg: -1, Space: analysis.SpaceOf(target), Written: written, Target: target}
	switch target := target.(type) {
	case *ir.Var:
		o.Name, o.Pos, o.Type, o.Var = target.Name, target.Pos, target.Type, target
		if target.Static || target.Type.Kind == types.Sampler {
			o.Init = target.Init
		}
	case analysis.Buffer:
		p := target.Param
		o.Name, o.Pos, o.Type, o.Var, o.Arg = p.Name, p.Pos, p.Type, p, slices.Index(t.Kernel.Params, p)
		if p.Type.Kind == types.Pointer {
			o.Type = p.Type.Elem
		}
	case ir.Expr:
		o.Name, o.Pos, o.Type = ir.Text(target), target.Pos(), target.Type()
		if _, isString := target.(*ir.String); isString {
			o.Init = target
		}
	}
	t.Objects, t.objects[target] = append(t.Objects, o), o
}

// numbering walks one function in the order of execution.
type numbering struct {
	table *Table
	fn    *ir.Func
	loops []*Point
	scope *ir.Scope
}

func (n *numbering) add(node ir.Node, role PointKind, at ir.StmtInfo) *Point {
	p := &Point{
		ID: len(n.table.Points), Kind: role, Pos: at.Pos, Func: n.fn, Node: node,
		Scope: at.Scope, Markers: at.Markers, Loops: n.loops,
	}
	if role > LoopPoint {
		p.Kind = StepPoint
	}
	n.scope = at.Scope
	n.table.Points, n.table.points[pointKey{node, role}] = append(n.table.Points, p), p
	return p
}

func (n *numbering) stmt(s ir.Stmt) {
	if s == nil {
		return
	}
	if acts(s) || len(s.Info().Markers) > 0 {
		p := n.add(s, StepPoint, *s.Info())
		switch s.(type) {
		case *ir.If, *ir.Switch:
			p.Branch = true
		}
	}
	switch s := s.(type) {
	case *ir.Loop:
		n.loop(s)
	case *ir.Block:
		ir.Children(s, n.node)
		if s == n.fn.Body || len(s.End.Markers) > 0 {
			n.add(s, EndPoint, s.End)
		}
	default:
		ir.Children(s, n.node)
	}
}

// acts reports whether a statement has code of its own to stop before.
func acts(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Decl:
		return slices.ContainsFunc(s.Vars, func(v *ir.Var) bool { return v.Init != nil && !v.Static })
	case *ir.Block, *ir.Loop, *ir.Case, *ir.Label, *ir.Pragma:
		return false
	}
	return true
}

func (n *numbering) loop(s *ir.Loop) {
	n.stmt(s.Init)
	outer := n.loops
	n.loops = append(slices.Clone(outer), n.add(s, LoopPoint, ir.StmtInfo{Pos: s.Pos, Scope: s.Inner}))
	part := func(e ir.Expr, role PointKind) *Point {
		if e == nil {
			return n.add(s, role, ir.StmtInfo{Pos: s.Pos, Scope: s.Inner})
		}
		p := n.add(e, role, ir.StmtInfo{Pos: e.Pos(), Scope: s.Inner})
		n.node(e)
		return p
	}
	if s.TestsLast {
		n.stmt(s.Body)
	}
	test := part(s.Cond, TestPoint)
	test.Branch, n.table.points[pointKey{s, TestPoint}] = s.Cond != nil, test
	if !s.TestsLast {
		n.stmt(s.Body)
	}
	if s.Post != nil {
		part(s.Post, StepPoint)
	}
	n.loops = outer
}

func (n *numbering) node(node ir.Node) {
	switch node := node.(type) {
	case ir.Stmt:
		n.stmt(node)
	case *ir.Assign:
		n.node(node.Y)
		n.node(node.X)
	case *ir.Call:
		ir.Children(node, n.node)
		if node.Func.Body != nil {
			n.add(node, CallPoint, ir.StmtInfo{Pos: node.Pos(), Scope: n.scope}).Callee = node.Func
		}
	default:
		ir.Children(node, n.node)
	}
}

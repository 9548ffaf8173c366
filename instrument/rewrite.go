package instrument

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
)

// Program is a kernel rewritten by one plan, with all that is needed to read its results.
type Program struct {
	Source string
	Kernel string // the name of its entry point

	Unoptimized bool // the device's optimiser must be switched off for it
	Regrouped   bool // it must be launched with groups of the driver's choice

	plan  Plan
	table *Table
	layout
	head      string // the source before the first function
	code      []line
	sites     []*site
	records   []*record
	spots     []diag.Pos   // places that a fault's payload names by number
	members   []*ir.Member // and the arrays that confine pointers
	spills    bool         // the arguments that are values come in the parameters
	numbers   []uint64     // those that the code takes from its parameters
	unchecked []diag.Note
	allowed   ir.Allowances
}

// generator holds the state of one rewriting.
type generator struct {
	*Program
	*function   // the one being printed
	facts       *analysis.Facts
	probing     bool
	lockstep    bool // the group may disagree about a meeting
	uniform     *analysis.Uniformity
	spoilable   *analysis.Flow
	racy        analysis.Set
	siteIndex   map[siteKey]*site
	names       namer
	globals     []string // program-scope definitions, in order
	fields      []string // of the context
	finders     []types.Space
	samplers    map[string]string
	thresholds  map[*ir.Const]bool // of the debugger's expression that is being printed
	locals      []*ir.Var          // in local memory
	captures    map[ir.Expr]*operand
	funcNames   map[*ir.Func]string
	nanSites    []string // the numbers of the sites that make NaNs
	tags        int
	weights     map[ir.Node]int64
	verbatim    map[any]bool
	marksSize   int // of the largest result that carries marks
	bulkyProbes int // the copies of probes for marks and races that inlining would make
	hasFuel     bool
	exactLocals bool // stamps cannot judge some access to local memory
	masks       bool // some operation may drop unset bits
	err         error
}

// Rewrite applies a plan to the table's kernel.
func Rewrite(table *Table, plan Plan) (*Program, error) {
	plan.loadQueries()
	extras, err := extrasOf(table, &plan)
	if err != nil {
		return nil, err
	}
	if len(extras.Exprs)+len(extras.Changed) > 0 {
		table = table.extended(analysis.Of(table.Kernel, extras))
	}
	p := &Program{Kernel: table.Kernel.Name + "_kernel", plan: plan, table: table}
	g := &generator{
		Program: p, facts: table.facts, probing: plan.Pass != Plain,
		siteIndex: map[siteKey]*site{}, samplers: map[string]string{},
		captures: map[ir.Expr]*operand{}, funcNames: map[*ir.Func]string{},
		weights: map[ir.Node]int64{}, verbatim: map[any]bool{},
	}
	g.names, g.locals = newNamer(g.probing), localVariables(g.facts)
	if g.probing {
		g.allowed = table.unit.Allowances()
		p.fit()
		p.layOut()
		g.prepare()
	}
	g.statics()
	for _, fn := range g.facts.Funcs {
		g.define(fn)
	}
	g.entryPoint()
	g.defineFinders()
	if g.err != nil {
		return nil, g.err
	}
	p.Unoptimized = g.needsUnoptimized()
	p.head = g.header()
	p.Source = p.head + render(p.code, false)
	return p, nil
}

// PinnedSource is Source with a #line before every line, for exact messages from the device's compiler.
func (p *Program) PinnedSource() string { return p.head + render(p.code, true) }

func extrasOf(table *Table, plan *Plan) (extras analysis.Extras, err error) {
	for _, stop := range plan.queries() {
		ir.Walk(stop.Cond, func(n ir.Node) bool {
			switch n := n.(type) {
			case *ir.Assign, *ir.StmtExpr, *ir.Assert:
				err = diag.Errorf(diag.Pos{}, "%s runs in every work-item, so it cannot change anything", ir.Text(stop.Cond))
			case *ir.Extern:
				err = diag.Errorf(diag.Pos{}, "%s is not known on the device", n.Name)
			}
			return err == nil
		})
		extras.Exprs = append(extras.Exprs, stop.Cond)
	}
	for _, edit := range plan.Edits {
		if !edit.replayable() {
			return extras, diag.Errorf(diag.Pos{}, "a change to %s cannot be replayed: only numbers and single pointers in writable memory can", edit.Object.Name)
		}
		extras.Changed = append(extras.Changed, edit.Object.target)
		if o, _ := table.pointee(edit); o != nil {
			extras.Pointees = append(extras.Pointees, o.target)
		}
	}
	// What is written through one argument changes under any other that shares its memory.
	args := plan.Launch.Args
	for i, arg := range args {
		for j, other := range args {
			if i != j && arg.Memory != nil && arg.Memory == other.Memory && table.Buffer(other.Param).Written {
				extras.Changed = append(extras.Changed, analysis.Buffer{Param: arg.Param})
			}
		}
	}
	return extras, err
}

// prepare runs the analyses that decide which probes are needed.
func (g *generator) prepare() {
	g.spoilable = g.facts.Spoilable()
	g.racy = g.facts.Select(func(t analysis.Target) bool { return g.shadows[g.table.objects[t].ID].races })
	if !g.facts.Meets(g.table.Kernel) {
		return
	}
	g.uniform = g.facts.Uniformity(true)
	g.lockstep = len(g.plan.Edits) > 0
	var skipping *analysis.Uniformity
	if g.suffers(device.SkippedBarriers) {
		skipping = g.facts.Branching()
	}
	for _, fn := range g.facts.Funcs {
		if fn.Body == nil || !g.facts.Meets(fn) {
			continue
		}
		ir.Walk(fn.Body, func(n ir.Node) bool {
			if call, ok := n.(*ir.Builtin); ok && analysis.Classify(call).Meets() {
				skipped := skipping != nil && skipping.Divider(call) != nil
				g.lockstep = g.lockstep || skipped || g.uniform.Divider(call) != nil || g.argumentsVary(call)
			}
			return g.facts.Meets(n)
		})
	}
}

func (p *Program) detailed() bool { return p.plan.Pass == Survey && p.plan.Detail != 0 }

// fail keeps the first reason why the kernel cannot be rewritten.
func (g *generator) fail(pos diag.Pos, format string, args ...any) {
	if g.err == nil {
		g.err = diag.Errorf(pos, format, args...)
	}
}

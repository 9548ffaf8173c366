package instrument

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

//go:embed device/*.cl
var device embed.FS

const maxInlinedProbes = 150

// Program is a kernel rewritten by one plan, with all that is needed to read its results.
type Program struct {
	Source string
	Kernel string // the name of its entry point

	plan  Plan
	table *Table
	layout
	head      string // the source before the first function
	code      []line
	sites     []*site
	records   []*record
	spots     []diag.Pos   // places that a fault's payload names by number
	members   []*ir.Member // and the arrays that confine pointers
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
	captures    map[ir.Expr]*operand
	funcNames   map[*ir.Func]string
	nanSites    []string // the numbers of the sites that make NaNs
	tags        int
	weights     map[ir.Node]int64
	verbatim    map[any]bool
	marksSize   int // of the largest result that carries marks
	bulkyProbes int // of marks and races
	hasFuel     bool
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
	g.names = newNamer(g.probing)
	if g.probing {
		g.allowed = table.unit.Allowances()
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
	for _, fn := range g.facts.Funcs {
		if fn.Body == nil || !g.facts.Meets(fn) {
			continue
		}
		ir.Walk(fn.Body, func(n ir.Node) bool {
			if call, ok := n.(*ir.Builtin); ok && analysis.Classify(call).Meets() {
				g.lockstep = g.lockstep || g.uniform.Divider(call) != nil || g.argumentsVary(call)
			}
			return g.facts.Meets(n)
		})
	}
}

// header returns all that precedes the functions.
func (g *generator) header() string {
	var b strings.Builder
	if g.plan.Device.Double {
		b.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	for _, pragma := range g.table.unit.Pragmas {
		if !strings.HasSuffix(pragma, "disable") {
			fmt.Fprintf(&b, "#pragma %s\n", pragma)
		}
	}
	definitions := g.names.definitions()
	g.halfTypes(&b)
	b.WriteString(definitions)
	if g.probing {
		g.runtime(&b)
	} else if g.hasContext() {
		fmt.Fprintf(&b, "typedef struct { %s } cldbg_context;\n#define CLDBG_C __private cldbg_context *c\n", strings.Join(g.fields, " "))
	}
	for _, global := range g.globals {
		b.WriteString(global + "\n")
	}
	return b.String()
}

func (g *generator) runtime(b *strings.Builder) {
	pass, meets := g.plan.Pass, g.facts.Meets(g.table.Kernel)
	area, bulky, report := "__global", "CLDBG_HOT", "CLDBG_HOT"
	if g.areaIsLocal {
		area = "__local"
	}
	// Inlined probes run faster, but a trace or a large kernel would take too long to build.
	if pass == Trace || g.bitwise || g.bulkyProbes > maxInlinedProbes {
		bulky = "CLDBG_COLD"
	}
	if pass == Trace || g.detailed() && len(g.sites) > maxInlinedProbes {
		report = "CLDBG_COLD"
	}
	if g.marksSize > 0 {
		g.fields = append(g.fields, fmt.Sprintf("uchar result_marks[%d];", g.marksSize))
	}
	writeDefines(b, protocolDefines())
	writeDefines(b, []define{
		{"SURVEY", pass == Survey}, {"DETAIL", g.detailed()}, {"TRACE", pass == Trace}, {"WORD_EACH", g.plan.answersInWords()},
		{"NAN_ORIGINS", g.tagsNaNs()}, {"DOUBLE", g.plan.Device.Double}, {"GROWS", g.grows()},
		{"MEETS", meets}, {"VOTES", g.votes()}, {"HAS_FUEL", g.hasFuel},
		{"HAS_AREA", g.areaWords > 0}, {"AREA_IS_LOCAL", g.areaIsLocal}, {"AREA", area}, {"BULKY", bulky}, {"REPORT", report},
		{"ORDERED", g.ordered()}, {"MASKS", g.masks}, {"BITS", g.bitwise},
		{"MEMBERS", g.confines()}, {"NAN_SITES", strings.Join(append(g.nanSites, "CLDBG_SILENT"), ", ")},
		{"SITES", len(g.sites)}, {"FIELDS", strings.Join(g.fields, " ")},
	})
	for _, part := range []struct {
		name   string
		needed bool
	}{
		{"context", true}, {"trace", pass == Trace}, {"faults", true}, {"group", true},
		{"order", g.ordered()}, {"races", g.racy.Overlaps(g.racy)}, {"unset", g.unset != nil}, {"holes", g.bitwise}, {"nan", g.watchesNaNs()},
		{"query", pass == Query}, {"kernel", true},
	} {
		if part.needed {
			b.WriteString(deviceFile(part.name))
		}
	}
}

func deviceFile(name string) string {
	text, _ := device.ReadFile("device/" + name + ".cl") // embedded above
	return "\n" + string(text)
}

func (p *Program) detailed() bool { return p.plan.Pass == Survey && p.plan.Detail != 0 }

func (g *generator) votes() bool { return g.lockstep || g.hasFuel && g.facts.Meets(g.table.Kernel) }

func (g *generator) grows() bool {
	return slices.ContainsFunc(g.table.Objects[1:], func(o *Object) bool { return g.traits(o)&traitGuessed != 0 })
}

// fail keeps the first reason why the kernel cannot be rewritten.
func (g *generator) fail(pos diag.Pos, format string, args ...any) {
	if g.err == nil {
		g.err = diag.Errorf(pos, format, args...)
	}
}

// Package lower walks a kernel's tree and prints it anew, raising [Events] on the way. It knows no check.
//
// Whatever has an effect or may need a check, such as a load or a call, becomes a statement of its own, in the order
// in which clang would run it. Arithmetic stays one expression over the results, so that the compiler fuses the same
// operations as it does without probes.
//
// The parts build on each other in this order, and each uses only earlier ones:
//
//	Unit     the launch, the writer and the events
//	Runtime  the context, parameters and buffers that probes share
//	Objects  which object each pointer points into
//	Values   expressions, with the masks that say what in them is unset
//	Marks    the same for memory
//	Faults   the sites at which checks fail
//	Memory   places, loads and stores
//	Group    barriers, and whether they need lockstep
//	fuel     the budget that ends every loop
//	flow     branches and jumps, in lockstep or not
//	library  built-in functions
//	walker   statements, expressions and functions
//
// A [Probe] gets the exported ones as a [Kernel]. With no probes, nothing is added to the user's computation.
package lower

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/analysis/symbolic"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// Reporting says what a run tells of a failed check. The access or operation is guarded in any case.
type Reporting uint8

// The ways to report.
const (
	Ignores   Reporting = iota
	Suspects            // only that there was one
	Describes           // its site and its operands
)

// Goal is what a recorder asks of the lowering and the checks.
type Goal struct {
	Reporting Reporting
	Surveys   bool      // the run judges the launch, so the checks that compare work-items or look at outputs are on
	Steps     bool      // the run is one long history, so every loop spends fuel, and a quick build counts more than speed
	Skips     bool      // but the run passes over millions of steps, so speed counts more unless the kernel is large
	Values    bool      // it records values, which must say if they are unset
	Questions []ir.Expr // the debugger's expressions, which are compiled in
	Items     uint64    // the bytes that the recorder takes at the start of the work-items' buffer,
	Bulk      uint64    // and of the bulk memory
}

// Thrift says how much a plan gives up, so that the probes fit where the plain kernel only just does.
// No device tells beforehand what a kernel may take, so each level follows a failure of the one before.
type Thrift uint8

// The levels of thrift.
const (
	Unsparing Thrift = iota
	// SparesGroup takes no local memory. It launches smaller groups if the work-items cannot tell, and else tells the compiler their size.
	SparesGroup
	// SparesPrivate also keeps no marks, so that uninitialised values go unchecked.
	SparesPrivate
)

// Config says how to lower a kernel.
type Config struct {
	Goal
	Device device.Profile
	Detail record.Suspects // what to look into
	Thrift Thrift
	Edited bool // the debugger has changed values, so the analyses of barriers may not hold
}

// Unit is what all parts of one lowering share.
type Unit struct {
	*record.Legend
	Config
	Facts *analysis.Facts
	Proof symbolic.Proof // of a survey's launch
	C     *emit.Writer
	On    Events

	inlining *inlining // nil without probes
	products *products
	err      error
}

// Fail keeps the first reason why the kernel cannot be rewritten.
func (u *Unit) Fail(pos diag.Pos, format string, args ...any) {
	if u.err == nil {
		u.err = diag.Errorf(pos, format, args...)
	}
}

// Skip notes something that the checks cannot see into.
func (u *Unit) Skip(pos diag.Pos, what string) {
	if note := (diag.Note{Pos: pos, Message: what}); !u.Allowed.Allows(diag.Unchecked, pos) && !slices.Contains(u.Unchecked, note) {
		u.Unchecked = append(u.Unchecked, note)
	}
}

// Use announces that the lanes in a mask matter, as what a node needs, such as "the index".
func (u *Unit) Use(unset string, node ir.Node, what string) {
	if unset != "" {
		u.piece(func() { u.On.Use.Raise(Use{Unset: unset, Node: node, What: what}) })
	}
}

// Steer is Use for a value that decides an address or a branch.
func (u *Unit) Steer(unset string, node ir.Node, what string) {
	if unset != "" {
		u.piece(func() { u.On.Use.Raise(Use{Unset: unset, Node: node, What: what, Steers: true}) })
	}
}

// piece writes what probes add for one event. In a large kernel, pieces that are alike share a routine.
func (u *Unit) piece(body func()) {
	if u.inlining != nil && u.inlining.sharesRoutines && !u.C.Static {
		u.C.Piece(body)
	} else {
		body()
	}
}

// Detailed reports whether this is a survey that says where its faults are.
func (u *Unit) Detailed() bool { return u.Surveys && u.Reporting == Describes }

// Kernel is a lowering as a probe sees it.
type Kernel struct {
	*Unit
	Runtime *Runtime
	Objects *Objects
	Values  *Values
	Marks   *Marks
	Faults  *Faults
	Memory  *Memory
	Group   *Group
	// Evaluate writes the code of one of Goal.Questions.
	Evaluate func(ir.Expr) Value
}

// A Probe subscribes to a kernel's events, and reserves what it needs, before anything is written.
type Probe func(*Kernel)

// Lower rewrites the kernel of a legend, and completes the legend. Each event goes to the probes in their order.
func Lower(legend *record.Legend, config Config, probes ...Probe) (*Program, error) {
	u := &Unit{Legend: legend, Config: config, Facts: legend.Table.Facts, C: emit.NewWriter(config.Device.EmulatesHalf)}
	runtime, vals, group := &Runtime{Unit: u}, &Values{Unit: u}, &Group{Unit: u}
	objects := &Objects{Unit: u, runtime: runtime, samplers: map[string]string{}}
	marks := &Marks{Unit: u, runtime: runtime, objects: objects, vals: vals}
	faults, vars := &Faults{Unit: u, marks: marks, index: map[siteKey]*record.Site{}}, &variables{u, objects, vals, marks}
	memory := &Memory{u, objects, vals, marks, vars}
	lib := &library{Unit: u, vals: vals, memory: memory}
	lib.effects = lib.direct
	w := &walker{
		Unit: u, runtime: runtime, objects: objects, vals: vals, vars: vars, memory: memory, group: group, library: lib,
		fuel: &fuel{Unit: u, runtime: runtime, group: group, weights: map[ir.Node]int64{}}, names: map[*ir.Func]string{},
		outlasting: map[*ir.Block]bool{},
	}
	if len(probes) > 0 {
		u.Allowed, u.Ranges = u.Table.Unit.Allowances(), u.Facts.Ranges(record.ShapeOf(u.Launch))
		u.prove()
		runtime.link()
		faults.link(runtime)
		objects.track()
		group.link(runtime)
		lib.effects = (&effects{u, lib, vals, marks, memory, group}).call
		k := &Kernel{u, runtime, objects, vals, marks, faults, memory, group, w.expr}
		for _, probe := range probes {
			probe(k)
		}
		marks.layOut()
		faults.analyze()
		u.On.Start.Raise()
	}
	w.program()
	e := entry{u, runtime, objects, vars, group, w.fuel}
	e.define(w.names[u.Table.Kernel])
	objects.defineFinders()
	u.On.Finish.Raise()
	if u.err != nil {
		return nil, u.err
	}
	p := &Program{
		Legend: legend, Kernel: e.name(), Unoptimized: group.needsUnoptimized(), Regrouped: runtime.regrouped,
		Brief:   u.Steps || u.inlining != nil && u.inlining.outlined,
		runtime: runtime, head: runtime.header(), code: u.C.Program(),
	}
	p.Source = p.head + emit.Render(p.code, false)
	return p, nil
}

package lower

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Program is a rewritten kernel, with all that is needed to run it and to read its records.
type Program struct {
	*record.Legend
	Source string
	Kernel string // the name of its entry point

	Unoptimized bool // the device's optimiser must be switched off for it
	Brief       bool // a quick build counts for more than its speed
	Regrouped   bool // it must be launched with groups of the driver's choice

	runtime *Runtime // nil for the user's own text
	head    string   // the source before the first function
	code    []emit.Line
}

// PinnedSource is Source with a #line before every line, for exact messages from the device's compiler.
func (p *Program) PinnedSource() string { return p.head + emit.Render(p.code, true) }

// HasProbes reports whether the kernel takes the probes' five arguments after the user's.
func (p *Program) HasProbes() bool { return p.runtime != nil && p.runtime.linked }

// Takes reports whether the kernel still has the parameter for an argument of the launch.
func (p *Program) Takes(arg launch.Arg) bool {
	return p.runtime == nil || !p.runtime.spills || !isValue(arg.Param)
}

// Writes reports whether a run may change the memory of an argument.
func (p *Program) Writes(arg int) bool {
	o := p.Table.Buffer(p.Table.Kernel.Params[arg])
	return o != nil && p.Table.Facts.Has(p.Table.Facts.Written(), o.Target)
}

// WritesStatics reports whether a run may change a program-scope variable.
func (p *Program) WritesStatics() bool {
	facts := p.Table.Facts
	return slices.ContainsFunc(facts.Statics, func(v *ir.Var) bool { return v.Type.Space == types.Global && facts.Has(facts.Written(), v) })
}

// RunsOneGroup reports whether only the group of s.Item is to be launched.
func (p *Program) RunsOneGroup(s record.Settings) bool { return p.runtime.runsOneGroup(s) }

// Needs returns the sizes of the buffers that a run takes after its parameters.
func (p *Program) Needs() record.Needs {
	r := p.runtime
	n := record.Needs{Out: 4 * uint64(p.OutWords()), Items: r.itemBytes, Bulk: r.BulkBytes, Area: 8 * r.AreaWords, AreaIsLocal: r.AreaIsLocal}
	if !n.AreaIsLocal {
		n.Area = (n.Area + 8) * p.Launch.GroupCount() // with the votes
	}
	return n
}

// Params returns the first of a probed kernel's own arguments.
func (p *Program) Params(s record.Settings) []byte {
	r := p.runtime
	params := make([]uint64, r.slots)
	for _, fill := range r.fills {
		fill(s, params)
	}
	var list []uint64
	if r.List != nil {
		list = r.List(s)
	}
	params[r.list], params[r.list+1] = uint64(len(params)), uint64(len(list))
	// A probe may look one past the list.
	data, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(params, list, []uint64{0}))
	return data
}

// entry writes the kernel that the device launches. It sets up the context, and calls the user's kernel as a helper.
type entry struct {
	*Unit
	runtime *Runtime
	objects *Objects
	vars    *variables
	group   *Group
	fuel    *fuel
}

func (e entry) name() string { return e.Table.Kernel.Name + "_kernel" }

func (e entry) define(helper string) {
	kernel, r := e.Table.Kernel, e.runtime
	e.C.Begin(kernel)
	var params, args []string
	for _, arg := range e.Launch.Args {
		if r.spills && isValue(arg.Param) {
			e.unspill(arg)
		} else {
			params = append(params, e.C.Declare(arg.Param.Type.Unqualified(), e.objects.Name(arg.Param)))
		}
	}
	for _, v := range r.locals {
		e.C.Local("%s;", e.objects.declaration(v))
		r.Field("%s;", e.C.Declare(types.PointerTo(v.Type), e.objects.Name(v)))
		e.C.Line("c->%[1]s = &%[1]s;", e.objects.Name(v))
	}
	if r.hasContext() {
		args = append(args, "c")
		e.C.Local("cldbg_context cldbg_state = {0};")
		e.C.Local("CLDBG_C = &cldbg_state;")
	}
	for _, v := range kernel.Params {
		passed := Value{Code: e.objects.Name(v)}
		if analysis.Refers(v.Type) {
			passed.Object = e.objects.Of(e.Table.Buffer(v))
		}
		args = append(args, e.vars.arguments(v, passed)...)
	}
	call := func() { e.C.Line("%s;", emit.Call(helper, args...)) }
	if r.linked {
		params = append(params, "__global const ulong *restrict cldbg_params", "__global uint *cldbg_out",
			"__global uint *cldbg_items", "__global ulong *cldbg_bulk", "CLDBG_AREA ulong *cldbg_area")
		e.inContext(call)
	} else {
		call()
	}
	e.C.Finish(fmt.Sprintf("__kernel %svoid %s", e.attributes(), emit.Call(e.name(), params...)), nil, 1)
}

func (e entry) inContext(call func()) {
	meets := e.Table.HasBarriers()
	votes := e.group.Lockstep || e.fuel.spent && meets
	e.runtime.Define("VOTES", votes)
	e.runtime.Define("HAS_FUEL", e.fuel.spent)
	e.C.Line("c->params = cldbg_params; c->out = cldbg_out; c->items = cldbg_items; c->bulk = cldbg_bulk; c->area = cldbg_area;")
	if votes && e.runtime.AreaIsLocal {
		e.C.Local("__local uint cldbg_votes[2];")
		e.C.Line("c->votes = cldbg_votes;")
	}
	e.C.Line("cldbg_begin(c);")
	e.On.Begin.Raise()
	if e.fuel.spent && !meets {
		e.C.Line("if (c->muted) return;")
	}
	e.objects.describeShared()
	call()
	if e.fuel.spent {
		e.runtime.Include(source("fuel"), "")
		e.C.Line("cldbg_end_fuel(c);")
	}
	e.On.End.Raise()
}

// unspill declares a parameter of the kernel as a variable, and fills it from the probes' parameters.
func (e entry) unspill(arg launch.Arg) {
	name, words := e.objects.Name(arg.Param), int(CeilDiv(uint64(len(arg.Value)), 8))
	e.C.Local("%s;", e.C.Declare(arg.Param.Type.In(types.Private).Unqualified(), name))
	first := e.runtime.reserve(words, func(_ record.Settings, slots []uint64) {
		_, _ = binary.Decode(slices.Concat(arg.Value, make([]byte, 7)), binary.LittleEndian, slots) // which is long enough
	})
	e.C.Line("for (uint i = 0; i < %d; i++) ((__private uchar *)&%s)[i] = ((__global const uchar *)(cldbg_params + %d))[i];", len(arg.Value), name, first)
}

func (e entry) attributes() (text string) {
	kernel, size := e.Table.Kernel, e.Launch.Local
	for _, attr := range kernel.Attrs {
		if strings.Contains(attr, "reqd_sub_group_size") {
			text += "__attribute__((" + attr + ")) "
		}
	}
	pinned := kernel.Required[0] != 0 || e.Device.Has(device.FewRegisters) && e.Launch.GroupSize() > 256 || e.Thrift >= SparesGroup
	if pinned && !e.runtime.regrouped {
		text += fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d))) ", size[0], size[1], size[2])
	}
	return text
}

package instrument

import (
	"encoding/binary"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
)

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

// probeParameters is the size of the five pointers that probes add to a kernel's arguments.
const probeParameters = 5 * 8

// fit decides how the probed kernel stays within the device's limits on groups and arguments.
func (p *Program) fit() {
	facts := p.table.facts
	independent := !p.table.MayHaveBarriers() && !hasVerbatim(facts.Funcs) &&
		!facts.Calls(analysis.SubGroup) && !facts.Calls(analysis.SubGroupBarrier) && !facts.Calls(analysis.Other)
	p.Regrouped = p.plan.Thrift >= SparesGroup && independent

	size := 0
	for _, v := range p.table.Kernel.Params {
		if p.isValue(v) {
			size += v.Type.Size() + v.Type.Align() - 1
		} else {
			size += 8
		}
	}
	limit := p.plan.Device.MaxParameters
	p.spills = limit != 0 && uint64(size+probeParameters) > limit
}

func (p *Program) isValue(param *ir.Var) bool {
	return param.Type.IsNumeric() || param.Type.IsAggregate()
}

// Takes reports whether the kernel still has the parameter for an argument of the launch.
func (p *Program) Takes(arg launch.Arg) bool { return !p.spills || !p.isValue(arg.Param) }

// unspill declares a parameter of the kernel as a variable, and fills it from the probes' parameters.
func (g *generator) unspill(arg launch.Arg) {
	name, t := g.nameOf(arg.Param), arg.Param.Type.In(types.Private).Unqualified()
	g.declarations = append(g.declarations, g.names.declare(t, name)+";")
	first := g.params + len(g.numbers)
	for at := 0; at < len(arg.Value); at += 8 {
		var word [8]byte
		copy(word[:], arg.Value[at:])
		g.numbers = append(g.numbers, binary.LittleEndian.Uint64(word[:]))
	}
	g.emit("for (uint i = 0; i < %d; i++) ((__private uchar *)&%s)[i] = ((__global const uchar *)(cldbg_params + %d))[i];", len(arg.Value), name, first)
}

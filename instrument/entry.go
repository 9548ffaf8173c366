package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
)

// entryPoint prints the kernel that the device launches.
func (g *generator) entryPoint() {
	kernel := g.table.Kernel
	g.begin(kernel)
	var params, args []string
	for _, arg := range g.plan.Launch.Args {
		if g.Takes(arg) {
			params = append(params, g.names.declare(arg.Param.Type.Unqualified(), g.nameOf(arg.Param)))
		} else {
			g.unspill(arg)
		}
	}
	for _, v := range g.locals {
		g.declarations = append(g.declarations, g.declaration(v)+";")
	}
	if g.probing {
		params = append(params, "__global const ulong *restrict cldbg_params", "__global uint *cldbg_out",
			"__global uint *cldbg_items", "__global ulong *cldbg_bulk", "CLDBG_AREA ulong *cldbg_area")
	}
	if g.hasContext() {
		args = append(args, "c")
		g.declarations = append(g.declarations, "cldbg_context cldbg_state = {0};", "CLDBG_C = &cldbg_state;")
	}
	for _, v := range g.locals {
		g.fields = append(g.fields, g.names.declare(types.PointerTo(v.Type), g.nameOf(v))+";")
		g.emit("c->%[1]s = &%[1]s;", g.nameOf(v))
	}
	if g.probing {
		g.startContext()
	}
	for _, v := range kernel.Params {
		passed := value{code: g.nameOf(v)}
		if g.probing && analysis.Refers(v.Type) {
			passed.object = g.objectOf(g.table.Buffer(v))
		}
		args = append(args, g.arguments(v, passed)...)
	}
	g.emit("%s(%s);", g.funcNames[kernel], strings.Join(args, ", "))
	if g.probing {
		g.emit("cldbg_end(c);")
	}
	attrs := ""
	for _, attr := range kernel.Attrs {
		if strings.Contains(attr, "reqd_sub_group_size") {
			attrs += "__attribute__((" + attr + ")) "
		}
	}
	// Probes take registers, and a GPU's compiler leaves enough for a large group only if it knows of it.
	l := g.plan.Launch
	pinned := kernel.Required[0] != 0 || g.plan.Device.Has(device.FewRegisters) && l.GroupSize() > 256 || g.plan.Thrift >= SparesGroup
	if pinned && !g.Regrouped {
		size := l.Local
		attrs += fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d))) ", size[0], size[1], size[2])
	}
	g.finish(fmt.Sprintf("__kernel %svoid %s(%s)", attrs, g.Kernel, strings.Join(params, ", ")), nil)
}

// hasContext reports whether functions take a hidden parameter. Without probes it only holds the local variables.
func (g *generator) hasContext() bool { return g.probing || len(g.locals) > 0 }

func (g *generator) startContext() {
	g.emit("c->params = cldbg_params; c->out = cldbg_out; c->items = cldbg_items; c->bulk = cldbg_bulk; c->area = cldbg_area;")
	if g.votes() && g.areaIsLocal {
		g.declarations = append(g.declarations, "__local uint cldbg_votes[2];")
		g.emit("c->votes = cldbg_votes;")
	}
	g.emit("cldbg_begin(c);")
	if g.plan.Pass == Trace && !g.facts.Meets(g.table.Kernel) {
		g.emit("if (!c->focus && c->params[CLDBG_P_ALONE]) return;")
	}
	if g.hasFuel && !g.facts.Meets(g.table.Kernel) {
		g.emit("if (c->muted) return;")
	}
	for _, o := range g.table.Objects[1:] {
		if g.shadows[o.ID].slot != 0 && g.facts.Has(g.facts.In(o.Space), o.target) {
			g.fields = append(g.fields, fmt.Sprintf("cldbg_object o%d;", o.ID))
			g.emit("c->o%d = %s;", o.ID, g.describeShared(o))
		}
	}
}

package instrument

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/device"
)

//go:embed device/*.cl
var deviceFiles embed.FS

const (
	maxInlinedProbes = 150
	smallLaunch      = 1 << 14 // work-items that a CPU runs in less time than it takes to inline a detailed survey's probes
)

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
	compact := pass == Trace || g.detailed() && g.plan.Device.Has(device.SlowInlining) && g.plan.Launch.Items() <= smallLaunch
	if compact || g.bitwise || g.bulkyProbes > maxInlinedProbes {
		bulky = "CLDBG_COLD"
	}
	if compact || g.detailed() && len(g.sites) > maxInlinedProbes {
		report = "CLDBG_COLD"
	}
	if g.marksSize > 0 {
		g.fields = append(g.fields, fmt.Sprintf("uchar result_marks[%d];", g.marksSize))
	}
	g.fields = append(g.fields, "uint image_epoch, copy_waits;")
	if g.ordered() {
		g.fields = append(g.fields, "uint group_fences[3], device_fences[3], sub_group_epochs[3], fenced_at;")
	}
	writeDefines(b, protocolDefines())
	writeDefines(b, []define{
		{"SURVEY", pass == Survey}, {"DETAIL", g.detailed()}, {"TRACE", pass == Trace}, {"WORD_EACH", g.plan.answersInWords()},
		{"NAN_ORIGINS", g.tagsNaNs()}, {"DOUBLE", g.plan.Device.Double}, {"GROWS", g.grows()},
		{"REGROUPED", g.Regrouped}, {"MEETS", meets}, {"VOTES", g.votes()}, {"HAS_FUEL", g.hasFuel},
		{"HAS_AREA", g.areaWords > 0}, {"AREA_IS_LOCAL", g.areaIsLocal}, {"AREA", area}, {"BULKY", bulky}, {"REPORT", report},
		{"ROUGH", g.stampsLocals()}, {"ORDERED", g.ordered()}, {"SUB_GROUP", g.subGroup()}, {"MASKS", g.masks}, {"BITS", g.bitwise},
		{"MEMBERS", g.confines()}, {"NAN_SITES", strings.Join(append(g.nanSites, "CLDBG_SILENT"), ", ")},
		{"SUB_GROUP_BARRIERS", g.facts.Calls(analysis.SubGroupBarrier)}, {"ATOMICS64", g.plan.Device.Atomics64}, {"GLOBAL_EPOCHS", analysis.OrdersGlobalMemory(g.facts)},
		{"GRAIN_WORDS", g.grainWords()}, {"SITES", len(g.sites)}, {"FIELDS", strings.Join(g.fields, " ")},
	})
	for _, part := range []struct {
		name   string
		needed bool
	}{
		{"context", true}, {"ids", true}, {"trace", pass == Trace}, {"faults", true}, {"group", true},
		{"order", g.ordered()}, {"races", !g.racy.IsEmpty()}, {"unset", g.unset != nil}, {"holes", g.bitwise}, {"nan", g.watchesNaNs()},
		{"query", pass == Query}, {"kernel", true},
	} {
		if part.needed {
			b.WriteString(deviceFile(part.name))
		}
	}
}

func deviceFile(name string) string {
	text, _ := deviceFiles.ReadFile("device/" + name + ".cl") // embedded above
	return "\n" + string(text)
}

func (g *generator) votes() bool { return g.lockstep || g.hasFuel && g.facts.Meets(g.table.Kernel) }

func (g *generator) grows() bool {
	return slices.ContainsFunc(g.table.Objects[1:], func(o *Object) bool { return g.traits(o)&traitGuessed != 0 })
}
